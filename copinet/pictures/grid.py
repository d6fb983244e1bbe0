"""Cuts the picture of a 3 x 3 matrix into panels that line up with its options."""

import numpy as np
from scipy.ndimage import binary_dilation, maximum_filter

from copinet.pictures.images import paper_colour, resized

MAX_PANEL = 320  # px; larger panels are shrunk

_FAINT = 20  # grey levels from the paper, above JPEG's noise and below a pale border
_RINGING = 0.12  # of a strong edge's contrast: the ripples that JPEG leaves in its block
_LINE = 0.55  # of the matrix's extent; without a frame on the last cell, a line has under 2/3
_FRAME = 0.9  # of an option's extent
_THICKEST = 0.15  # of a picture's extent, for a frame or a coloured margin
_CLEARLY = 0.1  # by which a correlation must beat that of plain thirds

Cells = tuple[float, float, float]  # along one axis, in px: the first's start, the pitch, the side


def cut(matrix: np.ndarray, options: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The context [8, height, width, 3] and the options [options, height, width, 3].

    What the last cell holds is dropped.
    """
    rows, columns = ((0.0, extent / 3, extent / 3) for extent in matrix.shape[:2])
    if any(matrix.shape[:2] != (3 * len(each), 3 * each.shape[1]) for each in options):
        paper = paper_colour(np.stack([resized(each, 48, 48) for each in [matrix, *options]]))
        ink = _ink(matrix, paper)
        if ruled := _ruled(ink):
            rows, columns = ruled
            insides = [_inside_frame(each, paper) for each in options]
            if all(each is not None for each in insides):
                options = [each for each in insides if each is not None]
        else:
            size = np.median([each.shape[:2] for each in options], axis=0).astype(int)
            marks = np.sum([_ink(resized(each, *size), paper) for each in options], axis=0)
            rows, columns = (_unruled(ink.sum(axis), marks.sum(axis)) for axis in (1, 0))
    shrink = min(1, MAX_PANEL / max(rows[2], columns[2]))
    height, width = (max(1, round(shrink * each[2])) for each in (rows, columns))
    cells = [matrix[_span(rows, place // 3), _span(columns, place % 3)] for place in range(8)]
    context, choices = ([resized(one, height, width) for one in each] for each in (cells, options))
    return np.stack(context), np.stack(choices)


def _ink(picture: np.ndarray, paper: np.ndarray) -> np.ndarray:  # bool [height, width]
    contrast = np.abs(picture.astype(np.int16) - paper).max(-1)
    return (contrast > _FAINT) & (contrast > _RINGING * maximum_filter(contrast, 15))


def _span(cells: Cells, place: int) -> slice:
    start = round(cells[0] + place * cells[1])
    return slice(start, start + round(cells[2]))


def _extent(ink: np.ndarray) -> tuple[slice, slice]:
    rows, columns = (np.flatnonzero(ink.sum(axis) > 1) for axis in (1, 0))
    if not (len(rows) and len(columns)):
        return slice(0, len(ink)), slice(0, ink.shape[1])
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def _within(lines: np.ndarray) -> slice:  # bool [extent]
    """What is left between the lines at both ends, whose outer edge may be ragged."""
    ends = []
    for inwards in lines, lines[::-1]:
        first = int(inwards[:4].argmax())
        depth = first + int(inwards[first:].argmin()) if inwards[first] else 0
        ends.append(depth if depth < _THICKEST * len(lines) else 0)
    return slice(ends[0], len(lines) - ends[1])


def _ruled(ink: np.ndarray) -> tuple[Cells, Cells] | None:
    """The cells' insides, if frames, dividers or gutters part them."""
    corner = np.zeros(2)
    for _ in range(2):  # a frame round the whole may hold the cells' own frames
        box = _extent(ink)
        lines = [ink[box].mean(axis) > _LINE for axis in (1, 0)]
        inner = [_within(each) for each in lines]
        corner += [outer.start + each.start for outer, each in zip(box, inner, strict=True)]
        rows, columns = (_between(each[part]) for each, part in zip(lines, inner, strict=True))
        if rows and columns:
            return (corner[0], *rows), (corner[1], *columns)
        ink = ink[box][inner[0], inner[1]]
    return None


def _between(lines: np.ndarray) -> tuple[float, float] | None:  # bool [extent]
    """The pitch and side of three equal cells that have a line wherever they face each other."""
    extent, near = len(lines), binary_dilation(lines)
    for side in range(extent // 3, extent // 4, -1):
        pitch = (extent - side) / 2
        edges = np.rint([side, pitch - 1, pitch + side, 2 * pitch - 1]).astype(int)
        if near[edges].all() and not lines[side - 1]:
            return pitch, side
    return None


def _inside_frame(option: np.ndarray, paper: np.ndarray) -> np.ndarray | None:
    ink = _ink(option, paper)
    box = _extent(ink)
    inner = [_within(ink[box].mean(axis) > _FRAME) for axis in (1, 0)]
    framed = all(
        each.start > 0 and each.stop < length and length > whole / 2
        for each, length, whole in zip(inner, ink[box].shape, ink.shape, strict=True)
    )
    return option[box][inner[0], inner[1]] if framed else None


def _unruled(profile: np.ndarray, marks: np.ndarray) -> Cells:
    """Plain thirds, or cells of the options' size, placed where the ink lies as theirs does."""
    extent, side = len(profile), len(marks)
    thirds = 0.0, extent / 3, extent / 3
    if not 3 * side <= extent <= 5 * side:
        return thirds
    pattern = _unit(marks)
    fits = _unit(np.lib.stride_tricks.sliding_window_view(profile, side)) @ pattern
    starts, pitches = np.mgrid[: extent - 3 * side + 1, side : (extent - side) // 2 + 1]
    places = starts[..., None] + pitches[..., None] * np.arange(3)
    fit = np.where(places[..., 2] < len(fits), fits.take(places, mode="clip").mean(-1), -1)
    stretched = np.interp(np.arange(3 * side) * extent / (3 * side), np.arange(extent), profile)
    if fit.max() < (_unit(stretched.reshape(3, side)) @ pattern).mean() + _CLEARLY:
        return thirds
    return starts.flat[fit.argmax()], pitches.flat[fit.argmax()], side


def _unit(profiles: np.ndarray) -> np.ndarray:
    centred = profiles - profiles.mean(-1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-9)
