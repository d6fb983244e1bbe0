"""Cut pen strokes into sub-strokes where the pen paused, and fit a spline to each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bpl import splines

TIME_STEP = 50.0  # ms
LONGEST_WAIT = 1000.0  # ms between two samples; a longer pause is the same pause
PAUSE = 1.0  # a step shorter than this, in pixels, is a pause
SHORTEST = 9.0  # pixels: ten points, one pixel apart


@dataclass(frozen=True, eq=False)
class PenStroke:
    """A stroke as a person drew it."""

    path: np.ndarray  # [points, 2]
    controls: np.ndarray  # [sub-strokes, 5, 2] on the canvas
    is_dot: bool  # no part of it is long enough to have a shape: `controls` fits the whole


def split_at_pauses(trace: np.ndarray) -> list[np.ndarray]:  # [n, 3] -> paths [m, 2]
    """The parts of a stroke between pauses, however short."""
    # Time stamps sometimes repeat or run backwards; the order of the points is what can be trusted.
    clock = np.concatenate([[0], np.diff(trace[:, 2]).clip(1e-3, LONGEST_WAIT).cumsum()])
    ticks = np.append(np.arange(0, clock[-1], TIME_STEP), clock[-1])
    path = splines.interpolate(trace[:, :2], clock, ticks)
    paused = np.diff(splines.arc_lengths(path)) < PAUSE
    changes = np.flatnonzero(np.diff(np.concatenate([[False], paused, [False]])))
    middles = (changes[0::2] + changes[1::2]) // 2
    cuts = np.unique([0, *middles, len(path) - 1])
    return [path[first : last + 1] for first, last in pairwise(cuts)]


def segment(traces: Sequence[np.ndarray]) -> list[PenStroke]:
    """A drawing's strokes, from their traces [points, 3] of x, y and time."""
    strokes = []
    for trace in traces:
        parts = [p for p in split_at_pauses(trace) if splines.arc_lengths(p)[-1] >= SHORTEST]
        points = np.stack([splines.resample(part) for part in parts or [trace[:, :2]]])
        strokes.append(PenStroke(trace[:, :2], splines.fit(points), is_dot=not parts))
    return strokes
