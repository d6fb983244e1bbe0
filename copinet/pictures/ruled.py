"""Finds the cells of a matrix that has frames, dividers or gutters."""

import numpy as np
from scipy.ndimage import binary_dilation

from copinet.pictures.ink import FRAME, extents, within

Cells = tuple[float, float, float]  # along one axis, in px: the first's start, the pitch, the side
Grid = tuple[Cells, Cells]  # rows, columns

LINE = 0.55  # of the matrix's extent; without a frame on the last cell, a line has under 2/3


def thirds(picture: np.ndarray) -> Grid:
    rows, columns = ((0.0, extent / 3, extent / 3) for extent in picture.shape[:2])
    return rows, columns


def ruled_cells(ink: np.ndarray, layers: int = 2, top: int = 0, left: int = 0) -> Grid | None:
    """The cells' insides. So many `layers` of page and frame may lie round their own frames."""
    for box in extents(ink, 1 / 6):
        y, x = top + box[0].start, left + box[1].start
        shares = [ink[box].mean(axis) for axis in (1, 0)]
        down, across = (within(each > LINE) for each in shares)
        rows, columns = _between(shares[0][down] > LINE), _between(shares[1][across] > LINE)
        if rows and columns:
            return (y + down.start, *rows), (x + across.start, *columns)
        down, across = (within(each > FRAME) for each in shares)
        inside = ink[box][down, across]
        peeled = layers and inside.size < ink[box].size
        if peeled and (grid := ruled_cells(inside, layers - 1, y + down.start, x + across.start)):
            return grid
    return None


def _between(lines: np.ndarray) -> tuple[float, float] | None:  # bool [extent]
    """The pitch and side of three equal cells that have a line wherever they face each other."""
    extent, near = len(lines), binary_dilation(lines)
    for side in range(extent // 3, max(extent // 4, 4), -1):
        pitch = (extent - side) / 2
        edges = np.rint([side, pitch - 1, pitch + side, 2 * pitch - 1]).astype(int)
        if near[edges].all() and not lines[edges + np.array([-1, 3, -3, 3])].any():
            return pitch, side
    return None
