"""One form for every pen trace, whatever recorded it.

People's traces lie on whole pixels and have their own timing; the model's are splines and have
none. Both are rounded to whole pixels, smoothed, scaled, and redrawn at an even pace in the same
number of frames.
"""

from collections.abc import Sequence

import numpy as np

from analyses.turing.standard import SIDE, WIDEST_PEN, evenly, smooth
from bpl import splines
from omniglot import IMAGE_SIZE

FRAMES = 240
MOST_STROKES = FRAMES // 3
# Coordinates run from 100 to 999, so that every movie takes the same number of bytes.
ORIGIN, EXTENT = 100, 899
# Lengths in pixels of a standard drawing.
LIFT = 15.0  # a pause before each stroke, as long as drawing this takes
DOT = 2.0  # a shorter stroke becomes a point
PASSES = 3  # of the smoothing that still drawings get
TILT = np.radians(2)  # at most; or only a mouse would draw exactly level lines


def movie(strokes: Sequence[np.ndarray], generator: np.random.Generator) -> np.ndarray:
    """Strokes [points, 2 or more] as int [FRAMES, 3]: across, down, and whether the pen is down."""
    angle = generator.uniform(-TILT, TILT)
    turn = np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), -np.cos(angle)]])  # y is up
    paths = [np.rint(evenly(stroke[:, :2] - strokes[0][0, :2])) @ turn for stroke in strokes]
    for _ in range(PASSES):
        paths = [smooth(path) for path in _framed(paths)]
    paths = [path[:1] if splines.arc_lengths(path)[-1] < DOT else path for path in _framed(paths)]
    shares = np.array([LIFT + splines.arc_lengths(path)[-1] for path in paths])
    ends = np.rint(shares.cumsum() / shares.sum() * (FRAMES - 3 * len(paths))).astype(int)
    frames = []
    for path, share, spare in zip(paths, shares, np.diff(ends, prepend=0), strict=True):
        lifted = round(spare * LIFT / share)
        points = splines.resample(path, 2 + spare - lifted) / IMAGE_SIZE + 0.5
        points = np.rint(ORIGIN + EXTENT * points).astype(int)
        frames += [(*points[0], 0)] * (1 + lifted) + [(x, y, 1) for x, y in points]
    return np.array(frames)


def _framed(paths: list[np.ndarray]) -> list[np.ndarray]:
    points = np.concatenate(paths)
    centre = (points.max(0) + points.min(0)) / 2
    scale = SIDE / max(np.ptp(points, axis=0).max(), WIDEST_PEN)
    return [scale * (path - centre) for path in paths]
