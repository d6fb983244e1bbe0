"""From a measure's variance over resamples to its 95% interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from analyses.humans.records import PEOPLE
from analyses.humans.tally import Tally
from cogmodels.stats import wilson_interval

_EDGE = 1 - 1e-9
_NONE = 1e-20  # a variance that is only rounding
_CORRELATIONS = ("r_accuracy", "rho_accuracy", "r_rt")

Key = tuple[str, str]  # an agent and a measure


@dataclass(frozen=True)
class Scale:
    """To where a measure's error is about normal, and back."""

    there: Callable = np.asarray
    back: Callable = np.asarray


_FISHER = Scale(lambda r: np.arctanh(np.clip(r, -_EDGE, _EDGE)), np.tanh)
_SCALES = {
    **dict.fromkeys((*_CORRELATIONS, "kappa"), _FISHER),
    "ceiling": Scale(
        lambda ceiling: -np.log1p(-(np.minimum(ceiling, _EDGE) ** 2)),
        lambda x: np.sqrt(-np.expm1(-np.maximum(x, 0))),
    ),
    "temperature": Scale(np.log, np.exp),
    "lapse": Scale(back=lambda lapse: np.clip(lapse, 0, 1)),
    "log_likelihood": Scale(back=lambda nats: np.minimum(nats, 0)),
}


def scale(key: Key, tally: Tally) -> Scale:
    if key != (PEOPLE, "kappa"):
        return _SCALES.get(key[1], Scale())
    others = len(tally.outcome) / len(tally.items) - 1  # Fisher's, for an intraclass correlation
    return Scale(
        lambda r: np.log(np.maximum(1 + others * r, 0.1) / (1 - np.minimum(r, _EDGE))),
        lambda z: np.expm1(z) / (np.exp(z) + others),
    )


def interval(
    key: Key, values: dict[Key, float], variance: float, quantile: float, tally: Tally
) -> tuple[float, float]:
    """`variance` is on the measure's `scale`. NaN if the data cannot give an interval."""
    if np.isnan(quantile) or np.isnan(value := values[key]):
        return np.nan, np.nan
    if key[1] in ("accuracy", "items_solved"):
        # Wilson's, for as many independent trials as would vary this much.
        most, share = len(tally.outcome if key[0] == PEOPLE else tally.items), min(value, 1)
        n = np.clip(share * (1 - share) / variance, 1, most) if variance > _NONE else most
        return wilson_interval(share * n, n, level=2 * norm.cdf(min(quantile, 8)) - 1)
    variance = _allowing_for_rare_errors(key, values, variance, len(tally.items))
    own = scale(key, tally)
    low, high = own.back(own.there(value) + quantile * np.sqrt(variance) * np.array([-1, 1]))
    return (low, high) if variance > _NONE and np.isfinite(high - low) else (np.nan, np.nan)


def difference_interval(
    model: Sequence[float], people: Sequence[float], variances: Sequence[float]
) -> tuple[float, float]:
    """Newcombe's, from each accuracy's value, low and high. It stays sound at 0 and 100%.

    The variances, of the two and of their difference, give their correlation.
    """
    (a, a_low, a_high), (b, b_low, b_high), (of_a, of_b, of_both) = model, people, variances
    r = 0.0
    if min(of_a, of_b) > _NONE:
        r = np.clip((of_a + of_b - of_both) / (2 * np.sqrt(of_a * of_b)), -1, 1)
    x, y = np.array([[a - a_low, a_high - a], [b_high - b, b - b_low]])
    low, high = a - b + np.sqrt(np.maximum(x * x + y * y - 2 * r * x * y, 0)) * [-1, 1]
    return (np.maximum(low, -1), np.minimum(high, 1)) if high > low else (np.nan, np.nan)


def _allowing_for_rare_errors(
    key: Key, values: dict[Key, float], variance: float, items: int
) -> float:
    """Resamples cannot show how else a model's one or two errors might have fallen."""
    (agent, name), fisher = key, 1 / (items - 3)  # the variance of z among independent items
    if name in _CORRELATIONS:
        return np.fmax(variance, fisher)  # NaN if many resamples hold no error at all
    if name == "r_over_ceiling":
        unexplained = max(1 - values[key] ** 2, 0)
        return max(variance, fisher * (unexplained / values[PEOPLE, "ceiling"]) ** 2)
    if name == "kappa" and (reach := values.get((agent, "kappa_reach"), 0)) > 0:
        return max(variance, fisher * (reach - values[key] ** 2 / reach) ** 2)
    return variance
