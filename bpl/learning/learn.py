"""Learn a whole library from drawings with pen traces."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import map_coordinates
from tqdm import tqdm

from bpl.learning.primitives import FOLDS, learn_primitives
from bpl.learning.relations import learn_relations
from bpl.learning.segmentation import PenStroke, segment
from bpl.learning.variation import learn_variation
from bpl.library import TABULATED, Library
from cogmodels.errors import UserError
from cogmodels.jobs import Workers, one_thread
from cogmodels.storage import Arrays, fingerprint
from omniglot import Drawing

FEWEST_STROKES = 100
PLAUSIBLE_MS = (50, 50_000)
COUNT_SMOOTHING = 0.1


def _check_traces(drawings: Sequence[Drawing]) -> None:
    """Traces in other units or axes would give a library too, but a wrong one."""
    on_ink, durations = [], []
    for one in drawings:
        if not one.strokes:
            raise UserError(f"drawing {one.name} has no pen trace: load drawings with strokes=True")
        x, y, _ = np.concatenate(one.strokes).T
        on_ink.append(map_coordinates(one.image, [-y, x], order=0).mean())
        durations.append(max(np.ptp(stroke[:, 2]) for stroke in one.strokes))
    if drawings and np.median(on_ink) < 0.5:
        raise UserError(
            "the pen traces do not lie on their images' ink: x must be the image's column, "
            "and y minus its row"
        )
    if drawings and not PLAUSIBLE_MS[0] < np.median(durations) < PLAUSIBLE_MS[1]:
        raise UserError(
            f"a drawing's longest stroke typically lasts {np.median(durations):g} ms, which no "
            "hand does: give t in milliseconds"
        )


def _learn_counts(drawings: list[list[PenStroke]]) -> Arrays:
    strokes = np.full(TABULATED, COUNT_SMOOTHING)
    sub_strokes = np.full((TABULATED, TABULATED), COUNT_SMOOTHING)
    for drawing in drawings:
        if len(drawing) <= TABULATED:
            strokes[len(drawing) - 1] += 1
        for stroke in drawing:
            if len(stroke.controls) <= TABULATED:
                sub_strokes[min(len(drawing), TABULATED) - 1, len(stroke.controls) - 1] += 1
    return {
        "stroke_count_probs": strokes / strokes.sum(),
        "sub_stroke_count_probs": sub_strokes / sub_strokes.sum(1, keepdims=True),
    }


def learn_library(
    drawings: Sequence[Drawing],
    *,
    seed: int = 0,
    workers: Workers = None,
    cache: Path | None = None,
    progress: bool = False,
) -> Library:
    """Learn every part of the prior from `omniglot.load_drawings(..., strokes=True)`."""
    _check_traces(drawings)
    seed %= 2**32  # the range that scikit-learn takes
    shown = tqdm(drawings, "Cutting strokes", disable=not progress, leave=False, delay=2)
    segmented = [segment(one.strokes) for one in shown]
    characters = defaultdict(list)
    for one, strokes in zip(drawings, segmented, strict=True):
        characters[one.alphabet, one.character].append((one.image, strokes))

    numbered = [
        (stroke, number)
        for number, examples in enumerate(characters.values())
        for _, strokes in examples
        for stroke in strokes
        if not stroke.is_dot
    ]
    shaped, numbers = [pair[0] for pair in numbered], np.array([pair[1] for pair in numbered])
    if (
        len(set(numbers)) < FOLDS
        or min(len(shaped), 2 * (numbers % FOLDS > 0).sum()) < FEWEST_STROKES
    ):
        raise UserError(
            f"{len(characters)} characters with {len(shaped)} strokes are too few to learn from: "
            f"give at least {FOLDS} characters, with {FEWEST_STROKES} strokes spread among them"
        )

    with one_thread():
        arrays = learn_variation(list(characters.values()))
        arrays |= _learn_counts(segmented) | learn_relations(segmented, seed)
    primitives, scores = learn_primitives(
        shaped, numbers, seed, workers=workers, cache=cache, progress=progress
    )
    alphabets = sorted({one.alphabet for one in drawings})
    origin = {
        "source": f"learned from {len(drawings):,} drawings of {len(alphabets)} alphabets",
        "alphabets": alphabets,
        "sub_strokes": sum(len(stroke.controls) for stroke in shaped),
        "held_out_log_likelihood": {str(size): round(scores[size], 3) for size in sorted(scores)},
        "data_fingerprint": fingerprint([(one.image, one.strokes) for one in drawings]),
        "seed": seed,
    }
    # Rounded as it would be on disk, so that a saved library gives the same results.
    tensors = {n: torch.tensor(a).float().double() for n, a in (arrays | primitives).items()}
    return Library(**tensors, origin=origin)
