"""Pictures of single shapes and lines, drawn at the published size and then resized as files are.

Places are complex: column + row * 1j, in published pixels from the picture's centre.
"""

import numpy as np

from copinet.problems.settings import PUBLISHED_SIDE
from copinet.problems.sprites import WHITE, resize

# White would hide a line, and near black the bicubic filter's overshoot would merge two greys.
GREYS = tuple(range(231, 0, -24))
RADII = tuple(9.5 + 1.4 * level for level in range(10))  # px, to the outside of the outline
CORNERS = (0, 3, 4, 5, 6, 8, 10)  # of each type; 0 is the circle and 10 the star
CENTRES = (30, 80, 130)  # px, of the slots' rows and columns; lines show between the largest shapes
WINDOW = 52  # px: the largest shape, and the reach of the bicubic filter

_OUTLINE, _LINE = 1.5, 4  # px wide
_RING = 76  # px from the centre to the circle and the diamond's corners
_WAIST = 0.5  # a star's inner radius over its outer


def shape_sprites(shrink: int) -> tuple[np.ndarray, np.ndarray]:
    """uint8 [sizes, colours, types, rows, columns] twice: each shape on white, and its inside
    in white on black, which erases what lies behind it."""
    pixels = _pixels(WINDOW)
    distances = np.array([[_beyond(each, r, pixels) for each in CORNERS] for r in RADII])[:, None]
    whole, inside = _coverage(distances), _coverage(distances + _OUTLINE)
    pictures = WHITE * (1 - whole) + np.reshape(GREYS, (-1, 1, 1, 1)) * inside
    erasers = _shrunk(WHITE * _coverage(distances + _OUTLINE / 2), shrink)
    return _shrunk(pictures, shrink), erasers.repeat(len(GREYS), 1)


def line_sprites(shrink: int) -> np.ndarray:  # uint8 [types, colours, rows, columns]
    """The two diagonals, the vertical, the horizontal, the diamond and the circle."""
    pixels = _pixels(PUBLISHED_SIDE)
    x, y, root = pixels.real, pixels.imag, np.sqrt(2)
    diamond, circle = (abs(x) + abs(y) - _RING) / root, abs(pixels) - _RING
    distances = np.abs([(x - y) / root, (x + y) / root, x, y, diamond, circle])[:, None]
    darkness = WHITE - np.reshape(GREYS, (-1, 1, 1))
    return _shrunk(WHITE - darkness * _coverage(distances - _LINE / 2), shrink)


def _pixels(side: int) -> np.ndarray:  # [side, side]
    places = np.arange(side) - (side - 1) / 2
    return places + 1j * places[:, None]


def _beyond(corners: int, radius: float, pixels: np.ndarray) -> np.ndarray:
    """How far each pixel is outside an upright shape; negative inside it."""
    if corners == 0:
        return abs(pixels) - radius
    # By symmetry one edge will do: fold every pixel into the sector that begins at a vertex.
    star = corners == max(CORNERS)
    sector, tilt = 2 * np.pi / corners, np.pi / corners * (corners in (4, 8))
    period = 2 * sector if star else sector
    angles = (np.angle(pixels * 1j) + tilt + period / 2) % period - period / 2
    folded = abs(pixels) * np.exp(1j * abs(angles))
    edge = radius * (_WAIST if star else 1) * np.exp(1j * sector) - radius
    return -((folded - radius) * abs(edge) / edge).imag


def _coverage(distances: np.ndarray) -> np.ndarray:
    return np.clip(0.5 - distances, 0, 1)


def _shrunk(pictures: np.ndarray, shrink: int) -> np.ndarray:  # [..., rows, columns] -> uint8
    side = pictures.shape[-1]
    whole = np.rint(pictures).astype(np.uint8).reshape(-1, side, side)
    small = np.stack([resize(each, side // shrink) for each in whole])
    return small.reshape(*pictures.shape[:-2], *small.shape[1:])
