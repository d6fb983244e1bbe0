"""Telling whether a model has learned from the images of a trial."""

from collections.abc import Iterable, Sequence

import numpy as np

from cogmodels.storage import fingerprint
from omniglot.runs import Run


def image_hashes(images: Iterable[np.ndarray]) -> np.ndarray:  # bool [105, 105] each -> uint64
    """What a model keeps of its training images, to know them again."""
    return np.array([int(fingerprint(np.packbits(each))[:16], 16) for each in images], np.uint64)


def seen_trials(hashes: np.ndarray, runs: Sequence[Run]) -> int:
    """How many trials have one of the hashed images as their test or their right class."""
    known, count = set(hashes.tolist()), 0
    for run in runs:
        tests, classes = image_hashes(run.test_images), image_hashes(run.class_images)[run.answers]
        count += sum(not known.isdisjoint(pair) for pair in np.stack([tests, classes], 1).tolist())
    return count
