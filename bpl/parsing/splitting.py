"""Split strokes into the sub-strokes that the prior likes best, keeping close to their paths."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from bpl import splines
from bpl.library import Library
from bpl.parsing.matching import sub_stroke_evidence
from bpl.parsing.sketches import reverse

SMOOTHING = 1.0  # pixels
BEND_REACH = 4  # pixels on either side over which a turn is measured
CORNER = 0.5  # radians
CUT_SPACING = (4, 16)  # least and most pixels between places where a cut is considered
LONGEST_RUN = 12  # places that one sub-stroke may span


@dataclass(frozen=True, eq=False)
class _Options:
    """Every sub-stroke considered for one stroke."""

    spans: np.ndarray  # [options, 2] first and last cut, sorted by the last
    controls: np.ndarray  # [options, 5, 2]
    errors: np.ndarray  # [options]


def peaks(values: np.ndarray, height: float, distance: int) -> list[int]:
    """As `scipy.signal.find_peaks`, which takes longer to import than an image takes to parse."""
    steps = np.diff(values)
    (changes,) = steps.nonzero()
    rising = steps[changes] > 0
    tops = ((changes[:-1] + 1 + changes[1:]) // 2)[rising[:-1] & ~rising[1:]]
    tops = tops[values[tops] >= height]
    kept: list[int] = []
    for top in tops[values[tops].argsort()[::-1]].tolist():
        if all(abs(top - other) >= distance for other in kept):
            kept.append(top)
    return sorted(kept)


def _cuts(path: np.ndarray, junctions: np.ndarray) -> np.ndarray:
    """Where a path with a point every pixel could be cut: corners, junctions and in between."""
    least, most = CUT_SPACING
    last = len(path) - 1
    chords = (path[BEND_REACH:] - path[:-BEND_REACH]) @ [1, 1j]
    turns = np.abs(np.angle(chords[BEND_REACH:] * chords[:-BEND_REACH].conj()))
    corners = peaks(np.pad(turns, BEND_REACH), CORNER, least)
    cuts = [0, last]
    for cut in [*corners, *junctions.round().astype(int).tolist()]:
        if min(abs(cut - other) for other in cuts) >= least:
            cuts.append(cut)
    filled = [np.linspace(a, b, -((a - b) // most) + 1) for a, b in pairwise(sorted(cuts))]
    return np.unique(np.concatenate(filled).round().astype(int))


def _options(raw: np.ndarray, junctions: np.ndarray) -> _Options:
    count = max(round(splines.arc_lengths(raw)[-1]), 1) + 1
    path = splines.resample(raw, count)
    path[1:-1] = gaussian_filter1d(path, SMOOTHING, axis=0, mode="nearest")[1:-1]
    clock = splines.arc_lengths(path)
    cuts = clock[_cuts(path, junctions)]
    spans = np.array([(a, b) for b in range(len(cuts)) for a in range(max(b - LONGEST_RUN, 0), b)])
    at = np.linspace(cuts[spans[:, 0]], cuts[spans[:, 1]], splines.FIT_POINTS, axis=1)
    points = splines.interpolate(path, clock, at)
    controls = splines.fit(points)
    errors = np.sqrt(((splines.evaluate(controls) - points) ** 2).sum(-1).max(-1))
    return _Options(spans, controls, errors)


def _best_chain(spans: np.ndarray, scores: np.ndarray) -> tuple[list[int], float]:
    """The options that lead from the first cut to the last with the highest total."""
    best: dict[int, tuple[list[int], float]] = {0: ([], 0.0)}
    for option, ((first, last), score) in enumerate(
        zip(spans.tolist(), scores.tolist(), strict=True)
    ):
        chain, total = best[first]
        if last not in best or total + score > best[last][1]:
            best[last] = ([*chain, option], total + score)
    return best[spans[-1, 1]]


def _split(library: Library, options: _Options, most_error: float) -> np.ndarray:
    # From one cut to the next is always allowed, so that some split exists.
    usable = (options.errors <= most_error) | (np.diff(options.spans)[:, 0] == 1)
    spans, controls = options.spans[usable], options.controls[usable]
    both_ways = np.concatenate([controls, controls[:, ::-1]])
    scores = sub_stroke_evidence(library, both_ways).reshape(2, -1)
    (forward, ahead), (backward, behind) = (_best_chain(spans, one) for one in scores)
    return controls[forward] if ahead >= behind else reverse(controls[backward])


def split_strokes(
    library: Library, paths: list[tuple[np.ndarray, np.ndarray]], most_errors: Iterable[float]
) -> Iterator[list[np.ndarray]]:
    """For each error allowed, each stroke's splines [sub-strokes, 5, 2] in its likelier direction.

    A stroke is given as its points [n, 2] and the distances along it at which it meets junctions.
    """
    options = [_options(path, junctions) for path, junctions in paths]
    for most_error in most_errors:
        yield [_split(library, one, most_error) for one in options]
