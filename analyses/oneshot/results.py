"""From a model's scores to the trial table, and from that table to error rates."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from analyses.intervals import FEWEST_CLUSTERS
from analyses.oneshot.data import Benchmark
from analyses.oneshot.models import Outcome
from analyses.published import ONE_SHOT_ERRORS, ONE_SHOT_TRIALS
from cogmodels.runtime import derive_seed
from cogmodels.stats import Rate, cluster_bootstrap_interval, rate
from cogmodels.trials import trial_table


@dataclass(frozen=True)
class Result:
    model: str
    data: str
    comparable: bool  # with the published errors
    overall: Rate  # of errors
    interval_over_runs: tuple[float, float] | None  # 95% bootstrap, in percent
    chance_percent: float
    by_run: dict[str, Rate]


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


def summarise(benchmark: Benchmark, trials: pd.DataFrame, model: str, *, seed: int) -> Result:
    runs = trials.groupby("run", sort=False)["correct"]
    by_run = {str(name): rate(correct == 0) for name, correct in runs}
    over_runs = None
    if len(by_run) >= FEWEST_CLUSTERS:
        over_runs = cluster_bootstrap_interval(
            100 * (1 - trials["correct"]), trials["run"], seed=derive_seed("bootstrap", seed)
        )
    return Result(
        model=model,
        data=benchmark.description,
        comparable=benchmark.comparable,
        overall=rate(trials["correct"] == 0),
        interval_over_runs=over_runs,
        chance_percent=float((100 - 100 / trials["ways"]).mean()),
        by_run=by_run,
    )


def summary_figures(result: Result) -> dict[str, Any]:
    published = [
        asdict(row) | {"n": ONE_SHOT_TRIALS, "interval": row.interval} for row in ONE_SHOT_ERRORS
    ]
    return asdict(result) | {"published": published}
