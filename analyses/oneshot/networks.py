"""The one-shot networks' scores for runs. Importing this loads torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cogmodels.storage import fingerprint
from copinet.networks.models import load_model, weights_of
from copinet.networks.settings import ONE_SHOT
from copinet.oneshot import classify, seen_trials
from omniglot import Run


@dataclass(frozen=True)
class NetworkScores:
    network: str  # convnet, siamese or contrast, also for a user's own file
    scores: list[np.ndarray]  # [tests, classes] for each run: log-probabilities up to a constant
    warning: str  # for the user, if the network was trained on some of the images
    provenance: dict[str, Any]  # for summary.json


def score_runs(runs: Sequence[Run], model: str | Path) -> NetworkScores:
    """Let a shipped network, or the one in a file, answer the runs."""
    loaded = load_model(model, kind=ONE_SHOT)
    seen, trials = seen_trials(loaded, runs), sum(len(run.answers) for run in runs)
    warning = (
        f"warning: {model} was trained on images of {seen:,} of these {trials:,} trials, so its "
        "error here is too low for one-shot learning. Use alphabets that it has not seen."
    )
    return NetworkScores(
        type(loaded.network).__name__.lower(),
        [classify(loaded.network, run.class_images, run.test_images) for run in runs],
        warning if seen else "",
        {
            "weights_fingerprint": fingerprint(weights_of(loaded.network)),
            "training": loaded.training,
            "trials_seen_in_training": seen,
        },
    )
