"""Greedy search over a program's discrete choices: direction, order, splits and merges.

A move changes a sketch. `to_programs` then chooses its primitives and relations afresh, and the
model scores it.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from bpl import splines
from bpl.library import Library
from bpl.parsing.sketches import Pen, Sketch, reverse, to_programs
from bpl.program import MOST_STROKES, MOST_SUB_STROKES
from bpl.scoring import log_prob

JOIN_GAP = 6.0  # pixels between the ends of strokes that may be merged
JOIN_ERROR = 2.0  # pixels by which one spline may depart from the two that it replaces
FARTHEST_MOVE = 3  # places by which a stroke's turn may change in one move
LEAST_GAIN = 0.1  # nats
BATCH = 512  # sketches scored at once

Moves = Callable[[Sketch], Iterator[Sketch]]


def rearrangements(sketch: Sketch) -> Iterator[Sketch]:
    """The same ink, with one stroke reversed, drawn at another turn, or both."""
    for n, stroke in enumerate(sketch):
        rest = sketch[:n] + sketch[n + 1 :]
        near = range(max(n - FARTHEST_MOVE, 0), min(n + FARTHEST_MOVE + 1, len(sketch)))
        for turn in sorted({0, *near}):
            yield [*rest[:turn], reverse(stroke), *rest[turn:]]
            if turn not in (n, n + 1):  # n + 1 is the next stroke's move to n
                yield [*rest[:turn], stroke, *rest[turn:]]


def _fused(stroke: np.ndarray, at: int) -> Iterator[np.ndarray]:
    """The stroke with one spline for sub-strokes `at` - 1 and `at`, if one will do."""
    points = splines.resample(splines.evaluate(stroke[at - 1 : at + 1]).reshape(-1, 2))
    controls = splines.fit(points)
    if np.abs(splines.evaluate(controls) - points).max() < JOIN_ERROR:
        yield np.concatenate([stroke[: at - 1], controls[None], stroke[at + 1 :]])


def _splits(sketch: Sketch) -> Iterator[Sketch]:
    for n, stroke in enumerate(sketch):
        for at in range(1, len(stroke)):
            for head in (stroke[:at], reverse(stroke[:at])):
                for tail in (stroke[at:], reverse(stroke[at:])):
                    yield [*sketch[:n], head, tail, *sketch[n + 1 :]]
            for fused in _fused(stroke, at):
                yield [*sketch[:n], fused, *sketch[n + 1 :]]


def _merges(sketch: Sketch) -> Iterator[Sketch]:
    directed = [way for stroke in sketch for way in (stroke, reverse(stroke))]
    starts = splines.even_basis(2)[0] @ np.array([stroke[0] for stroke in directed])
    gaps = starts[None] - starts[np.arange(len(directed)) ^ 1, None]  # from a's end to b's start
    for a, b in np.argwhere(np.linalg.norm(gaps, axis=-1) < JOIN_GAP).tolist():
        if a // 2 == b // 2:
            continue
        joined = np.concatenate([directed[a], directed[b]])
        at = len(directed[a])
        # Each side bends to meet the other half-way, leaving its far end where it was.
        ramp = np.clip(np.arange(splines.CONTROL_POINTS) - 1, 0, None)[:, None]
        bend = gaps[a, b] / 2 * ramp / (splines.even_basis(2)[1] @ ramp)
        joined[at - 1] += bend
        joined[at] -= bend[::-1]
        first, second = sorted((a // 2, b // 2))
        for stroke in (joined, *_fused(joined, at)):
            yield [*sketch[:first], stroke, *sketch[first + 1 : second], *sketch[second + 1 :]]


def restructurings(sketch: Sketch) -> Iterator[Sketch]:
    """One stroke split in two, two merged into one, or two sub-strokes merged."""
    for changed in (*_splits(sketch), *_merges(sketch)):
        if len(changed) <= MOST_STROKES and max(map(len, changed)) <= MOST_SUB_STROKES:
            yield changed


def score_sketches(
    library: Library,
    sketches: list[Sketch],
    image: Tensor | None,
    pen: Pen,
    pixel_weight: float = 1.0,
) -> Tensor:
    """Each sketch's log-probability [sketches], jointly with the image if there is one."""
    scores = []
    for first in range(0, len(sketches), BATCH):
        programs = to_programs(library, sketches[first : first + BATCH], pen)
        images = None if image is None else image.expand(len(programs), -1, -1)
        scores.append(log_prob(library, programs, images, pixel_weight=pixel_weight))
    return torch.cat(scores)


def climb(
    sketches: list[Sketch], moves: Moves, score: Callable[[list[Sketch]], Tensor], rounds: int
) -> list[Sketch]:
    """Apply to each sketch its best move, until none helps or `rounds` have been made."""
    sketches, active = list(sketches), list(range(len(sketches)))
    for _ in range(rounds):
        if not active:
            break
        options = {n: [sketches[n], *moves(sketches[n])] for n in active}
        scores = score([sketch for group in options.values() for sketch in group])
        by_sketch = scores.split([len(group) for group in options.values()])
        active = []
        for (n, group), values in zip(options.items(), by_sketch, strict=True):
            if values.max() > values[0] + LEAST_GAIN:
                sketches[n] = group[int(values.argmax())]
                active.append(n)
    return sketches
