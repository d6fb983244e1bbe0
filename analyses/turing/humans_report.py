"""What the command prints and draws for human judges."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from analyses.published import LAKE_2015
from analyses.text import estimate, table
from analyses.turing.identification import ALPHA, CELL
from analyses.turing.options import TITLES
from cogmodels import style

LISTED_JUDGES = 30

_NAMES = {"intact": "BPL", "original": "Original BPL", "plain": "BPL, plain prior"} | {
    lesion: f"BPL, {lesion} lesion" for lesion in ("type", "token", "order", "compositionality")
}
_DOT = {"linestyle": "", "marker": "o", "markersize": 4.5}
_LEVEL: dict[str, Any] = _DOT | {"color": style.MEASURED}
_JUDGE: dict[str, Any] = _DOT | {"color": style.PEOPLE, "markersize": 1.8}
_PUBLISHED: dict[str, Any] = _DOT | {"color": style.PUBLISHED, "marker": "v"}


def in_words(levels: pd.DataFrame, judges: pd.DataFrame) -> str:
    rows = [("", "Judges", "Trials", "ID level, %", "Published", "Above", "Below")]
    for task, own in levels.groupby("task", sort=False):
        rows.append((TITLES[task], "", "", "", "", "", ""))
        rows += [
            (
                f"  {_name(row.condition)}",
                f"{row.judges:,}",
                f"{row.n:,}",
                estimate(row.percent, row.percent_low, row.percent_high),
                "" if np.isnan(row.published) else f"{row.published:.0f}",
                str(row.judges_above),
                str(row.judges_below),
            )
            for row in own.itertuples()
        ]
    notes = [
        "50% means that judges cannot tell. Intervals are 95%, over both judges and items.",
        f"Above, Below: judges who differ from 50% (binomial test, two-sided, p < {ALPHA}).",
        f"Published: {LAKE_2015}, for their model and procedure.",
        f"Timeouts, which are left out: {levels['timeouts'].sum():,}.",
    ]
    title = "How often human judges picked out the machine"
    return "\n".join([title, "", *table(rows), "", *notes, "", *_each_judge(judges)])


def _each_judge(judges: pd.DataFrame) -> list[str]:
    if len(judges) > LISTED_JUDGES:
        return ["Each judge's test is in judges.csv."]
    rows = [("Judge", "Test", "Condition", "Right", "p")] + [
        (
            _printable(row.participant),
            row.task,
            _printable(row.condition),
            f"{row.right} of {row.n}",
            f"{row.p_two_sided:.2g}" if row.n else "",
        )
        for row in judges.itertuples()
    ]
    return table(rows, "<<<>>")


def save_levels(path: Path, levels: pd.DataFrame, judges: pd.DataFrame) -> None:
    tasks, by_cell = dict(list(levels.groupby("task", sort=False))), judges.groupby(CELL)
    heights = [len(own) for own in tasks.values()]
    with style.figure_at(path, 6, 0.8 + 0.42 * sum(heights) + 0.3 * len(tasks)) as figure:
        figure.set_layout_engine("constrained")
        axes = figure.subplots(len(tasks), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for ax, (task, own) in zip(axes, tasks.items(), strict=True):
            rows = np.arange(len(own))
            for row, condition in enumerate(own["condition"]):
                each = by_cell.get_group((task, condition))["percent"]
                spread = np.random.default_rng(0).uniform(0.14, 0.36, len(each))
                ax.plot(each, row + spread, **_JUDGE, clip_on=False)
            ax.hlines(rows, own["percent_low"], own["percent_high"], style.MEASURED, linewidth=1.4)
            ax.plot(own["percent"], rows, **_LEVEL, clip_on=False)
            ax.plot(own["published"], rows - 0.25, **_PUBLISHED)
            ax.axvline(50, color="0.6", linestyle="--", linewidth=0.8, zorder=0)
            labels = [
                f"{_name(row.condition)}\njudges: {row.judges:,}, trials: {row.n:,}"
                for row in own.itertuples()
            ]
            ax.set_yticks(rows, labels)
            ax.tick_params(axis="y", length=0)
            ax.set(xlim=(0, 100), ylim=(len(own) - 0.5, -0.5))
            ax.set_title(TITLES[task], loc="left")
        axes[-1].set_xlabel("Trials in which the machine was picked out (%); 50 is ideal")
        marks = [
            Line2D([], [], color=style.MEASURED, marker="o", label="ID level, with 95% interval"),
            Line2D([], [], **_JUDGE, label="One judge"),
            Line2D([], [], **_PUBLISHED, label="Published, for the original model"),
        ]
        figure.legend(handles=marks, loc="outside lower center", ncols=len(marks))


def _name(condition: str) -> str:
    return _NAMES.get(condition, _printable(condition))


def _printable(text: str) -> str:
    return style.shorten(text if text.isprintable() else ascii(text), 40)
