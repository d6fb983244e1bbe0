"""From finished runs to a table's accuracies, and to where they differ from the paper's."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

from analyses.matrix_tables.plan import Plan, Row
from analyses.matrix_tables.tables import ABLATIONS, ALL, OTHERS
from cogmodels.stats import rate
from copinet.networks.registry import REGISTRY
from copinet.problems.layouts import CONFIGURATION_NAMES

_COMPARED = ["table", "better_in_paper", "worse_in_paper", "difference", "low", "high", "n"]
_COMPARED += ["published_difference"]


@dataclass(frozen=True)
class Result:
    plan: Plan
    accuracy: pd.DataFrame  # a line for each row of the plan and each configuration tested
    order: pd.DataFrame  # a line for each pair of rows that the paper has too
    ablations: pd.DataFrame

    def tested_on(self, configuration: str) -> pd.DataFrame:
        return self.accuracy[self.accuracy.tested_on == configuration].reset_index(drop=True)


@dataclass(frozen=True)
class Outcome:
    """Of a row that was run here and in the paper."""

    network: str
    name: str
    correct: np.ndarray  # [trials]
    published: float  # percent


def paired_difference(first: np.ndarray, second: np.ndarray) -> tuple[float, float, float]:
    """Points by which the first is right more often on the same trials, and the 95% interval.

    It is Agresti and Min's: Wald's, with half a trial added to each of the four kinds of pair.
    """
    wins, losses, n = (first > second).sum() + 0.5, (first < second).sum() + 0.5, len(first) + 2
    centre = (wins - losses) / n
    reach = norm.ppf(0.975) * np.sqrt(wins + losses - n * centre**2) / n
    low, high = 100 * np.clip([centre - reach, centre + reach], -1, 1)
    return 100 * (first.mean() - second.mean()), low, high


def compare(table: str, outcomes: list[Outcome]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Our order of each pair, and the size of each ablation, against the paper's."""
    order, ablations = [], {}
    parts = {pair: part for part, pair in ABLATIONS.items()}
    for better, worse in combinations(sorted(outcomes, key=lambda each: -each.published), 2):
        ours, low, high = paired_difference(better.correct, worse.correct)
        theirs = round(better.published - worse.published, 2)
        line = table, better.name, worse.name, ours, low, high, len(better.correct), theirs
        order.append((*line, "same" if low > 0 else "reversed" if high < 0 else "undecided"))
        if part := parts.get((better.network, worse.network)):
            size = "larger" if low > theirs else "smaller" if high < theirs else "consistent"
            ablations[part] = part, *line, "reversed" if high < 0 else size
    in_order = [ablations[part] for part in ABLATIONS if part in ablations]
    return (
        pd.DataFrame(order, columns=[*_COMPARED, "verdict"]),
        pd.DataFrame(in_order, columns=["part", *_COMPARED, "verdict"]),
    )


def summarise(plan: Plan) -> Result:
    lines, outcomes = [], []
    for row in plan.rows:
        trials = row.run.trials() if row.run else None
        lines += list(_lines(plan, row, trials))
        if trials is not None and (theirs := plan.table.published(row.network, row.paper_size)):
            name = REGISTRY[row.network].title + f" with {row.size:,}" * plan.table.by_size
            outcomes.append(Outcome(row.network, name, trials.correct.to_numpy(), theirs[ALL]))
    whole = dict.fromkeys(["count", "n", "problems_seen", "published_training_problems"], "Int64")
    accuracy = pd.DataFrame(lines).astype(whole | {"published_percent": "float"})
    return Result(plan, accuracy, *compare(plan.table.name, outcomes))


def all_trials(plans: list[Plan]) -> pd.DataFrame:
    """Of each run once, whatever the number of tables that it is in."""
    rows = {row.run.folder.name: (row, row.run) for plan in plans for row in plan.rows if row.run}
    return pd.concat(
        run.trials().assign(trained_on=row.trained_on, training_problems=row.size, run=name)
        for name, (row, run) in rows.items()
    )


def _lines(plan: Plan, row: Row, trials: pd.DataFrame | None) -> Iterator[dict[str, Any]]:
    table = plan.table
    theirs = table.published(row.network, row.paper_size)
    names = [ALL, *(CONFIGURATION_NAMES if table.family == "raven" and not table.by_size else ())]
    for name in names + [OTHERS] * table.transfer:
        correct = () if trials is None else trials.correct[_among(trials, name, row.trained_on)]
        ours = asdict(rate(correct)) if len(correct) else {"count": 0, "n": 0}
        yield {
            "model": REGISTRY[row.network].title,
            "trained_on": row.trained_on,
            "training_problems": row.size,
            "problems_seen": row.run.problems_seen() if row.run else None,
            "tested_on": name,
            **dict.fromkeys(["count", "n", "percent", "low", "high"], np.nan) | ours,
            "published_percent": theirs.get(name),
            "published_data": table.data_set if theirs else None,
            "published_training_problems": row.paper_size if theirs else None,
            "problems": plan.problems.label,
            "budget": plan.budget,
            "run": row.run.folder.name if row.run else "not run",
        }


def _among(trials: pd.DataFrame, name: str, trained_on: str) -> pd.Series:
    if name == OTHERS:
        return (trials.configuration != trained_on) & (trained_on != ALL)
    return (trials.configuration == name) | (name == ALL)
