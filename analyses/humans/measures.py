"""Every figure of a comparison, as a function of reweighted trials and items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logsumexp
from scipy.stats import rankdata

from analyses.humans.likelihood import Calibration
from analyses.humans.tally import Tally
from cogmodels.trials import shared_credit

_CONSTANT = 1e-18  # a variance; below it, a correlation would be of rounding errors

Measures = dict[str, np.ndarray]  # by name: [resamples or 1]


@dataclass(frozen=True)
class Answers:
    """A model's, one for each item."""

    credit: np.ndarray  # 1 if right; tied options share it
    p_answer: np.ndarray
    rank: np.ndarray  # of the answer's log-odds, which differ where probabilities round to 1


def answers_of(log_probs: np.ndarray, answers: np.ndarray) -> Answers:  # [items, options], [items]
    right = np.arange(log_probs.shape[1]) == answers[:, None]
    with np.errstate(divide="ignore"):
        odds = log_probs[right] - logsumexp(np.where(right, -np.inf, log_probs), axis=1)
    return Answers(
        shared_credit(log_probs)[right], np.exp(log_probs[right]), rankdata(odds.round(9))
    )


class Sample:
    """People's side of the comparison. Arrays are [resamples or 1, items] or [resamples or 1]."""

    def __init__(
        self,
        tally: Tally,
        noise: tuple[np.ndarray, np.ndarray],
        sums: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        self.tally, self.weights, (self._variance, self._noise) = tally, weights, noise
        self._counts, timed, log_times = tally.split(sums)
        self.trials = tally.by_item(self._counts)
        self.accuracy = tally.by_item(self._counts * tally.right) / self.trials
        self.timed = timed > 0
        self.log_time = log_times / np.where(self.timed, timed, 1)

    @cached_property
    def rank(self) -> np.ndarray:
        return rankdata(self.accuracy, axis=1)

    @cached_property
    def overall(self) -> np.ndarray:
        return self.over_trials(self.accuracy)

    @cached_property
    def ceiling(self) -> np.ndarray:
        """The correlation of the measured item accuracies with the true ones."""
        count = self.weights.sum(1)
        observed = _mean(_centred(self.accuracy, self.weights) ** 2, self.weights)
        noise = np.maximum(_mean(self._noise, self.weights), 0) * (count - 1) / count
        return np.sqrt(np.maximum(1 - noise / np.where(observed > _CONSTANT, observed, np.nan), 0))

    @cached_property
    def _trial_weights(self) -> np.ndarray:
        return self.trials * self.weights

    @cached_property
    def _choice_shares(self) -> np.ndarray:  # [resamples or 1, outcomes]
        counts = self._counts * self.tally.chosen * self.weights[:, self.tally.item]
        return counts / counts.sum(1, keepdims=True)

    def over_trials(self, values: np.ndarray) -> np.ndarray:  # of [..., items]
        return _mean(values, self._trial_weights)

    def over_choices(self, values: np.ndarray) -> np.ndarray:  # of [outcomes]
        return self._choice_shares @ values

    def people(self) -> Measures:
        # Two different people disagree on an item with probability 2 p (1 - p), for its true p.
        apart = self.over_trials(self.accuracy * (1 - self.accuracy) + self._variance)
        kappa = 1 - apart / (self.overall * (1 - self.overall))
        return {"accuracy": self.overall, "ceiling": self.ceiling, "kappa": kappa}

    def predictor(self, predicted: np.ndarray, rank: np.ndarray) -> Measures:
        r = _correlation(predicted, self.accuracy, self.weights)
        return {
            "r_accuracy": r,
            "r_over_ceiling": r / np.where(self.ceiling > 0, self.ceiling, np.nan),
            "rho_accuracy": _correlation(rank, self.rank, self.weights),
            "r_rt": _correlation(predicted, self.log_time, self.weights * self.timed[:1]),
        }

    def model(self, answers: Answers, fit: Calibration) -> Measures:
        own, both = (
            self.over_trials(answers.credit),
            self.over_trials(answers.credit * self.accuracy),
        )
        apart, by_chance = (own + self.overall - 2 * each for each in (both, own * self.overall))
        variances = [
            _mean(_centred(each, self._trial_weights) ** 2, self._trial_weights)
            for each in (answers.credit, self.accuracy)
        ]
        steps = self.over_choices(fit.influence)
        return {
            "accuracy": own,
            "difference": own - self.overall,
            "items_solved": _mean(answers.credit, self.weights),
            **self.predictor(answers.p_answer, answers.rank),
            "kappa": 1 - apart / by_chance,
            # What kappa would be if credit and people's accuracy correlated perfectly.
            "kappa_reach": 2 * np.sqrt(variances[0] * variances[1]) / by_chance,
            "log_likelihood": self.over_choices(fit.held_out),
            "gain": self.over_choices(fit.held_out - np.log(self.tally.chance)),
            "temperature": fit.temperature * np.exp(steps[:, 0]),
            "lapse": fit.lapse + steps[:, 1],
        }


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.vecdot(values, weights) / weights.sum(1)


def _centred(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values - _mean(values, weights)[:, None]


def _correlation(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    x, y = _centred(x, weights), _centred(y, weights)
    xx, yy, xy = (_mean(product, weights) for product in (x * x, y * y, x * y))
    defined = (np.minimum(xx, yy) > _CONSTANT) & ((weights > 0).sum(1) > 2)
    return np.where(defined, xy / np.sqrt(xx * yy), np.nan)
