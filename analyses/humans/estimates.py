"""The measures of one set of trials, each with its 95% interval."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata

from analyses.humans.likelihood import FOLDS, calibrate, other_participants
from analyses.humans.measures import Sample, answers_of
from analyses.humans.records import ANSWER_KEY, GUESSING, PEOPLE, Baseline, Model
from analyses.humans.resampling import spread
from analyses.humans.tally import Tally, item_noise
from cogmodels.stats import wilson_interval

_EDGE = 1 - 1e-9
_SLIGHT = 1e-9  # nats
_PROPORTIONS = ("accuracy", "items_solved")
_FISHER = (lambda r: np.arctanh(np.clip(r, -_EDGE, _EDGE)), np.tanh)
# To the scale on which a measure's error is about normal, and back.
_SCALES: dict[str, tuple[Callable, Callable]] = {
    **dict.fromkeys(("r_accuracy", "rho_accuracy", "r_rt", "kappa", "difference"), _FISHER),
    "ceiling": (
        lambda ceiling: -np.log1p(-(np.minimum(ceiling, _EDGE) ** 2)),
        lambda x: np.sqrt(-np.expm1(-np.maximum(x, 0))),
    ),
    "temperature": (np.log, np.exp),
    "lapse": (np.asarray, lambda lapse: np.clip(lapse, 0, 1)),
    "log_likelihood": (np.asarray, lambda nats: np.minimum(nats, 0)),
}
_PLAIN = (np.asarray, np.asarray)


@np.errstate(all="ignore")  # what is undefined becomes NaN
def estimate(
    tally: Tally, models: Sequence[Model], baselines: Sequence[Baseline], seed: int
) -> pd.DataFrame:
    """A row for each agent and measure, with `value`, `low` and `high`; NaN where undefined."""
    generator = np.random.default_rng(seed)
    measure = _measure(tally, models, baselines, generator)
    found = measure(tally.features.sum(0)[None], np.ones((1, len(tally.items))))

    scales = {(agent, name): _SCALES.get(name, _PLAIN) for agent, name in found}
    scales[PEOPLE, "kappa"] = _intraclass_scale(len(tally.outcome) / len(tally.items))

    def statistic(sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
        scaled = (scales[key][0](values) for key, values in measure(sums, weights).items())
        return np.stack(np.broadcast_arrays(*scaled), axis=1)

    groups = tally.groups[tally.item[tally.outcome]]
    errors = spread(statistic, tally.features, tally.participant, groups, tally.groups, generator)
    rows = []
    for ((agent, name), (value,)), variance, quantile in zip(
        found.items(), errors.variance, errors.quantile, strict=True
    ):
        if name in _PROPORTIONS:
            most = len(tally.outcome) if agent == PEOPLE else len(tally.items)
            ends = _proportion_interval(value, variance, quantile, most)
        else:
            there, back = scales[agent, name]
            ends = back(there(value) + quantile * np.sqrt(variance) * np.array([-1, 1]))
            if variance < 1e-20 and name != "log_likelihood":
                ends = np.nan, np.nan  # such as kappa without an error: resamples show nothing
        rows.append((agent, name, value, *(ends if np.isfinite(ends).all() else [np.nan] * 2)))
    table = pd.DataFrame(rows, columns=["agent", "measure", "value", "low", "high"])
    # A high temperature and a high lapse both turn a model into guessing: nothing tells which.
    useful = table.agent[(table.measure == "gain") & (table.low.fillna(table.value) > _SLIGHT)]
    free = table.measure.isin(["temperature", "lapse"]) & ~table.agent.isin(useful)
    table.loc[free, ["value", "low", "high"]] = np.nan
    return table


def _measure(
    tally: Tally,
    models: Sequence[Model],
    baselines: Sequence[Baseline],
    generator: np.random.Generator,
) -> Callable[[np.ndarray, np.ndarray], dict[tuple[str, str], np.ndarray]]:
    items, noise = tally.items, item_noise(tally)
    key = np.array([item.answer for item in items])
    folds = generator.permutation(tally.groups.max() + 1)[tally.groups] % FOLDS
    perfect = np.log(np.arange(max(item.size for item in items)) == key[:, None])
    knowing = calibrate(perfect, tally, folds).held_out
    references = {GUESSING: np.log(tally.chance), ANSWER_KEY: knowing}
    if tally.participant.max() > 0:
        references[PEOPLE] = other_participants(tally, np.exp(knowing))
    log_probs = {model.name: model.log_probs(items) for model in models}
    fits = {name: (answers_of(x, key), calibrate(x, tally, folds)) for name, x in log_probs.items()}
    predictions = {b.name: np.array([b.accuracy[item.name] for item in items]) for b in baselines}

    def measure(sums: np.ndarray, weights: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
        sample = Sample(tally, noise, sums, weights)
        agents = {PEOPLE: sample.people()}
        agents |= {name: sample.model(*fit) for name, fit in fits.items()}
        agents |= {name: sample.predictor(x, rankdata(x)) for name, x in predictions.items()}
        for name, logs in references.items():
            agents.setdefault(name, {})["log_likelihood"] = sample.over_choices(logs)
        return {(agent, name): x for agent, own in agents.items() for name, x in own.items()}

    return measure


def _intraclass_scale(raters: float) -> tuple[Callable, Callable]:
    """Fisher's, for the agreement among this many people an item. It is skewed like a variance."""
    return (
        lambda r: np.log(np.maximum(1 + (raters - 1) * r, 0.1) / (1 - np.minimum(r, _EDGE))),
        lambda z: np.expm1(z) / (np.exp(z) + raters - 1),
    )


def _proportion_interval(
    share: float, variance: float, quantile: float, most: int
) -> tuple[float, float]:
    """Wilson's, for as many independent trials as would vary this much, but at most `most`."""
    if np.isnan(variance):
        return np.nan, np.nan
    share = float(np.clip(share, 0, 1))
    n = np.clip(share * (1 - share) / variance, 1, most) if variance > 1e-20 else most
    return wilson_interval(share * n, n, level=2 * norm.cdf(min(quantile, 8)) - 1)
