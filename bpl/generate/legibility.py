"""What an invented character must be like as a whole: legible, in its alphabet's style, and new.

The prior chooses parts one by one, so most of its samples are specks, blots or scattered strokes.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import ndimage
from scipy.spatial.distance import cdist
from torch import Tensor

from bpl import motor, splines
from bpl.generate.drawing import bounds, on_canvas, render
from bpl.program import Programs

# The least and the most of: width, height and length of line, in pixels; the paper within `REACH`
# of the line, for each pixel of its length, which falls where lines crowd; pieces; and loops.
# These are typical of people's drawings of background characters.
ANY_ALPHABET = np.array([[35, 40, 140, 11.5, 1, 0], [75, 75, 300, np.inf, 2, 3]])
LEEWAY = np.array([3, 3, 8, 0.1, 0.2, 0.2])  # added to either limit
REACH = 3  # pixels beyond the ink
SMALLEST_LOOP = 20  # pixels of paper; a smaller one looks like a slip
COPY = 0.075  # of a character's size: the mean distance within which it is a copy of an example


@dataclass(frozen=True, eq=False)
class Style:
    limits: np.ndarray  # [2, 6] as ANY_ALPHABET
    examples: list[np.ndarray]  # their outlines
    copy: float = COPY

    @staticmethod
    def of(examples: Programs | None) -> "Style":
        if examples is None:
            return Style(ANY_ALPHABET, [])
        sizes = _sizes(examples)
        measures = np.column_stack([sizes, _ink(render(examples), sizes)[:, :-1]])
        limits = np.quantile(measures, [0.1, 0.9], axis=0, method="nearest")
        outlines = _outlines(examples)
        # In a dense alphabet even different characters lie close, and so may an invention.
        nearest = [
            min((_distance(a, b) for b in outlines if b is not a), default=1) for a in outlines
        ]
        return Style(limits, outlines, float(np.clip(0.8 * np.median(nearest), COPY / 2, COPY)))

    def loosened(self, times: float) -> "Style":
        return replace(self, limits=self.limits + np.outer([-times, times], LEEWAY))

    def admits(self, programs: Programs) -> Tensor:  # bool [programs]
        """The cheaper tests come first, and each sees only what passed the last."""
        sizes = _sizes(programs)
        passed = on_canvas(programs).numpy() & _within(sizes, self.limits[:, :3])
        if passed.any():
            ink = _ink(render(programs.select(np.flatnonzero(passed).tolist())), sizes[passed])
            passed[passed] = _within(ink[:, :-1], self.limits[:, 3:]) & (ink[:, -1] == 0)
        if passed.any() and self.examples:
            outlines = _outlines(programs.select(np.flatnonzero(passed).tolist()))
            passed[passed] = [
                all(_distance(a, b) >= self.copy for b in self.examples) for a in outlines
            ]
        return torch.from_numpy(passed)


def _within(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    return ((limits[0] <= values) & (values <= limits[1])).all(1)


def _sizes(programs: Programs) -> np.ndarray:  # [programs, 3] width, height and length
    low, high = bounds(programs)
    points = splines.evaluate(motor.trajectories(programs.types, programs.tokens).numpy())
    lengths = torch.from_numpy(np.linalg.norm(np.diff(points, axis=1), axis=-1).sum(1))
    return np.column_stack([high - low, programs.layout.total(lengths, "sub_stroke")])


def _ink(images: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """[images, 4]: room for each pixel of length, and then the `topology`."""
    room = ndimage.maximum_filter(images, 2 * REACH + 1, axes=(1, 2)).sum((1, 2))
    return np.column_stack([room / sizes[:, 2].clip(min=1), topology(images)])


def topology(images: np.ndarray) -> np.ndarray:  # [images, 3]
    """Counts of separate pieces, of closed loops, and of those loops that are too small."""
    rows = []
    for image in images:
        paper = ndimage.label(np.pad(~image, 1, constant_values=True))[0]
        loops = np.bincount(paper.ravel())[2:]  # after the ink and the outside
        rows.append([ndimage.label(image)[1], len(loops), (loops < SMALLEST_LOOP).sum()])
    return np.array(rows)


def _outlines(programs: Programs) -> list[np.ndarray]:
    """Points on each drawing [2, points, 2], in two alignments: by its box, and by its centre."""
    outlines = []
    for sketch in motor.stroke_splines(programs):
        points = np.concatenate(motor.pen_paths(sketch))[::3]
        boxed = (points - points.min(0)) / np.ptp(points, axis=0).clip(min=10)
        outlines.append(
            np.stack([boxed, (points - points.mean(0)) / np.ptp(points, axis=0).max(initial=10)])
        )
    return outlines


def _distance(a: np.ndarray, b: np.ndarray) -> float:
    return min(max(d.min(0).mean(), d.min(1).mean()) for d in map(cdist, a, b))
