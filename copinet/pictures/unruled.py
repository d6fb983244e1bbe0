"""Finds the cells of a matrix without lines: where its shapes lie as the options' do."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from copinet.pictures.images import resized
from copinet.pictures.ink import find_ink
from copinet.pictures.ruled import Cells, Grid, thirds

_SPECK = 0.04  # of a cell's side, below which a blot is no shape
_NEAR = 0.02  # of a length, by which two may differ and count as one
_USUAL, _WIDEST = 1.25, 2  # cell sides from one cell to the next
_SIDES = np.geomspace(0.5, 1, 36)  # that a cell could have, in thirds of the matrix
# Of a fit's score: the head start of plain thirds, and by how much cells of another size may win.
# They often do win a little, as the options' shapes may all be larger than most in the matrix.
_PLAIN, _DOUBT, _DOUBT_IF_WIDE = 0.15, 0.3, 0.03


@dataclass(frozen=True, eq=False)
class _Shapes:
    sizes: np.ndarray  # [shapes], px: the root of the area, which turning and filling leave alone
    centres: np.ndarray  # [2, shapes], px
    profiles: list[np.ndarray]  # the ink in each row, and in each column


def unruled_cells(ink: np.ndarray, options: list[np.ndarray], paper: np.ndarray) -> Grid | None:
    """Cells of the options' size, or plain thirds. None if cells of a third size fit better."""
    size = np.median([each.shape[:2] for each in options], axis=0).astype(int)
    offered = _shapes([find_ink(resized(each, *size), paper) for each in options], size.min())
    shown, zooms = _shapes([ink], min(ink.shape) / 3), np.array(ink.shape) / (3 * size)
    rival = max(_fit(shown, offered, each * zooms.min())[0] for each in _SIDES)
    fits = []
    if zooms.min() >= 1:
        score, grid = _fit(shown, offered, 1)
        wide = any(pitch > _USUAL * side for _, pitch, side in grid)
        if score >= rival - (_DOUBT_IF_WIDE if wide else _DOUBT) and _holds(grid, shown, offered):
            fits.append((score, grid))
    if np.ptp(np.log(zooms)) < _NEAR:
        score = _fit(shown, offered, zooms.min())[0] + _PLAIN
        if score >= rival - _DOUBT:
            fits.append((score, thirds(ink)))
    return max(fits)[1] if fits else None


def _shapes(inks: list[np.ndarray], side: float) -> _Shapes:
    found = []
    for ink in inks:
        labels = ndimage.label(ndimage.binary_fill_holes(ink))[0].ravel()
        areas = np.bincount(labels)[1:]
        sums = (np.bincount(labels, each.ravel() + 0.5)[1:] for each in np.indices(ink.shape))
        found.append([np.sqrt(areas), *(each / areas for each in sums)])
    shapes = np.hstack(found)
    shapes = shapes[:, shapes[0] > _SPECK * side]
    return _Shapes(shapes[0], shapes[1:], [np.sum(inks, axis=(0, axis)) for axis in (2, 1)])


def _holds(grid: Grid, shown: _Shapes, offered: _Shapes) -> bool:
    """Whether all that the cells leave out is smaller than the options' shapes, as letters are."""
    start, pitch, side = np.array(grid).T[..., None]
    place, depth = np.divmod(shown.centres - start, pitch)
    outside = ((place < 0) | (place > 2) | (depth > side)).any(0)
    return not len(offered.sizes) or all(shown.sizes[outside] < 0.9 * np.median(offered.sizes))


def _fit(shown: _Shapes, offered: _Shapes, zoom: float) -> tuple[float, Grid]:
    """The best cells for options so enlarged, scored by their shapes' places and sizes."""
    (down, rows), (across, columns) = (_placed(shown, offered, zoom, axis) for axis in (0, 1))
    alike = _bell((shown.sizes - zoom * offered.sizes[:, None]) / (_NEAR * shown.sizes + 0.5))
    sizes = sum(each.max(1, initial=0).sum() / max(1, len(each)) for each in (alike, alike.T))
    return (down + across + sizes) / 2, (rows, columns)


def _placed(shown: _Shapes, offered: _Shapes, zoom: float, axis: int) -> tuple[float, Cells]:
    """Along one axis, cells that hold the ink, and whose ink and centres lie as the options' do."""
    profile, marks = shown.profiles[axis], offered.profiles[axis]
    extent, side = len(profile), max(1, int(zoom * len(marks)))
    pixels = np.arange(side) + 0.5
    marks = np.interp(pixels / zoom - 0.5, np.arange(len(marks)), marks)
    usual = _bell((pixels - zoom * offered.centres[axis][:, None]) / (_NEAR * side))
    centres = np.bincount(shown.centres[axis].astype(int), shown.sizes, extent)
    windows = np.lib.stride_tricks.sliding_window_view(profile, side)
    fits = _unit(windows) @ _unit(marks) / 3
    fits += np.correlate(centres, usual.max(0, initial=0)) / (centres.sum() + 1e-9)
    fits += 3 * windows.sum(1) / (profile.sum() + 1e-9) - 1
    fits = np.pad(fits, (0, extent), constant_values=-np.inf)
    widest = min(_WIDEST * side, (extent - side) // 2)
    starts, pitches = np.ogrid[: extent - 3 * side + 1, side : widest + 1]
    fit = fits[starts] + fits[starts + pitches] + fits[starts + 2 * pitches]
    start, gap = np.unravel_index(fit.argmax(), fit.shape)
    return fit.max(), (int(start), side + int(gap), side)


def _bell(deviations: np.ndarray) -> np.ndarray:
    return np.exp(-(deviations**2) / 2)


def _unit(profiles: np.ndarray) -> np.ndarray:
    centred = profiles - profiles.mean(-1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-9)
