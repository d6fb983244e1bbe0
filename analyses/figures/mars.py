"""Models beside people on MaRs-IB, item by item."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from analyses.figures.exhibit import Exhibit, Inputs
from analyses.figures.results import Run
from analyses.humans.comparison import ALL, Comparison
from analyses.humans.figure import save_figure
from analyses.humans.records import PEOPLE
from analyses.humans.report import FITTED, cell
from analyses.rule_model.split import HELD_OUT_HALF
from copinet.answering import RULES


def networks(path: Path, inputs: Inputs) -> Exhibit:
    comparison = _comparison(inputs.runs["raven_humans_mars"])
    save_figure(path, comparison)
    note = (
        "The networks were trained on generated problems alone, and the rule model was fitted to "
        "half of these templates."
    )
    return _exhibit(comparison, [ALL], note)


def rule_model(path: Path, inputs: Inputs) -> Exhibit:
    comparison = _comparison(inputs.runs["rule_model"])
    # That analysis has one line for each item, where a comparison has one for each agent too.
    items = comparison.items
    halves = pd.concat(
        [items.assign(agent=PEOPLE), items.assign(agent=RULES, accuracy=items.solved)]
    )
    comparison = replace(comparison, items=pd.concat([halves.assign(subset=ALL), halves]))
    save_figure(path, comparison, HELD_OUT_HALF)
    note = "The rule model was fitted to one half of the templates, and the other is its test."
    return _exhibit(comparison, [HELD_OUT_HALF, ALL], note)


def _comparison(run: Run) -> Comparison:
    summary = run.summary()
    subsets = pd.DataFrame(summary["figures"]["subsets"])
    timeouts = summary["settings"].get("timeouts", "exclude")
    return Comparison(run.table("comparison"), subsets, run.table("items"), timeouts)


def _exhibit(comparison: Comparison, subsets: list[str], note: str) -> Exhibit:
    measures, lines = comparison.measures, []
    for subset in subsets:
        for agent in measures.agent[measures.subset == subset].unique():
            rows = comparison.of(agent, subset)
            lines.append(
                {
                    "Items": f"{subset.capitalize()} ({rows['items'].iloc[0]:,})"
                    * (agent == PEOPLE),
                    "Agent": agent + " *" * bool(rows.fitted.any()),
                    "Accuracy, %": cell(rows, "accuracy", ".1%"),
                    "r": cell(rows, "ceiling" if agent == PEOPLE else "r_accuracy"),
                    "Log-likelihood": cell(rows, "log_likelihood"),
                }
            )
    size = comparison.subsets.iloc[0]
    fate = "are left out" if comparison.timeouts == "exclude" else "count as errors"
    return Exhibit(
        f"Models beside {size.participants:,} people on the {size['items']:,} items of MaRs-IB "
        f"(responses: Zorowitz et al.; items: Chierchia et al. 2019). Of {size.trials:,} trials, "
        f"{size.timeouts:,} timed out and {fate}. {note} r is the correlation with people's "
        "accuracy over items; people's own is the noise ceiling. The log-likelihood is that of one "
        "choice. The feature baseline is a regression on the authors' counts of elements and rules "
        "and the kind of distractor. Intervals are 95%, from resampling participants and templates."
        + f" {FITTED}."
        * bool(measures.fitted.any()),
        measures,
        pd.DataFrame(lines),
    )
