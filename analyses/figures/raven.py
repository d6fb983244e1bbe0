"""The shipped networks on RAVEN's kind of problems: beside people, under controls, and by rule."""

from pathlib import Path

import pandas as pd

from analyses.figures.exhibit import Exhibit, Inputs
from analyses.published import RAVEN_COPINET, RAVEN_PEOPLE, RAVEN_TRIALS, ZHANG_2019
from analyses.raven_humans import figures
from analyses.raven_humans.experiment import HEURISTIC
from analyses.raven_humans.results import ALL, problem_sets
from analyses.text import estimate
from cogmodels import style
from copinet.evaluate import OTHER_CONTEXT

_INTERVALS = "Intervals are Wilson's, 95%, and guessing gives 12.5%."


def people(path: Path, inputs: Inputs) -> Exhibit:
    run = inputs.runs["raven_humans"]
    accuracy, summary = run.table("accuracy"), run.summary()["figures"]
    main = problem_sets(accuracy)[0]
    with style.figure_at(path, 7, 3.7) as figure:
        figure.set_layout_engine("constrained")
        figures.draw_configurations(figure.subplots(), accuracy, f"Our networks on {main}")
        figure.legend(loc="outside lower center", ncols=3)
    rows = accuracy[(accuracy.condition == main) & (accuracy.agent != HEURISTIC)]
    text = _side_by_side(rows, rows.configuration, "")
    for each in (RAVEN_PEOPLE, RAVEN_COPINET):
        theirs = {ALL: each.percent} | each.by_configuration
        rows = rows.assign(**{f"published_{each.agent.lower()}": rows.configuration.map(theirs)})
        text[f"{each.agent} (published)"] = text[""].map(theirs).map("{:.2f}".format)
    correlations = "; ".join(
        "{} {r:.2f} ({interval[0]:.2f} to {interval[1]:.2f})".format(name, **found)
        for name, found in summary["correlation_with_people"].items()
        if found
    )
    return Exhibit(
        f"Accuracy (%) by configuration on {main} (n = {rows.n.max():,}). Published values are by "
        f"{ZHANG_2019}, on RAVEN, where the network took {RAVEN_TRIALS:,} problems; people's n is "
        f"not given. {_INTERVALS} {_budgets(summary)} Correlations with people's seven means, "
        f"with Fisher's intervals: {correlations or 'undefined'}.",
        rows,
        text,
    )


def bias(path: Path, inputs: Inputs) -> Exhibit:
    run = inputs.runs["raven_humans"]
    accuracy, summary = run.table("accuracy"), run.summary()["figures"]
    main, unbiased = problem_sets(accuracy)
    name = "RAVEN-style options"
    with style.figure_at(path, 5.6, 3.7) as figure:
        figure.set_layout_engine("constrained")
        title = "Controls for bias, on generated problems"
        figures.draw_controls(figure.subplots(), accuracy, title, name.replace(" ", "\n"))
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1, handletextpad=0.1)
    names: dict[str, str] = {}
    for label, short in ((main, name), (unbiased, "Unbiased options")):
        names |= {label: short, label + OTHER_CONTEXT: f"{short}, wrong matrix"}
    rows = accuracy[accuracy.configuration == ALL]
    rows = rows.sort_values(
        "condition", key=lambda each: each.map(list(names).index), kind="stable"
    )
    return Exhibit(
        f"Accuracy (%) on {main}, and on {unbiased}, which are unbiased (n = {rows.n.max():,} "
        "each). A model that does as well with another problem's matrix takes its answer from the "
        f"options, as does the heuristic, which sees no matrix. {_INTERVALS} {_budgets(summary)}",
        rows,
        _side_by_side(rows.replace(HEURISTIC, "Heuristic"), rows.condition.map(names), "Problems"),
    )


def by_rule(path: Path, inputs: Inputs) -> Exhibit:
    run = inputs.runs["raven_humans"]
    rules = run.table("rules")
    figures.save_rules(path, rules)
    return Exhibit(
        f"Accuracy (%) by rule and attribute, on {rules.condition[0]}. A problem counts under each "
        f"of its rules. {_INTERVALS} {_budgets(run.summary()['figures'])}",
        rules,
        _side_by_side(rules, rules.attribute + ", " + rules.rule.str.replace("_T", " t"), "Rule"),
    )


def _side_by_side(rows: pd.DataFrame, keys: pd.Series, heading: str) -> pd.DataFrame:
    """A line for each key, and a column for each agent."""
    lines: dict[str, dict[str, str]] = {}
    for key, row in zip(keys, rows.itertuples(), strict=True):
        line = lines.setdefault(key, {heading: key, "n": f"{row.n:,}"})
        line[row.agent] = estimate(row.percent, row.low, row.high)
    return pd.DataFrame(lines.values()).fillna("")


def _budgets(summary: dict) -> str:
    phrases = [
        f"{name}, {_problems_seen(own):,} {own['data'].partition(', mixed')[0]}"
        + " and their rules' labels" * own["settings"].get("learns_rules", False)
        for name, own in summary["training"].items()
    ]
    return f"Seen in training: {'; '.join(phrases)}."


def _problems_seen(training: dict | None) -> int:
    """Also by the network that it started from."""
    return training["kept"]["problems"] + _problems_seen(training.get("start")) if training else 0
