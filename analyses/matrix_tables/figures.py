"""A figure for each table, and the paper's Figure 2."""

from itertools import cycle
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullFormatter

from analyses.intervals import draw_intervals
from analyses.matrix_tables.results import Result
from analyses.matrix_tables.tables import ALL, OTHERS
from analyses.published import RAVEN_PEOPLE
from cogmodels import style
from copinet.problems.layouts import CONFIGURATION_NAMES
from copinet.problems.settings import OPTIONS

_AXIS = "Accuracy (%), with 95% interval"
_CHANCE = 100 / OPTIONS
_COLOURS = style.MEASURED, *(each for each in style.STROKE_COLOURS if each != style.MEASURED)


def save_table(path: Path, result: Result) -> None:
    table = result.plan.table
    if table.by_size:
        save_sizes(path, [result], table.title)
    else:
        (_save_transfer if table.transfer else _save_models)(path, result)


def save_sizes(path: Path, results: list[Result], title: str) -> None:
    with style.figure_at(path, 4.4 * len(results), 4) as figure:
        figure.set_layout_engine("constrained", wspace=0.08)
        figure.suptitle(title, size=9)
        for ax, result in zip(_axes(figure, 1, len(results)), results, strict=True):
            _draw_sizes(ax, result)


def _axes(figure: Figure, rows: int, columns: int) -> list[Axes]:
    return list(figure.subplots(rows, columns, squeeze=False).flat)


def _caption(result: Result) -> str:
    plan = result.plan
    return f"{fill(f'On {plan.problems.label}', 64)}\nBudget {plan.budget}"


def _draw_sizes(ax: Axes, result: Result) -> None:
    rows, data_set = result.accuracy, result.plan.table.data_set
    for (model, own), colour in zip(rows.groupby("model", sort=False), cycle(_COLOURS)):
        ran = own[own.n > 0]
        ax.vlines(ran.training_problems, ran.low, ran.high, color=colour, linewidth=1.1)
        label = f"{model}, measured here (n = {ran.n.max():,})"
        ax.plot(ran.training_problems, ran.percent, "o-", c=colour, ms=4, lw=1, label=label)
        if own.published_percent.notna().any():
            theirs = own.published_training_problems, own.published_percent
            label = f"{model}, published, on {data_set}"
            ax.plot(*theirs, "^--", c=style.PUBLISHED, ms=4, lw=1, label=label)
    ax.axhline(_CHANCE, color="0.5", linewidth=0.7, linestyle=":", label="Chance")
    ax.set(xscale="log", ylim=(0, 100), xlabel="Problems in the training set", ylabel=_AXIS)
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.set_title(_caption(result), size=8)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17))


def _save_models(path: Path, result: Result) -> None:
    table, names = result.plan.table, list(result.accuracy.tested_on.unique())
    rows, columns = (2, 4) if len(names) > 1 else (1, 1)
    height = 1.2 + rows * (0.5 + 0.23 * len(result.plan.rows))
    with style.figure_at(path, 10 if rows > 1 else 5.6, height) as figure:
        figure.set_layout_engine("constrained", wspace=0.06)
        sizes = f"; {len(result.plan.problems.train):,} training problems"
        figure.suptitle(f"{table.title}\n{_caption(result)}{sizes}", size=9)
        for index, (ax, name) in enumerate(zip(_axes(figure, rows, columns), names, strict=True)):
            _draw_models(ax, result, name)
            ax.tick_params(labelleft=index % columns == 0)
            ax.set_xlabel(_AXIS if index >= len(names) - columns else "")
        ours = Line2D([], [], color=style.MEASURED, marker="o", ms=4.5, label="Measured here")
        handles = [ours, *ax.get_legend_handles_labels()[0]]
        figure.legend(handles=handles, loc="outside lower center", ncols=4, columnspacing=1.2)


def _draw_models(ax: Axes, result: Result, name: str) -> None:
    rows, table = result.tested_on(name), result.plan.table
    estimates = rows[["percent", "low", "high"]].to_numpy(float)
    draw_intervals(ax, list(rows.model), estimates, [style.MEASURED] * len(rows))
    if rows.published_percent.notna().any():
        label = f"Published, on {table.data_set} ({table.sizes[-1]:,} training problems)"
        theirs = rows.published_percent, rows.index + 0.36  # clear of our figure's label
        ax.plot(*theirs, "^", color=style.PUBLISHED, ms=3.5, label=label, clip_on=False)
    if table.family == "raven":
        people = RAVEN_PEOPLE.by_configuration.get(name, RAVEN_PEOPLE.percent)
        label = "People (published, on RAVEN)"
        ax.axvline(people, color=style.PEOPLE, linewidth=1, linestyle="--", label=label, zorder=1)
    ax.axvline(_CHANCE, color="0.5", linewidth=0.7, linestyle=":", label="Chance", zorder=1)
    for row in rows.index[1::2]:
        ax.axhspan(row - 0.42, row + 0.58, color="0.96", linewidth=0, zorder=0)
    ax.set_xlim(0, 100)
    count = f"n = {rows.n.max():,}"
    title = f"{name} ({count})" if table.family == "raven" else count
    ax.set_title(title, loc="left", size=8, weight="bold")


def _save_transfer(path: Path, result: Result) -> None:
    models = result.accuracy.groupby("model", sort=False)
    tested = [*CONFIGURATION_NAMES, OTHERS]
    with style.figure_at(path, 6.4, 0.7 + 4 * len(models)) as figure:
        figure.set_layout_engine("constrained")
        figure.suptitle(f"{result.plan.table.title}\n{_caption(result)}", size=9)
        for ax, (model, own) in zip(_axes(figure, len(models), 1), models, strict=True):
            sizes = own.groupby("trained_on", sort=False).training_problems.first()
            grid = np.full((len(sizes), len(tested)), np.nan)
            for row in own[own.tested_on != ALL].itertuples():
                y, x = sizes.index.get_loc(row.trained_on), tested.index(row.tested_on)
                grid[y, x], ink = row.percent, "white" if row.percent > 60 else "black"
                cell = f"{row.percent:.0f}\n({row.low:.0f}-{row.high:.0f})" if row.n else ""
                weight = "bold" if row.trained_on == row.tested_on else "normal"
                cell = "not run" if row.run == "not run" else cell
                ax.text(x, y, cell, ha="center", va="center", color=ink, size=7, weight=weight)
            ax.imshow(grid, cmap="Blues", vmin=0, vmax=100, aspect="auto")
            counts = own.groupby("tested_on").n.max()
            labels = [f"{name}\nn = {counts[name]:,}" for name in CONFIGURATION_NAMES]
            ax.set_xticks(range(len(tested)), [*labels, "The others\ntogether"])
            ax.set_yticks(range(len(sizes)), [f"{name} ({n:,})" for name, n in sizes.items()])
            ax.axvline(len(tested) - 1.5, color="white", linewidth=4)
            ax.axhline(len(sizes) - 1.5, color="white", linewidth=4)
            ax.set(xlabel="Tested on", ylabel="Trained on (problems)")
            ax.set_title(f"{model}. {_AXIS}; chance is {_CHANCE}", size=8, loc="left")
            ax.tick_params(length=0)
            ax.spines[:].set_visible(False)
