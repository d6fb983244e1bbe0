"""Trials reduced to what every measure needs: how often each option of each item was chosen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from analyses.humans.records import TIMEOUT, Item
from analyses.humans.resampling import FEWEST_GROUPS


@dataclass(frozen=True)
class Tally:
    """An outcome is one choice, or a timeout, on one item. Only those that occurred are listed."""

    items: list[Item]
    groups: np.ndarray  # int [items]: what is resampled, and held out, as one
    participant: np.ndarray  # int [trials]
    outcome: np.ndarray  # int [trials]
    item: np.ndarray  # int [outcomes], ascending
    choice: np.ndarray  # int [outcomes]
    right: np.ndarray  # bool [outcomes]
    # [trials, outcomes + 2 * items]: its outcome; its item, if it was timed; there, its log time
    features: sparse.csr_array

    @cached_property
    def chance(self) -> np.ndarray:  # [outcomes]
        return 1 / np.array([item.size for item in self.items])[self.item]

    @cached_property
    def counts(self) -> np.ndarray:  # [outcomes]
        return np.bincount(self.outcome)

    @property
    def chosen(self) -> np.ndarray:  # bool [outcomes]
        return self.choice != TIMEOUT

    def by_item(self, values: np.ndarray) -> np.ndarray:  # [..., outcomes] -> [..., items]
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.item, prepend=-1)), axis=-1)

    def split(self, sums: np.ndarray) -> list[np.ndarray]:
        """Sums of `features` as counts of outcomes, timed trials, and their summed log times."""
        return np.split(sums, [len(self.item), len(self.item) + len(self.items)], axis=-1)


def tally(table: pd.DataFrame, items: list[Item]) -> Tally:
    """Of some rows of `Trials.table`."""
    used, item = np.unique(table["item"], return_inverse=True)
    items = [items[position] for position in used]
    width = max(each.size for each in items) + 1
    codes, outcome = np.unique(item * width + table.choice.to_numpy() + 1, return_inverse=True)
    owner, choice = codes // width, codes % width - 1
    timed, trials = np.flatnonzero(table.rt.notna()), np.arange(len(table))
    rows = np.concatenate([trials, timed, timed])
    columns = np.concatenate(
        [outcome, len(codes) + item[timed], len(codes) + len(items) + item[timed]]
    )
    values = np.concatenate([np.ones(len(trials) + len(timed)), np.log(table.rt.to_numpy()[timed])])
    features = sparse.csr_array(
        (values, (rows, columns)), (len(table), len(codes) + 2 * len(items))
    )
    right = choice == np.array([each.answer for each in items])[owner]
    participant = pd.factorize(table.participant, sort=True)[0]
    return Tally(items, _groups(items), participant, outcome, owner, choice, right, features)


def _groups(items: list[Item]) -> np.ndarray:
    groups = np.unique([item.group or item.name for item in items], return_inverse=True)[1]
    return groups if groups.max() + 1 >= FEWEST_GROUPS else np.arange(len(items))


def item_noise(tally: Tally) -> tuple[np.ndarray, np.ndarray]:  # [items] each
    """The sampling variance of each item's accuracy, and the part that other items do not share.

    An able participant lifts every item that they see, which blurs no difference between items.
    An item that only one person saw gets the others' mean variance for one person.
    """
    size, item = len(tally.items), tally.item[tally.outcome]
    trials = tally.by_item(tally.counts)
    accuracy = tally.by_item(tally.counts * tally.right) / trials
    cell, cells = pd.factorize(tally.participant * size + item)
    people = np.bincount(cells % size)
    if (people < 2).mean() > 0.5:
        return np.full(size, np.nan), np.full(size, np.nan)
    errors = np.bincount(cell, (tally.right[tally.outcome] - accuracy[item]) / trials[item])
    errors *= np.sqrt(people / np.maximum(people - 1, 1))[cells % size]
    variance = np.bincount(cells % size, errors**2)
    covariances = (np.bincount(cells // size, errors) ** 2).sum() - variance.sum()
    variance[people < 2] = (variance * people)[people >= 2].mean()
    return variance, variance - covariances / max(size * (size - 1), 1)
