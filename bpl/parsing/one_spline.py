"""Sketches for the model without compositionality: one line through all the ink."""

from functools import cache

import numpy as np
from skimage.graph import route_through_array

from bpl import splines
from bpl.parsing.sketches import Sketch

KNOT_SPACING = 24.0  # pixels of line in each piece of the spline
BLANK_COST = 6.0  # of crossing paper, against that of going over ink again


def one_spline_sketches(image: np.ndarray, walks: list[list[np.ndarray]]) -> list[Sketch]:
    """Join each walk's pen paths [points, 2], nearest first, without lifting the pen."""
    costs = np.where(image, 1.0, BLANK_COST)

    @cache
    def link(start: tuple[float, float], end: tuple[float, float]) -> np.ndarray:
        pixels = [(round(-y), round(x)) for x, y in (start, end)]
        return np.array(route_through_array(costs, *pixels)[0])[:, ::-1] * [1, -1]

    sketches = []
    for line, *rest in walks:
        while rest:
            ends = np.array([path[[0, -1]] for path in rest])
            gaps = np.linalg.norm(line[[-1, 0], None, None] - ends, axis=-1)
            turned, n, backwards = np.unravel_index(gaps.argmin(), gaps.shape)
            line, path = line[:: -1 if turned else 1], rest.pop(n)[:: -1 if backwards else 1]
            line = np.concatenate([line, link(tuple(line[-1]), tuple(path[0])), path])
        length = splines.arc_lengths(line)
        knots = np.linspace(0, length[-1], max(round(length[-1] / KNOT_SPACING), 1) + 1)
        at = np.linspace(knots[:-1], knots[1:], splines.FIT_POINTS, axis=1)
        sketches.append([splines.fit(splines.interpolate(line, length, at))])
    return sketches
