"""The figures: accuracy beside people's with its controls, and accuracy by rule."""

from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analyses.published import RAVEN_CONFIGURATIONS, RAVEN_COPINET, RAVEN_PEOPLE, RAVEN_TRIALS
from analyses.raven_humans.experiment import HEURISTIC, Experiment
from analyses.raven_humans.results import ALL, Result, has_other_options
from cogmodels import style
from copinet.evaluate import OTHER_CONTEXT
from copinet.problems.rules import ATTRIBUTES, RULES

CHANCE = 12.5
_COLOURS = (style.MEASURED, style.RIGHT, style.WRONG, "#CC79A7", "#56B4E9")
_AXIS = "Accuracy (%), with 95% interval"


def _points(ax: Axes, places: np.ndarray, rows: pd.DataFrame, colour: str, label: str) -> None:
    ax.vlines(places, rows.low, rows.high, color=colour, linewidth=1.1)
    ax.plot(places, rows.percent, "o", color=colour, markersize=4, label=label, clip_on=False)


def _finish(ax: Axes, labels: list[str], title: str) -> None:
    ax.axhline(CHANCE, color="0.6", linewidth=0.7, linestyle=":")
    ax.text(len(labels) - 0.48, CHANCE, "chance", color="0.45", size=7, va="center")
    ax.set_xticks(range(len(labels)), labels)
    ax.set(xlim=(-0.5, len(labels) - 0.5), ylim=(0, 102), ylabel=_AXIS)
    ax.set_title(title, loc="left", weight="bold")


def _offsets(count: int) -> np.ndarray:
    return (np.arange(count) - (count - 1) / 2) * min(0.16, 0.7 / count)


def _draw_configurations(ax: Axes, done: Experiment, result: Result) -> None:
    names = [ALL, *RAVEN_CONFIGURATIONS]
    offsets, places = _offsets(len(done.training) + 2), np.arange(len(names))
    for offset, row, marker, colour, label in (
        (offsets[0], RAVEN_PEOPLE, "D", style.PEOPLE, "People (published; n not given)"),
        (
            offsets[1],
            RAVEN_COPINET,
            "s",
            style.PUBLISHED,
            f"CoPINet (published; n = {RAVEN_TRIALS:,})",
        ),
    ):
        ax.plot(
            places + offset, [row.percent, *row.percents], marker, color=colour, ms=4, label=label
        )
    for offset, name, colour in zip(offsets[2:], done.training, cycle(_COLOURS)):
        rows = result.of(name, done.main.label).reindex(names)
        _points(ax, places + offset, rows, colour, style.shorten(name, 30))
    labels = [f"{name}\nn = {n:,.0f}" for name, n in rows.n.fillna(0).items()]
    caution = " (options unlike people's)" * has_other_options(done, result)
    _finish(ax, labels, "a  Beside the figures published for RAVEN" + caution)


def _draw_controls(ax: Axes, done: Experiment, result: Result) -> None:
    conditions, labels = [], []
    for problems, name in ((done.main, "As in a"), (done.unbiased, "Unbiased\noptions")):
        conditions += [problems.label, problems.label + OTHER_CONTEXT]
        labels += [f"{name}\nn = {problems.source.count:,}", "...with another\nproblem's\nmatrix"]
    agents = [*zip(done.training, cycle(_COLOURS)), (HEURISTIC, "black")]
    for offset, (agent, colour) in zip(_offsets(len(agents)), agents, strict=True):
        rows = pd.concat([result.of(agent, one).reindex([ALL]) for one in conditions])
        label = "Options-only heuristic" if agent == HEURISTIC else ""
        _points(ax, np.arange(len(rows)) + offset, rows, colour, label)
    _finish(ax, labels, "b  What the headline hides")


def save_comparison(path: Path, done: Experiment, result: Result) -> None:
    with style.figure_at(path, 10, 4.2) as figure:
        figure.set_layout_engine("constrained", wspace=0.06)
        left, right = figure.subplots(1, 2, width_ratios=[1.7, 1])
        figure.suptitle(f"Raven's matrices: networks on {done.main.label}", size=11)
        _draw_configurations(left, done, result)
        _draw_controls(right, done, result)
        figure.legend(loc="outside lower center", ncols=5)


def save_rules(path: Path, done: Experiment, result: Result) -> None:
    with style.figure_at(path, 4.6 * len(done.training), 3.8) as figure:
        figure.set_layout_engine("constrained")
        title = f"Accuracy by rule (%, 95% interval, n)\non {done.main.label}"
        figure.suptitle(title, size=10)
        axes = figure.subplots(1, len(done.training), squeeze=False)[0]
        for ax, name in zip(axes, done.training, strict=True):
            grid = np.full((len(ATTRIBUTES), len(RULES)), np.nan)
            for row in result.rules[result.rules.agent == name].itertuples():
                y, x = ATTRIBUTES.index(row.attribute), RULES.index(row.rule)
                grid[y, x], ink = row.percent, "white" if row.percent > 60 else "black"
                ax.text(x, y, f"{row.percent:.0f}", ha="center", va="bottom", color=ink, size=9)
                detail = f"{row.low:.0f}-{row.high:.0f}, n = {row.n:,}"
                ax.text(x, y + 0.08, detail, ha="center", va="top", color=ink, size=6)
            for y, x in np.argwhere(np.isnan(grid)):
                ax.text(x, y, "no problems", ha="center", va="center", color="0.5", size=6)
            ax.imshow(grid, cmap="Blues", vmin=0, vmax=100, aspect="auto")
            ax.set_xticks(range(len(RULES)), [rule.replace("_T", " t") for rule in RULES])
            ax.set_yticks(range(len(ATTRIBUTES)), ATTRIBUTES)
            ax.set_title(style.shorten(name, 40))
            ax.tick_params(length=0)
            ax.spines[:].set_visible(False)
