"""The kernel's pen: splines to inked points on the canvas, and the gradient back again.

A character's points live in one array with the columns below. Those off the canvas are dropped,
and `ends[s]` is where sub-stroke s's points end.
"""

import math
from functools import cache

import numpy as np

from bpl.ink.constants import CANVAS, FEWEST_POINTS, FULL_INK, MOST_POINTS, NO_INK, POINT_SPACING
from bpl.jit import compiled
from bpl.splines import CONTROL_POINTS, even_basis

COLUMN, ROW, STEP, INK, BASIS_ROW, BY_COLUMN, BY_ROW, BY_INK = range(8)
POINT_FIELDS = 8


@cache
def basis_table() -> np.ndarray:  # [rows, 5]
    """The spline weights for every point count n, beginning at row n (n - 1) / 2."""
    return np.concatenate([even_basis(count) for count in range(1, MOST_POINTS + 1)])


@compiled
def _position(table: np.ndarray, entry: int, controls: np.ndarray, s: int) -> tuple[float, float]:
    column, row = 0.0, 0.0
    for j in range(CONTROL_POINTS):
        column += table[entry, j] * controls[s, j, 0]
        row -= table[entry, j] * controls[s, j, 1]
    return column, row


@compiled
def _point_count(table: np.ndarray, controls: np.ndarray, s: int) -> int:
    first = FEWEST_POINTS * (FEWEST_POINTS - 1) // 2
    length = 0.0
    last_column, last_row = _position(table, first, controls, s)
    for entry in range(first + 1, first + FEWEST_POINTS):
        column, row = _position(table, entry, controls, s)
        length += math.sqrt((column - last_column) ** 2 + (row - last_row) ** 2)
        last_column, last_row = column, row
    if length < MOST_POINTS * POINT_SPACING:
        return max(math.ceil(length / POINT_SPACING), FEWEST_POINTS)
    return MOST_POINTS


@compiled
def trace(table: np.ndarray, controls: np.ndarray, points: np.ndarray, ends: np.ndarray) -> int:
    """Fill `points` and `ends` from the splines [sub-strokes, 5, 2]; return the point count."""
    end = 0
    for s in range(len(controls)):
        begin, count = end, _point_count(table, controls, s)
        for entry in range(count * (count - 1) // 2, count * (count + 1) // 2):
            column, row = _position(table, entry, controls, s)
            if 0 <= column <= CANVAS - 1 and 0 <= row <= CANVAS - 1:
                points[end, COLUMN], points[end, ROW], points[end, BASIS_ROW] = column, row, entry
                end += 1
        ends[s] = end

        total = 0.0
        if end - begin > 1:
            for i in range(begin, end):
                later = max(i, begin + 1)
                across = points[later, COLUMN] - points[later - 1, COLUMN]
                down = points[later, ROW] - points[later - 1, ROW]
                points[i, STEP] = math.sqrt(across * across + down * down)
                points[i, INK] = min(points[i, STEP], FULL_INK)
                total += points[i, INK]
        if total < FULL_INK:
            for i in range(begin, end):
                share = 1 / (end - begin) if total < NO_INK else points[i, INK] / total
                points[i, INK] = FULL_INK * share
    return end


@compiled
def splat(points: np.ndarray, layer: np.ndarray, origin: int, row: int) -> None:
    """Share each point's ink among four pixels. `origin` is where pixel (0, 0) would be."""
    for i in range(len(points)):
        x, y, ink = points[i, COLUMN], points[i, ROW], points[i, INK]
        right, low = x - int(x), y - int(y)
        at = origin + int(y) * row + int(x)
        layer[at] += ink * (1 - low) * (1 - right)
        layer[at + 1] += ink * (1 - low) * right
        layer[at + row] += ink * low * (1 - right)
        layer[at + row + 1] += ink * low * right


@compiled
def splat_backward(points: np.ndarray, gradient: np.ndarray, origin: int, row: int) -> None:
    """Fill the points' BY_ columns from the gradient of the layer that they were splatted on."""
    for i in range(len(points)):
        x, y, ink = points[i, COLUMN], points[i, ROW], points[i, INK]
        right, low = x - int(x), y - int(y)
        at = origin + int(y) * row + int(x)
        a, b, c, d = gradient[at], gradient[at + 1], gradient[at + row], gradient[at + row + 1]
        upper, lower = a + right * (b - a), c + right * (d - c)
        points[i, BY_COLUMN] = ink * ((1 - low) * (b - a) + low * (d - c))
        points[i, BY_ROW] = ink * (lower - upper)
        points[i, BY_INK] = upper + low * (lower - upper)


@compiled
def _ink_backward(points: np.ndarray, begin: int, end: int) -> None:
    """A point's ink depends on its distance from the one before: pass that gradient on."""
    total, mean = 0.0, 0.0
    for i in range(begin, end):
        total += min(points[i, STEP], FULL_INK)
        mean += points[i, BY_INK] * points[i, INK] / FULL_INK
    if total < NO_INK:
        return
    for i in range(begin, end):
        if 0 < points[i, STEP] < FULL_INK:
            by_step = points[i, BY_INK]
            if total < FULL_INK:
                by_step = (by_step - mean) * FULL_INK / total
            later, pull = max(i, begin + 1), by_step / points[i, STEP]
            across = pull * (points[later, COLUMN] - points[later - 1, COLUMN])
            down = pull * (points[later, ROW] - points[later - 1, ROW])
            points[later, BY_COLUMN] += across
            points[later, BY_ROW] += down
            points[later - 1, BY_COLUMN] -= across
            points[later - 1, BY_ROW] -= down


@compiled
def trace_backward(
    table: np.ndarray, points: np.ndarray, ends: np.ndarray, by_controls: np.ndarray
) -> None:
    """Gather the points' gradients into those of the control points [sub-strokes, 5, 2]."""
    begin = 0
    for s in range(len(by_controls)):
        if ends[s] - begin > 1:
            _ink_backward(points, begin, ends[s])
        for j in range(CONTROL_POINTS):
            by_x, by_y = 0.0, 0.0
            for i in range(begin, ends[s]):
                weight = table[int(points[i, BASIS_ROW]), j]
                by_x += weight * points[i, BY_COLUMN]
                by_y -= weight * points[i, BY_ROW]
            by_controls[s, j, 0], by_controls[s, j, 1] = by_x, by_y
        begin = ends[s]
