"""From accuracy.csv and rules.csv: accuracy beside people's, its controls, and by rule."""

from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analyses.intervals import draw_heat_map
from analyses.published import RAVEN_CONFIGURATIONS, RAVEN_COPINET, RAVEN_PEOPLE, RAVEN_TRIALS
from analyses.raven_humans.experiment import HEURISTIC
from analyses.raven_humans.results import ALL, has_other_options, problem_sets, rows_of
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
    for place in range(1, len(labels), 2):
        ax.axvspan(place - 0.5, place + 0.5, color="0.96", linewidth=0, zorder=0)
    ax.set_xticks(range(len(labels)), labels)
    ax.set(xlim=(-0.5, len(labels) - 0.5), ylim=(0, 102), ylabel=_AXIS)
    ax.set_title(title, loc="left", weight="bold")


def _offsets(count: int) -> np.ndarray:
    return (np.arange(count) - (count - 1) / 2) * min(0.16, 0.7 / count)


def models_of(accuracy: pd.DataFrame) -> list[str]:
    return [agent for agent in accuracy.agent.unique() if agent != HEURISTIC]


def draw_configurations(ax: Axes, accuracy: pd.DataFrame, title: str) -> None:
    names, models = [ALL, *RAVEN_CONFIGURATIONS], models_of(accuracy)
    offsets, places = _offsets(len(models) + 2), np.arange(len(names))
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
    for offset, name, colour in zip(offsets[2:], models, cycle(_COLOURS)):
        rows = rows_of(accuracy, name, problem_sets(accuracy)[0]).reindex(names)
        _points(ax, places + offset, rows, colour, style.shorten(name, 30))
    labels = [f"{name}\nn = {n:,.0f}" for name, n in rows.n.fillna(0).items()]
    caution = " (options unlike people's)" * has_other_options(accuracy)
    _finish(ax, labels, title + caution)


def draw_controls(ax: Axes, accuracy: pd.DataFrame, title: str, main_name: str) -> None:
    conditions, labels = [], []
    for label, name in zip(problem_sets(accuracy), (main_name, "Unbiased\noptions"), strict=True):
        conditions += [label, label + OTHER_CONTEXT]
        count = accuracy.n[accuracy.condition == label].max()
        labels += [f"{name}\nn = {count:,}", "...with another\nproblem's\nmatrix"]
    agents = [*zip(models_of(accuracy), cycle(_COLOURS)), (HEURISTIC, "black")]
    for offset, (agent, colour) in zip(_offsets(len(agents)), agents, strict=True):
        rows = pd.concat([rows_of(accuracy, agent, one).reindex([ALL]) for one in conditions])
        _points(ax, np.arange(len(rows)) + offset, rows, colour, style.shorten(agent, 30))
    _finish(ax, labels, title)


def save_comparison(path: Path, accuracy: pd.DataFrame) -> None:
    with style.figure_at(path, 10, 4.2) as figure:
        figure.set_layout_engine("constrained", wspace=0.06)
        left, right = figure.subplots(1, 2, width_ratios=[1.7, 1])
        figure.suptitle(f"Raven's matrices: networks on {problem_sets(accuracy)[0]}", size=11)
        draw_configurations(left, accuracy, "a  Beside the figures published for RAVEN")
        draw_controls(right, accuracy, "b  What the headline hides", "As in a")
        handles = [*left.get_legend_handles_labels()[0], right.get_legend_handles_labels()[0][-1]]
        figure.legend(handles=handles, loc="outside lower center", ncols=6)


def save_rules(path: Path, rules: pd.DataFrame) -> None:
    models = rules.groupby("agent", sort=False)
    names = [rule.replace("_T", " t") for rule in RULES]
    with style.figure_at(path, 0.7 + 3.6 * len(models), 3.4) as figure:
        figure.set_layout_engine("constrained")
        title = f"Accuracy by rule (%, 95% interval, n)\non {rules.condition.iloc[0]}"
        figure.suptitle(title, size=10)
        axes = figure.subplots(1, len(models), squeeze=False)[0]
        for ax, (model, own) in zip(axes, models, strict=True):
            cells = {}
            for row in own.itertuples():
                place = ATTRIBUTES.index(row.attribute), RULES.index(row.rule)
                cells[place] = row.percent, f"{row.low:.0f}-{row.high:.0f}, n = {row.n:,}"
            draw_heat_map(ax, ATTRIBUTES, names, cells, "no problems")
            ax.tick_params(labelleft=ax is axes[0])
            ax.set_title(style.shorten(model, 40))
