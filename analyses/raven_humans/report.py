"""What the command prints."""

import pandas as pd

from analyses.published import RAVEN_ACCURACIES, RAVEN_CONFIGURATIONS, RAVEN_TRIALS, ZHANG_2019
from analyses.raven_humans.experiment import HEURISTIC, Experiment
from analyses.raven_humans.results import ALL, Correlation, Result, has_other_options
from analyses.text import table
from cogmodels.stats import rounded
from copinet.evaluate import OTHER_CONTEXT


def _cell(rows: pd.DataFrame, key: object) -> str:
    if key not in rows.index:
        return "not run"
    row = rows.loc[key]
    return f"{rounded(row.percent)} ({rounded(row.low)}-{rounded(row.high)})"


def _comparison(done: Experiment, result: Result) -> list[str]:
    ours = [result.of(name, done.main.label) for name in done.training]
    rows = [("", "n", *done.training)]
    for name in ours[0].index:
        rows.append((name, f"{ours[0].n[name]:,}", *(_cell(one, name) for one in ours)))
    published = [
        (row.agent, *(f"{value:.2f}" for value in (row.percent, *row.percents)))
        for row in RAVEN_ACCURACIES
    ]
    lines = [
        f"Accuracy, % with Wilson 95% intervals, on {done.main.label}",
        "",
        *table(rows),
        "",
        f"Published, on RAVEN: {ZHANG_2019}, Table 1. Networks took {RAVEN_TRIALS:,} problems;",
        "it gives no n for people, who were tested on RAVEN's own options only.",
    ]
    if has_other_options(result.accuracy):
        lines.append("NOT COMPARABLE with the above, whose options are not of RAVEN's kind.")
    elif result.of(HEURISTIC, done.main.label).empty:
        lines.append("Without xml files, it is not checked that your options are of that kind.")
    return [*lines, "", *table([("", ALL, *RAVEN_CONFIGURATIONS), *published])]


def _correlation(found: Correlation | None) -> str:
    if found is None:
        return "undefined: too few configurations, or no variation"
    low, high = found.interval
    return f"r = {found.r:.2f} (95% interval {low:.2f} to {high:.2f}, n = {found.points})"


def _controls(done: Experiment, result: Result) -> list[str]:
    lines = ["What the headline hides. Guessing gives 12.5%."]
    for problems in (done.main, done.unbiased):
        conditions = problems.label, problems.label + OTHER_CONTEXT
        rows: list[tuple[str, ...]] = [("", "With the matrix", "With another problem's")]
        for name in done.training:
            rows.append((name, *(_cell(result.of(name, one), ALL) for one in conditions)))
        heuristic = result.of(HEURISTIC, problems.label)
        lines += ["", f"On {problems.label} (n = {problems.source.count:,}):", *table(rows)]
        lines.append(
            f"  The {HEURISTIC}, which sees no matrix: {_cell(heuristic, ALL)}"
            + " (it needs the xml files)" * heuristic.empty
        )
    return lines


def _rules(done: Experiment, result: Result) -> list[str]:
    keys = ["attribute", "rule"]
    ours = [result.rules[result.rules.agent == name].set_index(keys) for name in done.training]
    rows = [
        (", ".join(key).replace("_", " "), f"{n:,}", *(_cell(one, key) for one in ours))
        for key, n in ours[0].n.items()
    ]
    heading = f"By rule, on {done.main.label}. A problem counts under each of its rules."
    return [heading, "", *table([("", "n", *done.training), *rows])]


def text(done: Experiment, result: Result) -> str:
    correlations = [(name, _correlation(one)) for name, one in result.correlations.items()]
    return "\n".join(
        [
            *_comparison(done, result),
            "",
            "Correlation with people's accuracy by configuration. Seven points show very little:",
            "r must pass 0.75 to differ from zero, and merely finding grids hard raises it.",
            "",
            *table(correlations, "<<"),
            "",
            *_rules(done, result),
            "",
            *_controls(done, result),
        ]
    )
