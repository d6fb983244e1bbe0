"""What the command prints and draws."""

from pathlib import Path

import numpy as np
import pandas as pd

from analyses.intervals import draw_intervals
from analyses.text import estimate, table
from analyses.turing.options import TITLES
from analyses.turing.tasks import ORIGINAL, PEOPLE, Task
from bpl.pictures import draw_grid
from cogmodels import style

SHOWN_GROUPS, SIDE = 4, 3


def judge_in_words(judged: pd.DataFrame, data: str) -> str:
    rows: list[tuple[str, ...]] = [("", "n", "Judge right, %", f"Less that for {ORIGINAL}")]
    for task, own in judged.groupby("task", sort=False):
        rows.append((TITLES[task], "", "", ""))
        rows += [
            (
                f"  {row['model']}",
                f"{row['n']:,}",
                _cell(row, "percent"),
                _cell(row, "difference", "+"),
            )
            for _, row in own.iterrows()
        ]
    if judged["difference"].isna().all():
        rows = [row[:3] for row in rows]
    notes = [
        "50% means that it cannot tell. Intervals are 95%, from resampling whole groups.",
        "The judge is a classifier. These are not the identification levels of human judges.",
    ]
    return "\n".join([f"A machine judge against people, on {data}", "", *table(rows), "", *notes])


def exemplars_in_words(exemplars: pd.DataFrame) -> str:
    rows: list[tuple[str, ...]] = [
        ("", "n", "Recognised, %", "From the target, px", "From each other, px")
    ]
    rows += [
        (
            row["agent"],
            str(row["n"]),
            *(_cell(row, m) for m in ("recognised", "departure", "variety")),
        )
        for _, row in exemplars.iterrows()
    ]
    title = f"New exemplars, by Modified Hausdorff distance among {exemplars['classes'][0]} targets"
    return "\n".join([title, "", *table(rows)])


def save_judge(path: Path, judged: pd.DataFrame, data: str) -> None:
    tasks = dict(list(judged.groupby("task", sort=False)))
    heights = [len(own) + 0.2 for own in tasks.values()]
    with style.figure_at(path, 6, 0.8 + 0.22 * sum(heights) + 0.3 * len(tasks)) as figure:
        figure.set_layout_engine("constrained")
        figure.suptitle(f"A machine judge, on {data}", size=10)
        axes = figure.subplots(len(tasks), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for ax, (task, own) in zip(axes, tasks.items(), strict=True):
            colours = ["0.3" if ORIGINAL in name else style.MEASURED for name in own["model"]]
            estimates = own[["percent", "percent_low", "percent_high"]].to_numpy()
            draw_intervals(ax, list(own["model"]), estimates, colours)
            ax.axvline(50, color="0.6", linestyle="--", linewidth=0.8)
            ax.set_title(f"{TITLES[task]} (n = {own['n'].iloc[0]:,} each)", loc="left")
        axes[-1].set_xlim(
            np.nanmin([45, judged["percent"].min() - 1, judged["percent_low"].min() - 1]), 100
        )
        axes[-1].set_xlabel(
            "Drawings rightly called a person's or a machine's (%), with 95% interval"
        )


def save_drawings(
    path: Path, task: Task, shown: np.ndarray | None, drawn: dict[str, np.ndarray]
) -> None:
    """The first groups, as the judge got them: [groups, drawings, 105, 105] in standard form."""
    columns = ({} if shown is None else {"Shown": shown}) | drawn
    if shown is None:  # its groups mean nothing, so they can be refilled
        count = min(SHOWN_GROUPS, len(np.concatenate(drawn[PEOPLE])) // SIDE**2)
        columns = {
            name: np.concatenate(one)[: count * SIDE**2].reshape(count, -1, *one.shape[2:])
            for name, one in drawn.items()
        }
    rows = min(SHOWN_GROUPS, *map(len, columns.values()))
    with style.figure_at(path, 1.4 * len(columns), 1.4 * rows + 0.6) as figure:
        figure.set_layout_engine("constrained")
        figure.suptitle(f"{TITLES[task.name]}: all redrawn at one size with one pen", size=10)
        axes = figure.subplots(rows, len(columns), squeeze=False)
        for column, (name, groups) in enumerate(columns.items()):
            axes[0, column].set_title(name.replace(", ", ",\n"), size=8)
            for ax, images in zip(axes[:, column], groups, strict=False):
                draw_grid(ax, images[: SIDE**2], min(SIDE, len(images)))


def _cell(row: pd.Series, name: str, sign: str = "") -> str:
    return estimate(row[name], row[f"{name}_low"], row[f"{name}_high"], sign)
