"""Learn how drawings of one character differ: the affine warp, and motor noise.

Two drawings of a character are taken as two tokens of one type wherever their strokes correspond,
so the difference between them has twice the variance of the noise.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bpl import splines
from bpl.learning.segmentation import PenStroke
from bpl.learning.warp import learn_warp
from cogmodels.errors import UserError
from cogmodels.storage import Arrays

SAME_SHAPE = 25.0  # most RMS difference of corresponding shapes, whose size is 105
TOUCHING = 3.0  # pixels from an earlier stroke, at most, for a start to be along it
SPOTS = 100  # resolution of a spot along a sub-stroke
SAME_PATH = 12.0  # most mean distance, in pixels, between corresponding strokes
PATH_POINTS = 6
FEWEST_PAIRS = 10


@dataclass(frozen=True, eq=False)
class _Token:
    """A stroke with its drawing's affine warp undone."""

    shapes: np.ndarray  # [sub-strokes, 5, 2]
    scales: np.ndarray  # [sub-strokes]
    path: np.ndarray  # [PATH_POINTS, 2] from the drawing's centre
    along: int | None  # the sub-stroke of the drawing on which it begins
    spot: float


def _centre_and_extent(image: np.ndarray) -> np.ndarray:  # [2, 2]
    rows, columns = np.nonzero(image)
    ink = np.column_stack([columns, -rows])
    return np.stack([ink.mean(0), np.ptp(ink, axis=0) + 1])


def _attachment(earlier: list[PenStroke], start: np.ndarray) -> tuple[int | None, float]:
    if not earlier:
        return None, np.nan
    points = splines.evaluate(np.concatenate([one.controls for one in earlier]), SPOTS)
    distances = np.linalg.norm(points - start, axis=-1)
    part, at = np.unravel_index(distances.argmin(), distances.shape)
    # At either end the spot is at its limit, and says nothing about the noise.
    if distances.min() > TOUCHING or not 0.1 * SPOTS < at < 0.9 * SPOTS:
        return None, np.nan
    return int(part), float(np.linspace(splines.FIRST_SPOT, splines.LAST_SPOT, SPOTS)[at])


def _tokens(strokes: list[PenStroke], centre: np.ndarray, stretch: np.ndarray) -> list[_Token]:
    return [
        _Token(
            *splines.normalise(one.controls / stretch),
            (splines.resample(one.path, PATH_POINTS) - centre) / stretch,
            *_attachment(strokes[:n], one.path[0]),
        )
        for n, one in enumerate(strokes)
    ]


def _correspond(a: _Token, b: _Token) -> bool:
    if len(a.scales) != len(b.scales):
        return False
    return bool(((a.shapes - b.shapes) ** 2).mean((1, 2)).max() < SAME_SHAPE**2)


def _require(pairs: int, what: str) -> None:
    if pairs < FEWEST_PAIRS:
        raise UserError(
            f"only {pairs} pairs of drawings show how {what} vary, and {FEWEST_PAIRS} are needed: "
            "give more characters, each drawn by several people, and some with strokes that "
            "begin along others"
        )


def _noise(differences: list[np.ndarray], what: str) -> np.ndarray:
    """From the mean absolute difference: some pairs that seem to correspond do not."""
    _require(len(differences), what)
    return np.abs(np.concatenate(differences, axis=None)).mean() * np.sqrt(np.pi) / 2


def learn_variation(characters: list[list[tuple[np.ndarray, list[PenStroke]]]]) -> Arrays:
    """The library's token noise and affine prior, from each character's images and strokes."""
    shifts, stretches, shapes, scales, spots, paths = [], [], [], [], [], []
    for drawings in (drawings for drawings in characters if len(drawings) > 1):
        centres, extents = np.stack([_centre_and_extent(image) for image, _ in drawings], axis=1)
        stretch = extents / extents.mean(0)
        # Deviations from a sample's own mean are too small by this factor.
        correction = np.sqrt(len(drawings) / (len(drawings) - 1))
        shifts.append((centres - centres.mean(0)) * correction)
        stretches.append((stretch - 1) * correction)

        tokens = map(_tokens, [strokes for _, strokes in drawings], centres, stretch)
        for first, second in combinations(tokens, 2):
            if len(first) != len(second):
                continue
            here, there = (np.stack([one.path for one in token]) for token in (first, second))
            if np.linalg.norm(here - there, axis=-1).mean(1).max() < SAME_PATH:
                paths.append((here.reshape(-1, 2), there.reshape(-1, 2)))
            same_so_far = True
            for a, b in zip(first, second, strict=True):
                if same_so_far and a.along is not None and a.along == b.along:
                    spots.append(np.array(a.spot - b.spot))
                if _correspond(a, b):
                    shapes.append(a.shapes - b.shapes)
                    scales.append(a.scales - b.scales)
                else:
                    same_so_far = False
    noise = {
        "shape_noise": _noise(shapes, "strokes"),
        "scale_noise": _noise(scales, "strokes"),
        "spot_noise": _noise(spots, "points of attachment"),
    }
    _require(len(paths), "whole characters")
    noise |= learn_warp(paths)
    shift, stretch = np.concatenate(shifts), np.concatenate(stretches)
    return noise | {
        "stretch_covariance": stretch.T @ stretch / len(stretch),
        "shift_sds": np.sqrt((shift**2).mean(0)),
    }
