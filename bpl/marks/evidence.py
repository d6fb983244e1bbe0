"""What a refit leaves to be judged: at every mark, the token's surroundings and the image's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bpl.jit import compiled
from bpl.marks.alignment import align
from bpl.marks.outline import Outline
from bpl.marks.points import SMALL, Marks
from bpl.marks.surroundings import (
    LIES,
    ROWS,
    RUNS,
    TOWARDS,
    WINDOW,
    squared_distances,
    stretches,
    surroundings,
)

# The columns for one mark, of the token or of the image. First come the surroundings there: among
# its own set, among the other, and those that the token's mark (the nearest) had before it moved.
OWN, OTHER, UNMOVED = 0, ROWS, 2 * ROWS
PLACE, MOVE, SIDE, STRETCH, COVER, TRAITS, NEAREST_TRAITS = 3 * ROWS + np.array(
    [0, 2, 4, 5, 6, 7, 11]
)
COLUMNS = 3 * ROWS + 15
VECTORS = [PLACE, MOVE, *range(TOWARDS, 3 * ROWS, WINDOW)]
AXES = [*range(LIES, 3 * ROWS, WINDOW), *range(RUNS, 3 * ROWS, WINDOW)]

# Measures of a whole refit. Five costs: the token's, those of its marks and of the image's, and the
# changes of size and of aspect. Then the amount of line, its ratio, and the size.
OVERALL = 8
USUAL_CHANGE = 0.2  # of the log size or aspect, between two drawings


@dataclass(frozen=True, eq=False)
class Evidence:
    """For each pair of images two refits, and for each refit two sets of marks."""

    local: Tensor  # [marks, COLUMNS]
    weights: Tensor  # [marks]
    counts: Tensor  # [4 * pairs] of marks
    overall: Tensor  # [2 * pairs, OVERALL]


@compiled
def _mean_surprise(marks: Marks, cover: np.ndarray) -> float:
    return -np.dot(marks.weights, np.log(cover)) / marks.weights.sum()


@compiled
def _copy(source: np.ndarray, columns: np.ndarray, out: np.ndarray, first: int) -> None:
    for m in range(len(columns)):
        for row in range(len(source)):
            out[m, first + row] = source[row, columns[m]]


@compiled
def _nearest(apart: np.ndarray) -> tuple[np.ndarray, np.ndarray]:  # [m, n] -> [m], [n]
    """`argmin` along each axis. numba's own takes seconds to compile."""
    columns, rows = np.zeros(apart.shape[0], np.int64), np.zeros(apart.shape[1], np.int64)
    for m in range(len(columns)):
        for n in range(len(rows)):
            if apart[m, n] < apart[m, columns[m]]:
                columns[m] = n
            if apart[m, n] < apart[rows[n], n]:
                rows[n] = m
    return columns, rows


@compiled
def refit(source: Outline, target: Outline, steps: int, local: np.ndarray) -> np.ndarray:
    """Measures [OVERALL] of the token of `source` that best draws `target`.

    Fills `local` [the marks of both, COLUMNS], unless it is empty.
    """
    old, new = source.marks, target.marks
    token, moved, seen, covered, covers = align(
        old, source.seen, source.modes, source.variances, new, target.seen, steps
    )
    if len(local):
        count, apart = len(old.weights), squared_distances(moved, new.points)
        same = np.arange(count), np.arange(len(new.weights))
        nearest, stretch = _nearest(apart), stretches(old, moved)
        sides = (old, moved, seen, covered), (new, new.points, target.seen, covers)
        for side in range(2):
            marks, points, own, cover = sides[side]
            others, other_points, _, _ = sides[1 - side]
            out, of_token = (local[count:], nearest[1]) if side else (local[:count], same[0])
            _copy(own, same[side], out, OWN)
            _copy(surroundings(others, other_points, points), same[side], out, OTHER)
            _copy(source.seen, of_token, out, UNMOVED)
            _copy(marks.traits[SMALL:], same[side], out, TRAITS + 1)
            _copy(others.traits[SMALL:], nearest[side], out, NEAREST_TRAITS + 1)
            for m, t in enumerate(of_token):
                for axis in range(2):
                    out[m, PLACE + axis] = points[axis, m] / 20
                    out[m, MOVE + axis] = (moved[axis, t] - old.points[axis, t]) / 5
                out[m, SIDE], out[m, STRETCH] = 2 * side - 1, 2 * np.log(stretch[t])
                out[m, COVER], out[m, TRAITS] = np.log(cover[m]) - 1, marks.weights[m] / 3 - 1
                out[m, NEAREST_TRAITS] = others.weights[nearest[side][m]] / 3 - 1

    wider, taller = (source.log_spread - target.log_spread) / USUAL_CHANGE
    lengths = np.log(old.weights.sum()), np.log(new.weights.sum())
    return np.array(
        [
            np.log(np.dot(token, token) / 2 + 3) - 2,
            2 * _mean_surprise(old, covered) + 1,
            2 * _mean_surprise(new, covers) + 1,
            np.log1p(((wider + taller) / 2) ** 2),
            np.log1p((wider - taller) ** 2),
            (lengths[0] + lengths[1]) / 2 - 4.5,
            3 * (lengths[0] - lengths[1]),
            (source.log_spread + target.log_spread).mean() - 5.4,
        ],
        np.float32,
    )


def gather(pairs: Sequence[tuple[Outline, Outline]], steps: int) -> Evidence:
    """Refit each of a pair to the other."""
    both_ways = [way for pair in pairs for way in (pair, pair[::-1])]
    weights = [one.marks.weights for way in both_ways for one in way]
    counts = np.array([len(one) for one in weights])
    local = np.empty((counts.sum(), COLUMNS), np.float32)
    parts = np.split(local, counts.cumsum()[1:-1:2])
    overall = [refit(*way, steps, part) for way, part in zip(both_ways, parts, strict=True)]
    arrays = local, np.concatenate(weights), counts, np.stack(overall)
    return Evidence(*map(torch.from_numpy, arrays))
