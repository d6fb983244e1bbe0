"""How far two ways of drawing a character agree, point by point.

A drawing is a list of pen paths [points, 2], in the order and direction in which they were drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from bpl import splines

MEASURES = {
    "count": "Stroke count",
    "segmentation": "Segmentation",
    "direction": "Direction",
    "order": "Order",
}
SPACING = 3.0  # pixels between the points that are compared
CROSSING = 4.0  # pixels; a line at right angles counts as this much farther away
ALIGNMENT_ROUNDS = 5
STIFFNESS = 100.0  # square pixels; keeps the alignment of a straight line from collapsing


@dataclass(frozen=True, eq=False)
class Trace:
    """Evenly spaced points in the order of drawing."""

    places: np.ndarray  # [points, 2]
    headings: np.ndarray  # [points, 2] unit vectors; zero in a dot
    strokes: np.ndarray  # [points] the number of each one's stroke


def trace(paths: Sequence[np.ndarray]) -> Trace:
    places, steps = [], []
    for path in paths:
        count = max(round(splines.arc_lengths(path[:, :2])[-1] / SPACING), 1)
        ends = splines.resample(path[:, :2], count + 1)
        places.append((ends[1:] + ends[:-1]) / 2)
        steps.append(np.diff(ends, axis=0) * (count > 1))
    strokes = np.repeat(np.arange(len(paths)), [len(one) for one in places])
    return Trace(np.concatenate(places), _unit(np.concatenate(steps)), strokes)


def aligned(other: Trace, drawer: Trace) -> Trace:
    """Another person's drawing laid over the drawer's, by iterated closest points."""
    here, there = (one.places - one.places.mean(0) for one in (drawer, other))
    first = np.diag(np.hypot(here.std(0), SPACING) / np.hypot(there.std(0), SPACING))
    points = np.column_stack([there, np.ones(len(there))])
    warp = start = np.vstack([first, [0, 0]])
    pull = np.diag([STIFFNESS, STIFFNESS, 0])
    for _ in range(ALIGNMENT_ROUNDS):
        distances = cdist(here, points @ warp, "sqeuclidean")
        sources = np.concatenate([points[distances.argmin(1)], points])
        targets = np.concatenate([here, here[distances.argmin(0)]])
        warp = np.linalg.solve(sources.T @ sources + pull, sources.T @ targets + pull @ start)
    places = points @ warp + drawer.places.mean(0)
    return replace(other, places=places, headings=_unit(other.headings @ warp[:2]))


def agreement(drawer: Trace, other: Trace) -> np.ndarray:  # [4] from 0 to 1, as in MEASURES
    """Each of the drawer's points is matched with the nearest of the other's.

    - count: whether both have as many strokes.
    - segmentation: the share of pairs of points that both put in one stroke, or both in two.
    - direction: the share of points that both pass in the same direction. NaN for dots alone.
    - order: the share of pairs from two of the drawer's strokes that both draw in the same order.
      NaN if the drawer made one stroke.
    """
    cosines = drawer.headings @ other.headings.T
    distances = cdist(drawer.places, other.places, "sqeuclidean") + CROSSING**2 * (1 - cosines**2)
    match = distances.argmin(1)
    first, second = np.triu_indices(len(match), 1)
    apart = drawer.strokes[first] != drawer.strokes[second]
    also_apart = other.strokes[match[first]] != other.strokes[match[second]]
    along = cosines[np.arange(len(match)), match][drawer.headings.any(1)]
    return np.array(
        [
            drawer.strokes[-1] == other.strokes[-1],
            _mean(apart == also_apart),
            _mean(_positive(along)),
            _mean(_positive(match[second] - match[first])[apart]),
        ]
    )


def _unit(vectors: np.ndarray) -> np.ndarray:  # [n, 2]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


def _positive(values: np.ndarray) -> np.ndarray:
    """1 or 0, and a half for a tie."""
    return (np.sign(values) + 1) / 2


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan
