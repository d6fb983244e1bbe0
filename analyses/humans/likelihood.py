"""The likelihood of people's choices.

P(choice) = (1 - lapse) * softmax(log-probabilities / temperature) + lapse / options
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize, minimize_scalar
from threadpoolctl import threadpool_limits

from analyses.humans.tally import Tally

FOLDS = 10
_REACH = 9.0  # how far the log temperature may move from the log of a typical gap between options
_LAPSES = (0.01, 0.1, 0.4, 0.8)  # from which the search may start
_FLAT = 1e-5  # curvature, in nats a trial, below which the choices do not determine a parameter


@dataclass(frozen=True)
class Calibration:
    held_out: np.ndarray  # [outcomes] log-likelihood, by a fit that saw none of the item's group
    temperature: float  # of the fit to all trials; NaN if the choices do not determine it
    lapse: float
    influence: np.ndarray  # [outcomes, 2]: its mean is the change in log temperature and lapse


@dataclass(frozen=True)
class _Choices:
    gaps: np.ndarray  # [items, options] log-probability less the best; 0 where impossible
    possible: np.ndarray  # bool [items, options]
    tally: Tally

    def score(self, log_temperature: float, lapse: float) -> tuple[np.ndarray, np.ndarray]:
        """Each outcome's log-likelihood [outcomes], and its gradient [outcomes, 2]."""
        logits = self.gaps * np.exp(-log_temperature)
        softmax = np.exp(logits) * self.possible
        softmax /= softmax.sum(1, keepdims=True)
        at = self.tally.item, self.tally.choice
        own, pull = softmax[at], (softmax * logits).sum(1)[at[0]] - logits[at]
        likelihood = (1 - lapse) * own + lapse * self.tally.chance
        slopes = np.stack([(1 - lapse) * own * pull, self.tally.chance - own], axis=1)
        return np.log(likelihood), slopes / likelihood[:, None]


@threadpool_limits.wrap(1)  # on a busy machine, threads make these tiny fits many times slower
def calibrate(log_probs: np.ndarray, tally: Tally, folds: np.ndarray) -> Calibration:
    """`log_probs` is [items, options], and `folds` is int [items]."""
    possible = np.isfinite(log_probs)
    gaps = np.where(possible, log_probs - log_probs.max(1, keepdims=True), 0)
    unit = -np.median(gaps[gaps < 0]) if gaps.any() else 1.0
    choices = _Choices(gaps / unit, possible, tally)
    counts, fold = tally.counts * tally.chosen, folds[tally.item]
    starts = [(t, lapse) for t in np.linspace(-_REACH, _REACH, 19) for lapse in _LAPSES]
    by_fold = np.array([np.bincount(fold, counts * choices.score(*each)[0]) for each in starts])

    held_out = np.full(len(counts), np.nan)
    for left in range(folds.max() + 1):
        if (others := counts * (fold != left)).any():
            start = starts[np.delete(by_fold, left, axis=1).sum(1).argmax()]
            held_out[fold == left] = choices.score(*_fit(choices, others, start))[0][fold == left]
    best = _fit(choices, counts, starts[by_fold.sum(1).argmax()])
    influence = _influence(choices, counts / counts.sum(), best)
    log_temperature, lapse = np.where(np.isnan(influence[0]), np.nan, best)
    return Calibration(held_out, unit * np.exp(log_temperature), lapse, influence)


def _fit(choices: _Choices, counts: np.ndarray, start: tuple[float, float]) -> np.ndarray:  # [2]
    shares = counts / counts.sum()

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs, slopes = choices.score(point[0], lapse := np.exp(point[1]))
        return -shares @ logs, -shares @ slopes * [1, lapse]

    # A lapse that is rarer than one in all these trials would make an unseen choice impossible.
    bounds = (-_REACH, _REACH), (-np.log1p(counts.sum()), 0)
    first = start[0], max(np.log(start[1]), bounds[1][0])
    found = minimize(loss, first, jac=True, bounds=bounds, options={"ftol": 1e-12, "gtol": 1e-7})
    return np.array([found.x[0], np.exp(found.x[1])])


def _influence(choices: _Choices, shares: np.ndarray, best: np.ndarray) -> np.ndarray:
    """One Newton step stands in for a new fit to each resample. NaN for a free parameter."""
    slopes, steps = choices.score(*best)[1], np.diag([1e-5, 1e-5 * best[1]])
    curvature = np.array([shares @ (choices.score(*best - s)[1] - slopes) / s.sum() for s in steps])
    slopes -= shares @ slopes  # not 0 at a bound
    if np.linalg.eigvalsh(curvature)[0] > _FLAT:
        return slopes @ np.linalg.inv(curvature)
    influence = np.full_like(slopes, np.nan)
    if curvature[1, 1] > 100 * _FLAT:
        influence[:, 1] = slopes[:, 1] / curvature[1, 1]
    return influence


def other_participants(tally: Tally, prior: np.ndarray) -> np.ndarray:  # [outcomes] both
    """The log-likelihood of a choice by everyone else's on that item, shrunk towards `prior`."""
    outcome, people = tally.outcome, tally.participant
    item, chosen, counts = tally.item[outcome], tally.chosen[outcome], tally.counts

    def own(keys: np.ndarray) -> np.ndarray:
        cell = pd.factorize(people * (keys.max() + 1) + keys)[0]
        return np.bincount(cell, chosen)[cell]

    same, total = (
        counts[outcome] - own(outcome),
        tally.by_item(counts * tally.chosen)[item] - own(item),
    )
    expected = prior[outcome]

    def logs(log_weight: float) -> np.ndarray:
        weight = np.exp(log_weight)
        return np.log((same + weight * expected) / (total + weight)) * chosen

    best = minimize_scalar(lambda x: -logs(x).sum(), bounds=(-2, 10), options={"xatol": 0.01})
    return np.bincount(outcome, logs(best.x)) / counts
