"""Cluster sub-strokes into primitives, and count how they follow each other."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from bpl import splines
from bpl.learning.segmentation import PenStroke
from cogmodels.jobs import cached_map
from cogmodels.runtime import versions
from cogmodels.storage import Arrays, fingerprint, source_fingerprint

SIZES = (2, 5, 10, 25, 50, 100, 200, 300, 400, 600, 800, 1250)  # mixture sizes to try
FEWEST_PER_CLUSTER = 20  # on average: no larger mixture is tried
RAREST = 5  # a primitive seen less often is dropped
LARGE = 40_000  # sub-strokes; above this a fit takes gigabytes, so memory comes before speed
FOLDS = 5  # one character in this many is held out to choose the size
SMOOTHING = 0.1  # added to every count of a first primitive or a transition
LEAST_VARIANCE = 0.25  # of a feature
SIZE_UNIT = 20.0  # puts the logarithm of a scale on about the same footing as a control point


def _fit_mixture(job: tuple[np.ndarray, np.ndarray, int, int]) -> Arrays:
    train, test, size, seed = job
    mixture = GaussianMixture(
        size, covariance_type="diag", reg_covar=LEAST_VARIANCE, tol=5e-3, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(train)
    kept = np.bincount(mixture.predict(test), minlength=size) >= RAREST
    return {"score": np.array(mixture.score(test)), "labels": _relabel(mixture, test, kept)}


def _relabel(mixture: GaussianMixture, features: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Each sub-stroke's likeliest cluster, numbered among those `kept`."""
    mixture.weights_ = np.where(kept, mixture.weights_, 0) if kept.any() else mixture.weights_
    with np.errstate(divide="ignore"):
        return np.unique(mixture.predict(features), return_inverse=True)[1]


def _cluster(
    features: np.ndarray, held_out: np.ndarray, seed: int, **options: Any
) -> tuple[np.ndarray, dict[int, float]]:
    """Each sub-stroke's primitive, and the held-out log-likelihood of every size tried."""
    code = source_fingerprint(Path(__file__).parent), versions()
    if len(features) > LARGE:
        features, options = features.astype(np.float32), options | {"workers": 1}

    def fit(train: np.ndarray, test: np.ndarray, sizes: list[int], what: str) -> list[Arrays]:
        jobs = [(train, test, size, seed) for size in sizes]
        keys = [fingerprint(code, job) for job in jobs]
        return cached_map(_fit_mixture, jobs, keys=keys, description=what, **options)

    train = features[~held_out]
    sizes = [size for size in SIZES[::-1] if size * FEWEST_PER_CLUSTER <= len(train)]
    fits = fit(train, features[held_out], sizes, "Choosing the number of primitives")
    scores = {size: float(one["score"]) for size, one in zip(sizes, fits, strict=True)}
    best = max(scores, key=scores.__getitem__)
    return fit(features, features, [best], "Clustering")[0]["labels"], scores


def learn_primitives(
    strokes: list[PenStroke], characters: np.ndarray, seed: int, **options: Any
) -> tuple[Arrays, dict[int, float]]:
    """The library's primitives and chain, and the held-out log-likelihood by mixture size.

    `characters` [strokes] numbers the character of each stroke; `options` go to `cached_map`.
    """
    counts = np.array([len(stroke.controls) for stroke in strokes])
    shapes, scales = splines.normalise(np.concatenate([stroke.controls for stroke in strokes]))
    features = np.column_stack([shapes.reshape(len(shapes), -1), SIZE_UNIT * np.log(scales)])
    held_out = np.repeat(characters, counts) % FOLDS == 0
    labels, scores = _cluster(features, held_out, seed, **options)

    size = labels.max() + 1
    members = [labels == primitive for primitive in range(size)]
    means = np.array([scales[m].mean() for m in members])
    variances = (
        np.array([scales[m].var() for m in members]) + LEAST_VARIANCE * (means / SIZE_UNIT) ** 2
    )

    opens = np.zeros(len(labels), bool)
    opens[counts.cumsum() - counts] = True
    firsts = np.bincount(labels[opens], minlength=size) + SMOOTHING
    transitions = np.full((size, size), SMOOTHING)
    np.add.at(transitions, (np.roll(labels, 1)[~opens], labels[~opens]), 1)
    return {
        "first_log_probs": np.log(firsts / firsts.sum()),
        "next_log_probs": np.log(transitions / transitions.sum(1, keepdims=True)),
        "primitive_probs": np.bincount(labels) / len(labels),
        "shape_means": np.stack([shapes[m].mean(0) for m in members]),
        "shape_sds": np.sqrt(np.stack([shapes[m].var(0) for m in members]) + LEAST_VARIANCE),
        "scale_concentrations": means**2 / variances,
        "scale_rates": means / variances,
    }, scores
