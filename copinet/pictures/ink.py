"""Tells ink from paper, and finds the boxes that straight lines enclose."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from scipy import ndimage

from copinet.pictures.images import paper_colour, resized

Box = tuple[slice, slice]  # rows, columns

FRAME = 0.8  # of a box's extent that a side of its frame takes; corners may be round

_FAINT = 20  # grey levels from the paper, above JPEG's noise and below a pale border
_RINGING = 0.12  # of a strong edge's contrast: the ripples that JPEG leaves in its block
_PAGE = 0.6  # of a page's contrast with the paper, from which a pixel is no ripple
_DULL = range(190, 250)  # grey levels of white paper in a scan
_THICKEST = 0.4  # of a picture's extent, for a frame with the page round it


def contrast(picture: np.ndarray, colour: np.ndarray) -> np.ndarray:  # [..., 3], [3] -> int16 [...]
    return reduce(np.maximum, (abs(picture[..., n] - np.int16(colour[n])) for n in range(3)))


def page_colour(picture: np.ndarray) -> np.ndarray:  # uint8 [3]
    """The colour along the picture's edges."""
    edges = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    return np.median(edges, axis=0).astype(np.uint8)


def papers(matrix: np.ndarray, options: list[np.ndarray]) -> list[np.ndarray]:  # uint8 [3]
    """The commonest colour; before it, if that may be a page's, the colour of the cells on it."""
    paper = paper_colour(np.stack([resized(each, 48, 48) for each in [matrix, *options]]))
    small = resized(matrix, 96, 96)
    inner = paper_colour(small[next(extents(contrast(small, paper) > _FAINT / 2, 1 / 8))])
    is_page = contrast(page_colour(matrix), paper) <= _FAINT / 2 < contrast(inner, paper)
    return [inner, paper] if is_page else [paper]


def find_ink(picture: np.ndarray, paper: np.ndarray) -> np.ndarray:  # bool [height, width]
    """A page of another colour than the paper counts as ink."""
    found, page = contrast(picture, paper), contrast(page_colour(picture), paper)
    least = np.maximum(_FAINT, np.float32(_RINGING) * ndimage.maximum_filter(found, 15))
    return found > (np.minimum(least, _PAGE * page) if page > _PAGE * _FAINT else least)


def whitened(panels: np.ndarray, paper: np.ndarray) -> np.ndarray:  # uint8 [..., 3]
    """A scan's dull paper made white. It has a grain, which a drawn background lacks."""
    gaps = contrast(panels[..., ::3, ::3, :], paper)
    if paper.min() not in _DULL or 2 * (gaps == 0).sum() > (gaps < _FAINT / 2).sum():
        return panels
    return np.minimum(panels * (np.float32(255) / paper), 255).round().astype(np.uint8)


def extents(ink: np.ndarray, least: float) -> Iterator[Box]:
    """Where a drawing may lie: in the blots that take `least` of the shorter side, which leaves
    out labels and specks; in all ink; or in the whole picture."""
    large = np.zeros_like(ink)
    for rows, columns in ndimage.find_objects(ndimage.label(ink, np.ones((3, 3)))[0]):
        if min(rows.stop - rows.start, columns.stop - columns.start) > least * min(ink.shape):
            large[rows, columns] = ink[rows, columns]
    for part in large, ink:
        ys, xs = (np.flatnonzero(part.sum(axis) > 1) for axis in (1, 0))
        if len(ys) and len(xs):
            yield slice(ys[0], ys[-1] + 1), slice(xs[0], xs[-1] + 1)
    yield slice(0, len(ink)), slice(0, ink.shape[1])


def within(lines: np.ndarray) -> slice:  # bool [extent]
    """What is left between the lines at both ends, whose outer edge may be ragged."""
    ends = []
    for inwards in lines, lines[::-1]:
        first = int(inwards[:4].argmax())
        depth = first + int(inwards[first:].argmin()) if inwards[first] else 0
        ends.append(depth if depth < _THICKEST * len(lines) else 0)
    return slice(ends[0], len(lines) - ends[1])
