"""Simulated participants who follow a model, for checking the comparison and planning a study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from analyses.humans.records import Item, Model


def simulate(
    model: Model,
    items: Sequence[Item],
    lapses: ArrayLike,  # [participants]: how often each guesses
    *,
    temperature: float = 1.0,
    trials: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Responses to all items, or to `trials` drawn for each participant, with a column `rt`.

    The median time is a second on an item that the model is sure of, and rises with its doubt.
    """
    generator, lapses = np.random.default_rng(seed), np.asarray(lapses, float)
    count = trials or len(items)
    at = np.concatenate([generator.choice(len(items), count, replace=False) for _ in lapses])
    who = np.repeat(np.arange(len(lapses)), count)
    beliefs = softmax(model.log_probs(items) / temperature, axis=1)
    sizes = np.array([item.size for item in items])[at]
    believed = (beliefs.cumsum(1)[at] < generator.random((len(at), 1))).sum(1).clip(max=sizes - 1)
    choices = np.where(generator.random(len(at)) < lapses[who], generator.integers(sizes), believed)
    slowness = generator.normal(0, 0.3, len(lapses))[who] + generator.normal(0, 0.4, len(at))
    labels = np.full(beliefs.shape, None)
    for row, item in zip(labels, items, strict=True):
        row[: item.size] = [item.label(option) for option in range(item.size)]
    return pd.DataFrame(
        {
            "participant": np.array([f"simulated-{n}" for n in range(len(lapses))], object)[who],
            "item": np.array([item.name for item in items], object)[at],
            "choice": labels[at, choices],
            "rt": np.rint(1000 * np.exp(1 - beliefs.max(1)[at] + slowness)).astype(int),
        }
    )
