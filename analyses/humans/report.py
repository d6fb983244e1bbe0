"""What the commands print."""

import math
from collections.abc import Mapping

import pandas as pd

from analyses.humans.comparison import Comparison
from analyses.humans.matching import Trials
from analyses.humans.resampling import FEWEST_GROUPS, FEWEST_PARTICIPANTS
from analyses.text import table

FITTED = "* fitted on some of these items, so this is no test of it"

# Each table's measures, with their heading and format.
_TABLES = (
    {
        "accuracy": ("Accuracy, %", ".1%"),
        "difference": ("Less people's", "+.1%"),
        "items_solved": ("Items solved, %", ".1%"),
        "kappa": ("Error consistency", "z.2f"),
    },
    {
        "r_accuracy": ("r with accuracy", "z.2f"),
        "r_over_ceiling": ("r / ceiling", "z.2f"),
        "rho_accuracy": ("Rank correlation", "z.2f"),
        "r_rt": ("r with log time", "z.2f"),
    },
    {
        "log_likelihood": ("Log-likelihood a choice", "z.3f"),
        "gain": ("Over guessing", "z.3f"),
        "temperature": ("Temperature", ".3g"),
        "lapse": ("Lapse", ".2f"),
    },
)


def cell(rows: pd.DataFrame, measure: str, form: str = "z.2f") -> str:
    """A figure of `Comparison.of`, with its interval if it has one."""
    if measure not in rows.index:
        return ""
    value, low, high = rows.loc[measure, ["value", "low", "high"]]
    if math.isnan(value):
        return "undefined"
    shown = f"{value:{form}}" + f" ({low:{form}} to {high:{form}})" * bool(high - low > 1e-9)
    return shown.replace("%", "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def text(result: Comparison, trials: Trials) -> str:
    lines = [f"Left out {counted(n, 'row')} {reason}." for reason, n in trials.left_out.items()]
    if trials.first_option is not None:
        lines.append(f"The responses number the options from {trials.first_option}.")
    lines.append("In brackets are 95% intervals, from resampling participants and items.")
    for size in result.subsets.to_dict("records"):
        lines += ["", *_subset(result, size)]
    return "\n".join(lines)


def _subset(result: Comparison, size: Mapping) -> list[str]:
    measures = result.measures[result.measures.subset == size["subset"]]
    agents = {
        agent + " *" * bool(rows.fitted.any()): rows.set_index("measure")
        for agent, rows in measures.groupby("agent", sort=False)
    }
    items = counted(size["items"], "item")
    items += f" in {size['groups']:,} groups" * (size["groups"] < size["items"])
    fate = "left out" if result.timeouts == "exclude" else "counted as errors"
    lines = [
        f"== {size['subset'][0].upper()}{size['subset'][1:]}: "
        f"{counted(size['participants'], 'participant')}, {items}, "
        f"{counted(size['trials'], 'trial')}, of which {size['timeouts']:,} timed out"
        + f" and are {fate}"
        * bool(size["timeouts"]),
        f"Noise ceiling on r with item accuracy: {cell(next(iter(agents.values())), 'ceiling')}",
    ]
    if size["participants"] < FEWEST_PARTICIPANTS or size["groups"] < FEWEST_GROUPS:
        lines.append(
            f"Intervals need {FEWEST_PARTICIPANTS} participants and {FEWEST_GROUPS} items."
        )
    for columns in _TABLES:
        rows = [
            (agent, *(cell(own, measure, form) for measure, (_, form) in columns.items()))
            for agent, own in agents.items()
        ]
        if rows := [row for row in rows if any(row[1:])]:
            lines += ["", *table([("", *(heading for heading, _ in columns.values())), *rows])]
    return lines + ["", f"  {FITTED}"] * bool(measures.fitted.any())
