"""The figure: people against each model, a point an item."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analyses.humans.comparison import ALL, Comparison
from analyses.humans.records import PEOPLE
from analyses.humans.report import FITTED, cell, counted
from cogmodels import style

_PANEL, _MOST_COLUMNS = 2.7, 4  # inches; panels


def save_figure(path: str | Path, result: Comparison, marked: str | None = None) -> None:
    """A panel for each model and baseline. The items of the subset `marked` stand out."""
    subsets = [name for name in result.subsets.subset if name in (ALL, marked)]
    points = result.items[result.items.subset == ALL]
    agents = [agent for agent in points.agent.unique() if agent != PEOPLE]
    rows = math.ceil(len(agents) / _MOST_COLUMNS)
    columns = math.ceil(len(agents) / rows)
    height = (_PANEL + 0.3 * len(subsets)) * rows + 0.4 * rows + 0.1
    with style.figure_at(Path(path), max(_PANEL * columns, 4), height) as figure:
        figure.set_layout_engine("constrained", h_pad=0.08, hspace=0.06, wspace=0.05)
        for number, agent in enumerate(agents, 1):
            ax = figure.add_subplot(rows, columns, number)
            _draw(ax, result, agent, subsets)
            ax.set_ylabel("People's accuracy" * (number % columns == 1 % columns))
        _explain(figure, result, subsets)


def _draw(ax: Axes, result: Comparison, agent: str, subsets: list[str]) -> None:
    by_agent = result.items[result.items.subset == ALL].set_index("item").groupby("agent")
    people, own = by_agent.get_group(PEOPLE), by_agent.get_group(agent)
    marked = own.index.isin(result.items.item[result.items.subset == subsets[-1]])
    size = float(np.clip(200 / math.sqrt(len(own)), 1.5, 22))
    ax.plot([0, 1], [0, 1], color="0.75", linewidth=0.7, linestyle=":", zorder=0)
    for shown, colour in (~marked, "0.6"), (marked, style.MEASURED):
        x, y = own.p_answer[shown], people.accuracy[shown]
        ax.scatter(x, y, size, colour, alpha=0.65, linewidths=0)
    lines = []
    for subset in subsets:
        rows = result.of(agent, subset)
        label = f"{subset.capitalize()}: " * (len(subsets) > 1)
        lines.append(f"{label}r = {cell(rows, 'r_accuracy')}{' *' * bool(rows.fitted.any())}")
    ax.text(0, 1.02, "\n".join(lines), transform=ax.transAxes, va="bottom", size=7)
    ax.set_title(style.shorten(agent, 36), loc="left", weight="bold", pad=7 + 9 * len(lines))
    chooses = own.accuracy.notna().any()
    ax.set_xlabel("Model's probability of the answer" if chooses else "Predicted accuracy")
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")


def _explain(figure: Figure, result: Comparison, subsets: list[str]) -> None:
    size = result.subsets.iloc[0]
    notes = [
        f"{counted(size['items'], 'item')}, {counted(size.participants, 'participant')}",
        f"noise ceiling {cell(result.of(PEOPLE), 'ceiling')}",
    ]
    figure.suptitle("; ".join(notes), size=10)
    blue = f", in blue if in the {subsets[-1]}" * (len(subsets) > 1)
    note = f"A point is an item{blue}; brackets are 95% intervals"
    figure.supxlabel(note + f"\n{FITTED}" * bool(result.measures.fitted.any()), size=7)
