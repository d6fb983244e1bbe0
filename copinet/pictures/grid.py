"""Cuts the picture of a 3 x 3 matrix into panels that line up with its options."""

import numpy as np

from copinet.pictures.frames import option_cells
from copinet.pictures.images import CutError, paper_colour, resized
from copinet.pictures.ink import FRAME, contrast, extents, find_ink, papers, whitened, within
from copinet.pictures.ruled import LINE, Cells, Grid, ruled_cells, thirds
from copinet.pictures.tilt import MAX_TILT, unfringed, upright
from copinet.pictures.unruled import unruled_cells

MAX_PANEL = 320  # px; larger panels are shrunk

_BOLD = 60  # grey levels from the paper, for ink that shows a wrong cut
_RIM, _ROUND = 1 / 12, 0.7  # of a cell's side: where a frame would lie; how much of that it takes
_NO_CELLS = (
    f"has no lines within {MAX_TILT} degrees of level between its cells, and {{}}. Give options at "
    "its scale, crop it to just three equal rows and columns, or add lines."
)

Pictures = list[np.ndarray]  # uint8 [height, width, 3], of any sizes


def cut(matrix: np.ndarray, options: Pictures) -> tuple[np.ndarray, np.ndarray]:
    """The context [8, height, width, 3] and the options [options, height, width, 3].

    What the last cell holds is dropped. Raises a `CutError` if the cells cannot be found.
    """
    exact = all(matrix.shape[:2] == (3 * len(each), 3 * each.shape[1]) for each in options)
    if exact and not _slices(matrix, thirds(matrix), options, paper_colour(matrix)):
        panels = _stacked(_cells(matrix, thirds(matrix)) + options)
    else:
        cells, options, paper = _found(matrix, options)
        framed = [np.mean([_is_framed(one, paper) for one in each]) for each in (cells, options)]
        if max(framed) > 0.9 and not min(framed):
            whose = "its cells" if framed[0] else "its options"
            raise CutError(f"{whose} have frames that cannot be followed. Crop or straighten them.")
        panels = whitened(_stacked(cells + options), paper)
    return panels[:8], panels[8:]


def _stacked(cells: Pictures) -> np.ndarray:  # uint8 [cells, height, width, 3]
    shrink = min(1, MAX_PANEL / max(cells[0].shape))
    height, width = (max(1, round(shrink * each)) for each in cells[0].shape[:2])
    return np.stack([resized(each, height, width) for each in cells])


def _found(matrix: np.ndarray, options: Pictures) -> tuple[Pictures, Pictures, np.ndarray]:
    """The context's cells, the options' cells, and the colour of their paper."""
    turned = upright(matrix)
    for paper in papers(matrix, options):
        if grid := ruled_cells(find_ink(turned, paper)):
            cells = _cells(turned, grid)
            options = option_cells(options, cells, paper, ruled=True)
            if turned is not matrix:
                cells, options = ([unfringed(e, paper) for e in each] for each in (cells, options))
            return cells, options, paper
    matrix = _unframed(matrix, paper)
    ink = find_ink(matrix, paper)
    drawing = matrix[next(extents(ink, 0))]
    options = option_cells(options, _cells(drawing, thirds(drawing)), paper, ruled=False)
    if not (grid := unruled_cells(ink, options, paper)):
        raise CutError(_NO_CELLS.format("the options fit neither its scale nor its thirds"))
    if _slices(matrix, grid, options, paper):
        raise CutError(_NO_CELLS.format("a cut would go through its shapes"))
    return _cells(matrix, grid), options, paper


def _unframed(matrix: np.ndarray, paper: np.ndarray) -> np.ndarray:  # uint8 [height, width, 3]
    """What lies within a frame round the whole matrix, if there is one."""
    ink = find_ink(matrix, paper)
    box = next(extents(ink, 1 / 2))
    lines = [ink[box].mean(axis) > FRAME for axis in (1, 0)]
    inner = tuple(map(within, lines))
    closed = all(at.start and at.stop < len(each) for at, each in zip(inner, lines, strict=True))
    return matrix[box][inner] if closed else matrix


def _span(cells: Cells, place: int) -> slice:
    start = round(cells[0] + place * cells[1])
    return slice(start, start + max(1, round(cells[2])))


def _cells(matrix: np.ndarray, grid: Grid) -> Pictures:
    return [matrix[_span(grid[0], place // 3), _span(grid[1], place % 3)] for place in range(8)]


def _slices(matrix: np.ndarray, grid: Grid, options: Pictures, paper: np.ndarray) -> bool:
    """Whether more ink crosses a cut than lines and the options' own edges account for."""
    rows, columns = (slice(_span(each, 0).start, _span(each, 2).stop) for each in grid)
    crossed = 0.0  # in cell sides
    for picture, cells in zip((matrix[:, columns], matrix[rows].swapaxes(0, 1)), grid, strict=True):
        for at in {end for n in range(3) for end in (_span(cells, n).start, _span(cells, n).stop)}:
            if 2 <= at <= len(picture) - 2:
                crossing = (contrast(picture[at - 2 : at + 2], paper) > _BOLD).all(0)
                shapes = (contrast(picture[:, crossing], paper) > _BOLD).mean(0) <= LINE
                if crossing.mean() <= LINE and shapes.sum() > 1:
                    crossed = max(crossed, 3 * shapes.sum() / picture.shape[1])
    edges = (np.rot90(each, turns)[0] for each in options for turns in range(4))
    return bool(crossed) and all(crossed > 4 * (contrast(e, paper) > _BOLD).mean() for e in edges)


def _is_framed(cell: np.ndarray, paper: np.ndarray) -> bool:
    ink = contrast(cell, paper) > _BOLD
    sides = (np.rot90(ink, turns) for turns in range(4))
    return np.mean([each[: round(_RIM * len(each))].any(0).mean() for each in sides]) > _ROUND
