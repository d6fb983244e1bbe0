"""Which figures count as the same, in each way of reading an attribute."""

import numpy as np

from copinet.induction import shapes
from copinet.induction.figures import Figures
from copinet.induction.palette import same_colour

NEAR = 0.055  # panel sides
SIZE = 0.06  # as a ratio's logarithm

_SHAPE = 0.025  # one less the correlation of two spectra
_ROUGH_SIZE = 0.25
_CENTRAL = 0.1  # panel sides, within which a figure has no bearing from the panel's centre

Likeness = dict[str, np.ndarray]  # each bool [figures, figures]


def likeness(figures: Figures) -> Likeness:
    # Something that circles the panel's centre may turn as it goes, like a clock's hand.
    outwards = np.abs(figures.centre) > _CENTRAL
    bearings = np.where(outwards, np.exp(1j * np.angle(figures.centre * 1j)), 1)
    upright, radial, turned = shapes.distances(figures.spectrum, bearings)
    regular = (figures.corners[:, None] > 0) & (figures.corners > 0)
    equal = figures.corners[:, None] == figures.corners
    shape = np.where(regular, equal, turned < _SHAPE)
    offset = figures.centre[:, None] - figures.centre
    ratio = np.abs(np.log(figures.radius[:, None] / figures.radius))
    return {
        "colour": same_colour(figures.colour),
        "upright shape": shape & (upright < _SHAPE),
        "radial shape": shape & (radial < 2 * _SHAPE),  # a bearing is less certain
        "shape": shape,
        "size": ratio < SIZE,
        "rough size": ratio < _ROUGH_SIZE,
        "position": np.abs(offset) < 1.2 * NEAR,
        "horizontal position": np.abs(offset.real) < NEAR,
        "vertical position": np.abs(offset.imag) < NEAR,
    }
