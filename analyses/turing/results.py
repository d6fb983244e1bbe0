"""The judge's accuracy, and how recognisable and how varied new exemplars are."""

import numpy as np
import pandas as pd

from analyses.hausdorff import hausdorff_distances
from analyses.intervals import clustered_mean
from analyses.turing.experiment import Standardised
from analyses.turing.tasks import ORIGINAL


def judge_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Percent right for each task and model, and its difference from the original model's."""
    rows = []
    for (task, model), own in trials.groupby(["task", "model"], sort=False):
        original = trials[(trials["task"] == task) & (trials["model"] == ORIGINAL)]["correct"]
        right = 100 * own["correct"].to_numpy()
        other = 100 * original.to_numpy() if len(original) and model != ORIGINAL else np.nan
        rows.append(
            {"task": task, "model": model, "n": len(own), "groups": own["group"].nunique()}
            | clustered_mean(right, own["group"], "percent")
            | clustered_mean(right - other, own["group"], "difference")
        )
    return pd.DataFrame(rows)


def exemplar_table(targets: Standardised, drawn: dict[str, Standardised]) -> pd.DataFrame:
    """By Modified Hausdorff distance between standard drawings, which owes nothing to BPL.

    `recognised` is the percent that are nearest to their own target, `departure` the distance to
    that target, and `variety` the distance to the next drawing of the same character.
    """
    rows = []
    for agent, own in drawn.items():
        groups = np.indices(own.images.shape[:2])[0].ravel()
        distances = hausdorff_distances(targets.images[:, 0], np.concatenate(own.images))
        apart = [np.roll(hausdorff_distances(one, one), 1, 0).diagonal() for one in own.images]
        rows.append(
            {"agent": agent, "n": len(groups), "classes": len(targets.images)}
            | clustered_mean(100 * (distances.argmin(1) == groups), groups, "recognised")
            | clustered_mean(distances[np.arange(len(groups)), groups], groups, "departure")
            | clustered_mean(np.concatenate(apart), groups, "variety")
        )
    return pd.DataFrame(rows)
