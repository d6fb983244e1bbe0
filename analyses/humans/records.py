"""What a comparison is given: items, and models' answers to them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from cogmodels.errors import UserError

PEOPLE, GUESSING, ANSWER_KEY = "people", "guessing", "answer key"  # agents of every comparison
TIMEOUT = -1  # as a choice


@dataclass(frozen=True)
class Item:
    name: str
    options: int | tuple[str, ...]  # how many, or their names
    answer: int | None = None  # from 0; if unknown, the responses must give it
    group: str | None = None  # alike items, such as a template's, are resampled together
    files: tuple[str, ...] = ()  # of numbered options, such as e.png; a choice may name one

    @property
    def size(self) -> int:
        return self.options if isinstance(self.options, int) else len(self.options)

    def label(self, option: int) -> int | str:
        """As tables name the option."""
        return option if isinstance(self.options, int) else self.options[option]


@dataclass(frozen=True)
class Model:
    name: str
    scores: Mapping[str, ArrayLike]  # by item: [options] log-probabilities, up to a constant
    fitted_on: Collection[str] = ()  # items on which its figures are no test, and are marked so

    def log_probs(self, items: Sequence[Item]) -> np.ndarray:  # [items, most options]
        """Options that an item does not have get minus infinity."""
        padded = np.full((len(items), max(item.size for item in items)), -np.inf)
        for row, item in zip(padded, items, strict=True):
            if item.name not in self.scores:
                raise UserError(f"The model {self.name} lacks item {item.name}. Add it.")
            scores = np.asarray(self.scores[item.name], float)
            if scores.shape != (item.size,) or not np.isfinite(scores.max()):
                raise UserError(
                    f"The model {self.name} needs {item.size} scores for item {item.name}, none "
                    "of them NaN and the best one finite."
                )
            row[: item.size] = scores
        return log_softmax(padded, axis=1)


@dataclass(frozen=True)
class Baseline:
    """Predicts how many people get each item right, but makes no choices."""

    name: str
    accuracy: Mapping[str, float]  # by item; it is left out of subsets that it does not cover
