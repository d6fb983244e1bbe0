"""From a model's scores to the trial table, and from that table to error rates."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from analyses.oneshot.data import Benchmark
from analyses.oneshot.models import TITLES, Outcome
from analyses.published import ONE_SHOT_ERRORS, ONE_SHOT_TRIALS
from cogmodels.runtime import derive_seed
from cogmodels.stats import cluster_bootstrap_interval, wilson_interval
from cogmodels.trials import trial_table

MIN_BOOTSTRAP_RUNS = 10  # resampling fewer gives an interval that is far too narrow


@dataclass(frozen=True)
class ErrorRate:
    errors: int
    n: int
    percent: float
    interval: tuple[float, float]  # 95% Wilson, in percent


@dataclass(frozen=True)
class Result:
    model: str
    data: str
    comparable: bool  # with the published errors
    overall: ErrorRate
    interval_over_runs: tuple[float, float] | None  # 95% bootstrap, in percent
    chance_percent: float
    by_run: dict[str, ErrorRate]


def tabulate(benchmark: Benchmark, outcome: Outcome) -> pd.DataFrame:
    """The trial table, with each trial's run and its number of classes."""
    tables = [
        trial_table(
            response.scores,
            run.answers,
            agent=outcome.agent,
            condition=benchmark.condition,
            items=run.test_names,
            options=run.class_names,
            probabilistic=outcome.probabilistic,
        ).assign(run=run.name, ways=len(run.class_names))
        for run, response in zip(benchmark.runs, outcome.responses, strict=True)
    ]
    return pd.concat(tables, ignore_index=True)


def summarise(benchmark: Benchmark, trials: pd.DataFrame, *, seed: int) -> Result:
    by_run = {str(name): _error_rate(rows) for name, rows in trials.groupby("run", sort=False)}
    over_runs = None
    if len(by_run) >= MIN_BOOTSTRAP_RUNS:
        over_runs = cluster_bootstrap_interval(
            100 * (1 - trials["correct"]), trials["run"], seed=derive_seed("bootstrap", seed)
        )
    return Result(
        model=TITLES[trials["agent"].iloc[0]],
        data=benchmark.description,
        comparable=benchmark.comparable,
        overall=_error_rate(trials),
        interval_over_runs=over_runs,
        chance_percent=float((100 - 100 / trials["ways"]).mean()),
        by_run=by_run,
    )


def summary_figures(result: Result) -> dict[str, Any]:
    published = [
        asdict(row) | {"n": ONE_SHOT_TRIALS, "interval": row.interval} for row in ONE_SHOT_ERRORS
    ]
    return asdict(result) | {"published": published}


def _error_rate(trials: pd.DataFrame) -> ErrorRate:
    errors, n = int((trials["correct"] == 0).sum()), len(trials)
    low, high = wilson_interval(errors, n)
    return ErrorRate(errors, n, 100 * errors / n, (100 * low, 100 * high))
