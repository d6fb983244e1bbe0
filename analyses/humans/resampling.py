"""How much a statistic varies when participants and items are both samples.

Resampling both at once would count the trials' own noise three times, and that added noise would
drag every correlation down. So each is resampled alone, and the noise that they share is taken
out once (the two-way variance of Cameron, Gelbach and Miller):

    variance = items + max(0, participants - cells),  a cell being one participant on one group
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import t as student

FEWEST_PARTICIPANTS, FEWEST_GROUPS = 2, 5  # for an interval
RESAMPLES = 1000  # of each of the three kinds

_NUDGE = 0.5  # a participant's weight is 1 plus or minus this, so no item ever loses all its trials
_MOST_UNITS = 2000  # more are pooled at random, which changes a variance by about 3%
_BATCH = 2_000_000  # numbers in the largest array
_UNDEFINED = 0.05  # the share of resamples in which a statistic may have no value

# From sums of the trials' features [resamples or 1, features] and the weights of the items
# [resamples or 1, items], to the statistics [resamples, statistics].
Statistic = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Spread:
    variance: np.ndarray  # [statistics]; NaN where there is no estimate
    quantile: np.ndarray  # [statistics] of Student's t, for a 95% interval; NaN for too few data


def spread(
    statistic: Statistic,
    features: sparse.csr_array,  # [trials, features]
    participants: np.ndarray,  # int [trials]
    trial_groups: np.ndarray,  # int [trials]
    item_groups: np.ndarray,  # int [items]
    generator: np.random.Generator,
) -> Spread:
    sums, ones = features.sum(0)[None], np.ones((1, len(item_groups)))
    people, groups = participants.max() + 1, item_groups.max() + 1
    if people < FEWEST_PARTICIPANTS or groups < FEWEST_GROUPS:
        unknown = np.full(statistic(sums, ones).shape[1], np.nan)
        return Spread(unknown, unknown)
    sizes = [len(batch) for batch in _batches(max(features.shape[1], _MOST_UNITS))]

    def over_groups(count: int) -> np.ndarray:
        drawn = generator.multinomial(groups, np.full(groups, 1 / groups), count)
        return statistic(sums, drawn[:, item_groups].astype(float))

    def over(units: np.ndarray) -> np.ndarray:
        count = min(units.max() + 1, _MOST_UNITS)
        pooled = generator.permutation(units.max() + 1)[units] % count
        members = sparse.csr_array((np.ones(len(units)), (pooled, np.arange(len(units)))))
        totals = members @ features
        weights = (generator.choice([1 - _NUDGE, 1 + _NUDGE], (size, count)) for size in sizes)
        return _variance([statistic(each @ totals, ones) for each in weights], count) / _NUDGE**2

    items = _variance([over_groups(size) for size in sizes], groups)
    between, within = (
        over(participants),
        over(pd.factorize(participants * groups + trial_groups)[0]),
    )
    variance = items + np.maximum(between - within, 0)
    with np.errstate(all="ignore"):  # Satterthwaite's degrees of freedom
        freedom = variance**2 / (items**2 / (groups - 1) + between**2 / (people - 1))
    return Spread(variance, student.ppf(0.975, np.fmax(freedom, min(people, groups) - 1)))


def _batches(width: int) -> list[np.ndarray]:
    return np.array_split(np.arange(RESAMPLES), min(RESAMPLES, 1 + RESAMPLES * width // _BATCH))


def _variance(batches: list[np.ndarray], units: int) -> np.ndarray:
    values = np.concatenate(batches)
    values[~np.isfinite(values)] = np.nan
    with warnings.catch_warnings(action="ignore"):  # of columns without a value
        variance = np.nanvar(values, axis=0, ddof=1) * units / (units - 1)
    return np.where(np.isnan(values).mean(0) > _UNDEFINED, np.nan, variance)
