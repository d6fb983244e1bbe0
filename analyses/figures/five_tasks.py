"""The slides' summary: one-shot classification and the four visual Turing tests."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analyses.figures.exhibit import Exhibit, Inputs
from analyses.intervals import draw_intervals
from analyses.oneshot_table.options import ROWS
from analyses.published import ID_LEVELS, LAKE_2015, ONE_SHOT_ERRORS, ONE_SHOT_TRIALS, PEOPLE
from analyses.text import estimate
from analyses.turing.options import TITLES
from analyses.turing.tasks import ORIGINAL
from cogmodels import style
from cogmodels.stats import rounded

_ONE_SHOT = "One-shot classification"
_ERROR, _LEVEL = "Error", "Human judges' ID level"
_PUBLISHED, _MEASURED, _NOT_RUN = "published", "measured here", "not run"
_COLUMNS = "task", "measure", "agent", "source", "n", "percent", "low", "high"


def five_tasks(path: Path, inputs: Inputs) -> Exhibit:
    run = inputs.runs["oneshot_table"]
    errors, data = run.table("errors"), run.summary()["figures"]["data"]
    ours = errors.iloc[(errors.model == "BPL").argmax()]  # the default model, or else the first
    rows = _rows(ours)
    with style.figure_at(path, 8, 2.7) as figure:
        figure.set_layout_engine("constrained", wspace=0.08)
        left, right = figure.subplots(1, 2, width_ratios=[1, 1.5])
        _draw_errors(left, rows[rows.measure == _ERROR])
        _draw_levels(right, rows[(rows.measure == _LEVEL) & (rows.source == _PUBLISHED)])
    values = [
        rounded(row.percent, ".0f")
        if pd.isna(row.low)
        else estimate(row.percent, row.low, row.high)
        for row in rows.itertuples()
    ]
    first = ~rows.task.duplicated()
    text = pd.DataFrame(
        {
            "Task": rows.task.where(first, ""),
            "Agent": rows.agent,
            "Source": rows.source,
            "Error, %": np.where(rows.measure == _ERROR, values, ""),
            "ID level, %": np.where(rows.measure == _LEVEL, values, ""),
        }
    )
    return Exhibit(
        f"One-shot error: ours on {data} (n = {ours.n:,}), and that published by {LAKE_2015} on "
        f"the {ONE_SHOT_TRIALS} official trials, with Wilson's 95% intervals from those n. Our "
        "default BPL, unlike the original, has a likelihood that is trained to discriminate. "
        "Visual Turing tests: the identification (ID) level is how often human judges picked out "
        "the machine, and 50% is ideal. The levels are the published ones of the original model, "
        "without n or interval. No person has judged our model's drawings, so it has no ID level.",
        rows,
        text,
    )


def _rows(ours: pd.Series) -> pd.DataFrame:
    (original,) = (each for each in ONE_SHOT_ERRORS if each.agent == ROWS["bpl-2015"].published)
    lines: list[tuple] = [
        (_ONE_SHOT, _ERROR, agent, _PUBLISHED, ONE_SHOT_TRIALS, each.percent, *each.interval)
        for agent, each in ((PEOPLE.agent, PEOPLE), (ORIGINAL, original))
    ]
    lines.append((_ONE_SHOT, _ERROR, ours.model, _MEASURED, *ours[["n", "percent", "low", "high"]]))
    for task, levels in ID_LEVELS.items():
        theirs = None, levels["intact"], None, None
        lines.append((TITLES[task], _LEVEL, ORIGINAL, _PUBLISHED, *theirs))
        lines.append((TITLES[task], _LEVEL, "BPL", _NOT_RUN, None, None, None, None))
    return pd.DataFrame(lines, columns=_COLUMNS).astype({"n": "Int64"})


def _draw_errors(ax: Axes, rows: pd.DataFrame) -> None:
    labels = [f"{row.agent}\n({row.source}, n = {row.n:,})" for row in rows.itertuples()]
    estimates = rows[["percent", "low", "high"]].to_numpy()
    draw_intervals(ax, labels, estimates, [style.PEOPLE, style.PUBLISHED, style.MEASURED])
    ax.set(xlim=(0, 1.2 * estimates.max()), xlabel="Error (%), with 95% interval")
    ax.set_title(f"a  {_ONE_SHOT}", loc="left", weight="bold")


def _draw_levels(ax: Axes, rows: pd.DataFrame) -> None:
    labels = [task.replace(", ", ",\n").replace(" of ", "\nof ") for task in rows.task]
    estimates = rows[["percent", "low", "high"]].to_numpy()
    draw_intervals(ax, labels, estimates, [style.PUBLISHED] * len(rows), form=".0f")
    ax.axvline(50, color="0.6", linestyle="--", linewidth=0.8, zorder=0)
    ax.set(xlim=(40, 80), xticks=[40, 50, 60], xlabel=f"{_LEVEL} (%); 50 is ideal")
    ax.xaxis.label.set(x=0, ha="left")
    ax.spines["bottom"].set_bounds(40, 68)
    ax.set_ylim(top=-1.1)
    ax.set_title("b  Visual Turing tests", loc="left", weight="bold")
    heading = ax.text(41, -0.7, f"{ORIGINAL} ({_PUBLISHED})", color="0.35", va="center")
    heading.set_bbox({"color": "white", "pad": 3})
    for row, words in [(-0.7, "Our BPL"), *enumerate([_NOT_RUN] * len(rows))]:
        ax.text(75, row, words, color=style.MEASURED, ha="center", va="center")
