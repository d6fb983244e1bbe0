"""From the trial table to accuracies and correlations, each with its n and interval."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from analyses.published import RAVEN_ACCURACIES, RAVEN_COPINET, RAVEN_PEOPLE
from analyses.raven_humans.experiment import HEURISTIC, Experiment
from cogmodels.stats import Rate, rate
from copinet.evaluate import OTHER_CONTEXT
from copinet.problems.layouts import CONFIGURATION_NAMES
from copinet.problems.rules import ATTRIBUTES, RULES

ALL = "All"
FIGURES = tuple(field.name for field in fields(Rate))
FEWEST_POINTS = 4  # for a correlation to have an interval
# The heuristic gets about 97% on RAVEN's options, and under 30% on those of its successors.
LEAST_BIAS = 60.0


@dataclass(frozen=True)
class Correlation:
    r: float
    interval: tuple[float, float]  # 95%, Fisher's
    points: int


@dataclass(frozen=True)
class Result:
    accuracy: pd.DataFrame  # agent, condition, configuration; the fields of a Rate
    rules: pd.DataFrame  # agent, condition, attribute, rule; the same figures
    correlations: dict[str, Correlation | None]  # with people's accuracy by configuration

    def of(self, agent: str, condition: str) -> pd.DataFrame:
        """Indexed by configuration; empty if that was not run."""
        return rows_of(self.accuracy, agent, condition)


def rows_of(accuracy: pd.DataFrame, agent: str, condition: str) -> pd.DataFrame:
    rows = accuracy[(accuracy.agent == agent) & (accuracy.condition == condition)]
    return rows.set_index("configuration")


def problem_sets(accuracy: pd.DataFrame) -> list[str]:
    """The labels of the main problems and of the unbiased ones."""
    return [each for each in accuracy.condition.unique() if not each.endswith(OTHER_CONTEXT)]


def by_configuration(trials: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (agent, condition), group in trials.groupby(["agent", "condition"], sort=False):
        for name in (ALL, *CONFIGURATION_NAMES):
            correct = group.correct[(group.configuration == name) | (name == ALL)]
            if len(correct):
                labels = {"agent": agent, "condition": condition, "configuration": name}
                rows.append(labels | asdict(rate(correct)))
    return pd.DataFrame(rows)


def by_rule(trials: pd.DataFrame, rules: np.ndarray) -> pd.DataFrame:
    """Accuracy on the problems that have each rule on each attribute. A problem has several."""
    named, governed = np.split(rules.astype(bool), [len(RULES)], axis=2)
    present = (governed[..., None] & named[:, :, None]).any(1)  # [problems, attributes, rules]
    rows = []
    for (agent, condition), group in trials.groupby(["agent", "condition"], sort=False):
        for attribute, rule in np.argwhere(present.any(0)):
            labels = {"agent": agent, "condition": condition}
            labels |= {"attribute": ATTRIBUTES[attribute], "rule": RULES[rule]}
            rows.append(labels | asdict(rate(group.correct[present[:, attribute, rule]])))
    return pd.DataFrame(rows, columns=["agent", "condition", "attribute", "rule", *FIGURES])


def correlation_with_people(percents: dict[str, float]) -> Correlation | None:
    """None if there are too few configurations, or one accuracy in all of them."""
    people = RAVEN_PEOPLE.by_configuration
    pairs = np.array([(people[name], percents[name]) for name in people if name in percents])
    if len(pairs) < FEWEST_POINTS or not np.ptp(pairs, axis=0).all():
        return None
    found = pearsonr(*pairs.T)
    low, high = found.confidence_interval()
    return Correlation(float(found.statistic), (float(low), float(high)), len(pairs))


def summarise(done: Experiment) -> Result:
    main = done.trials[
        (done.trials.condition == done.main.label) & (done.trials.agent != HEURISTIC)
    ]
    accuracy = by_configuration(done.trials)
    profiles = {
        name: rows_of(accuracy, name, done.main.label).percent.to_dict() for name in done.training
    }
    profiles["CoPINet (published)"] = RAVEN_COPINET.by_configuration
    correlations = {name: correlation_with_people(each) for name, each in profiles.items()}
    return Result(accuracy, by_rule(main, done.rules), correlations)


def has_other_options(accuracy: pd.DataFrame) -> bool:
    """Whether the main problems' options plainly are not of the kind that people saw."""
    heuristic = rows_of(accuracy, HEURISTIC, problem_sets(accuracy)[0])
    return len(heuristic) > 0 and bool(heuristic.high[ALL] < LEAST_BIAS)


def summary_figures(done: Experiment, result: Result) -> dict[str, Any]:
    return {
        "accuracy": result.accuracy.to_dict("records"),
        "correlation_with_people": result.correlations,
        "training": done.training,
        "published": [asdict(row) for row in RAVEN_ACCURACIES],
    }
