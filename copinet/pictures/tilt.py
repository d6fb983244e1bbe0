"""Turns a tilted scan upright."""

import numpy as np
from PIL import Image

from copinet.pictures.ink import page_colour

MAX_TILT = 5  # degrees

_SIDE, _STRIPS = 480, 24  # px at which the tilt is measured, and the strips that are compared
_CORE = slice(2, -2)  # px
_CLEARLY = 1.03  # times sharper than as given


def upright(picture: np.ndarray) -> np.ndarray:  # uint8 [height, width, 3]
    """Turned so that its straight edges lie level; the same array if they do already."""
    image = Image.fromarray(picture)
    grey = image.convert("L")
    grey.thumbnail((_SIDE, _SIDE))
    reach = int(np.tan(np.radians(MAX_TILT + 0.5)) * max(grey.size))
    slopes = np.arange(-reach, reach + 1) / max(grey.size)
    turned = grey.transpose(Image.Transpose.ROTATE_90)
    sharpness = _sharpness(grey, slopes) + _sharpness(turned, slopes)
    best = int(sharpness.argmax())
    if sharpness[best] <= _CLEARLY * sharpness[reach]:
        return picture
    weights = np.maximum(sharpness - 0.85 * sharpness[best], 0)  # the peak's centre, between steps
    angle = np.degrees(np.arctan(np.average(slopes, weights=weights)))
    page = tuple(page_colour(picture).tolist())
    return np.asarray(image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=page))


def unfringed(cell: np.ndarray, paper: np.ndarray) -> np.ndarray:  # uint8 [height, width, 3]
    """With paper in the outermost pixels, into which a turned frame is smeared."""
    clean = np.full(cell.shape, paper)
    clean[_CORE, _CORE] = cell[_CORE, _CORE]
    return clean


def _sharpness(grey: Image.Image, slopes: np.ndarray) -> np.ndarray:  # [slopes] -> [slopes]
    """How well the edges in upright strips add up along lines of each slope."""
    strips = np.asarray(grey.resize((_STRIPS, grey.height), Image.Resampling.BOX), np.float32).T
    middles = (np.arange(_STRIPS) + 0.5 - _STRIPS / 2) * grey.width / _STRIPS
    shifts = np.rint(slopes[:, None] * middles).astype(int)
    room = abs(shifts).max() + 1
    edges = np.pad(np.diff(strips), ((0, 0), (room, room)))
    shifted = np.lib.stride_tricks.sliding_window_view(edges, grey.height, axis=1)
    return np.square(shifted[np.arange(_STRIPS), room + shifts].sum(1)).sum(1)
