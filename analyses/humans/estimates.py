"""The measures of one set of trials, each with its 95% interval."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from analyses.humans.likelihood import FOLDS, calibrate, other_participants
from analyses.humans.measures import Sample, answers_of
from analyses.humans.records import ANSWER_KEY, GUESSING, PEOPLE, Baseline, Model
from analyses.humans.resampling import spread
from analyses.humans.tally import Tally, item_noise
from analyses.humans.uncertainty import Key, difference_interval, interval, scale

_SLIGHT = 1e-9  # nats


@np.errstate(all="ignore")  # what is undefined becomes NaN
def estimate(
    tally: Tally, models: Sequence[Model], baselines: Sequence[Baseline], seed: int
) -> pd.DataFrame:
    """A row for each agent and measure, with `value`, `low` and `high`; NaN where undefined."""
    generator = np.random.default_rng(seed)
    measure = _measure(tally, models, baselines, generator)
    found = measure(tally.features.sum(0)[None], np.ones((1, len(tally.items))))
    values = {key: value for key, (value,) in found.items()}

    def statistic(sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
        scaled = (scale(key, tally).there(each) for key, each in measure(sums, weights).items())
        return np.stack(np.broadcast_arrays(*scaled), axis=1)

    groups = tally.groups[tally.item[tally.outcome]]
    errors = spread(statistic, tally.features, tally.participant, groups, tally.groups, generator)
    variances = dict(zip(values, errors.variance, strict=True))
    figures = {
        key: (values[key], *interval(key, values, variances[key], quantile, tally))
        for key, quantile in zip(values, errors.quantile, strict=True)
    }
    for model in models:
        keys = (model.name, "accuracy"), (PEOPLE, "accuracy"), (model.name, "difference")
        ends = difference_interval(figures[keys[0]], figures[keys[1]], [variances[k] for k in keys])
        figures[keys[2]] = values[keys[2]], *ends
    rows = [(*key, *each) for key, each in figures.items() if key[1] != "kappa_reach"]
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
) -> Callable[[np.ndarray, np.ndarray], dict[Key, np.ndarray]]:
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

    def measure(sums: np.ndarray, weights: np.ndarray) -> dict[Key, np.ndarray]:
        sample = Sample(tally, noise, sums, weights)
        agents = {PEOPLE: sample.people()}
        agents |= {name: sample.model(*fit) for name, fit in fits.items()}
        agents |= {name: sample.predictor(x, rankdata(x)) for name, x in predictions.items()}
        for name, logs in references.items():
            agents.setdefault(name, {})["log_likelihood"] = sample.over_choices(logs)
        return {(agent, name): x for agent, own in agents.items() for name, x in own.items()}

    return measure
