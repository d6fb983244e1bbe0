"""A figure for each table, and the paper's Figure 2."""

from itertools import cycle
from pathlib import Path
from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, NullFormatter

from analyses.intervals import draw_heat_map, draw_intervals, draw_published
from analyses.matrix_tables.tables import ALL, OTHERS, Table
from analyses.published import RAVEN_PEOPLE
from cogmodels import style
from copinet.problems.layouts import CONFIGURATION_NAMES
from copinet.problems.settings import OPTIONS

_AXIS = "Accuracy (%), with 95% interval"
_CHANCE = 100 / OPTIONS
_COLOURS = style.MEASURED, *(each for each in style.STROKE_COLOURS if each != style.MEASURED)


def save_table(path: Path, table: Table, accuracy: pd.DataFrame) -> None:
    """`accuracy` is as in the table's CSV file."""
    if table.by_size:
        save_sizes(path, {table: accuracy}, table.title)
    else:
        (_save_transfer if table.transfer else _save_models)(path, table, accuracy)


def save_sizes(
    path: Path, tables: dict[Table, pd.DataFrame], title: str = "Figure 2: training-set size"
) -> None:
    with style.figure_at(path, 4.4 * len(tables), 4) as figure:
        figure.set_layout_engine("constrained", wspace=0.08)
        figure.suptitle(title, size=9)
        for ax, table in zip(_axes(figure, 1, len(tables)), tables, strict=True):
            _draw_sizes(ax, tables[table], table.data_set)


def budget(accuracy: pd.DataFrame) -> str:
    """In words, without its name."""
    return accuracy.budget.iloc[0].partition(": ")[2]


def _axes(figure: Figure, rows: int, columns: int) -> list[Axes]:
    return list(figure.subplots(rows, columns, squeeze=False).flat)


def _caption(accuracy: pd.DataFrame) -> str:
    return f"{fill(f'On {accuracy.problems.iloc[0]}', 64)}\nTrained for {budget(accuracy)}"


def _draw_sizes(ax: Axes, rows: pd.DataFrame, data_set: str) -> None:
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
    ax.set_title(_caption(rows), size=8)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17))


def _save_models(path: Path, table: Table, accuracy: pd.DataFrame) -> None:
    names = list(accuracy.tested_on.unique())
    rows, columns = (2, 4) if len(names) > 1 else (1, 1)
    height = 1.2 + rows * (0.5 + 0.23 * len(accuracy) / len(names))
    with style.figure_at(path, 10 if rows > 1 else 5.6, height) as figure:
        figure.set_layout_engine("constrained", wspace=0.06)
        sizes = f", on {accuracy.training_problems.max():,} problems"
        figure.suptitle(f"{table.title}\n{_caption(accuracy)}{sizes}", size=9)
        for index, (ax, name) in enumerate(zip(_axes(figure, rows, columns), names, strict=True)):
            _draw_models(ax, table, accuracy, name)
            ax.tick_params(labelleft=index % columns == 0)
            ax.set_xlabel(_AXIS if index >= len(names) - columns else "")
        ours = Line2D([], [], color=style.MEASURED, marker="o", ms=4.5, label="Measured here")
        handles = [ours, *ax.get_legend_handles_labels()[0]]
        figure.legend(handles=handles, loc="outside lower center", ncols=4, columnspacing=1.2)


def _draw_models(ax: Axes, table: Table, accuracy: pd.DataFrame, name: str) -> None:
    rows = accuracy[accuracy.tested_on == name]
    estimates = rows[["percent", "low", "high"]].to_numpy(float)
    draw_intervals(ax, list(rows.model), estimates, [style.MEASURED] * len(rows))
    label = f"Published, on {table.data_set} ({table.sizes[-1]:,} training problems)"
    draw_published(ax, rows.published_percent, label)
    if table.family == "raven":
        people = RAVEN_PEOPLE.by_configuration.get(name, RAVEN_PEOPLE.percent)
        label = "People (published, on RAVEN)"
        ax.axvline(people, color=style.PEOPLE, linewidth=1, linestyle="--", label=label, zorder=1)
    ax.axvline(_CHANCE, color="0.5", linewidth=0.7, linestyle=":", label="Chance", zorder=1)
    ax.set_xlim(0, 100)
    count = f"n = {rows.n.max():,}"
    title = f"{name} ({count})" if table.family == "raven" else count
    ax.set_title(title, loc="left", size=8, weight="bold")


def _save_transfer(path: Path, table: Table, accuracy: pd.DataFrame) -> None:
    models = accuracy[accuracy.tested_on != ALL].groupby("model", sort=False)
    tested = [*CONFIGURATION_NAMES, OTHERS]
    with style.figure_at(path, 6.4, 0.7 + 4 * len(models)) as figure:
        figure.set_layout_engine("constrained")
        figure.suptitle(f"{table.title}\n{_caption(accuracy)}", size=9)
        for ax, (model, own) in zip(_axes(figure, len(models), 1), models, strict=True):
            sizes = own.groupby("trained_on", sort=False).training_problems.first()
            counts, cells = own.groupby("tested_on").n.max(), {}
            for row in own.itertuples():
                note = f"{row.low:.0f}-{row.high:.0f}" if row.n else ""
                place = sizes.index.get_loc(row.trained_on), tested.index(row.tested_on)
                cells[place] = row.percent, "not run" if row.run == "not run" else note
            rows = [f"{name} ({n:,})" for name, n in sizes.items()]
            columns = [f"{name}\nn = {counts[name]:,}" for name in CONFIGURATION_NAMES]
            draw_heat_map(ax, rows, [*columns, "The others\ntogether"], cells)
            for n in range(len(CONFIGURATION_NAMES)):  # tested as it was trained
                frame = Rectangle((n - 0.46, n - 0.45), 0.92, 0.9, fill=False, color=style.WRONG)
                ax.add_patch(frame).set_zorder(3)
            ax.axvline(len(tested) - 1.5, color="white", linewidth=4)
            ax.axhline(len(sizes) - 1.5, color="white", linewidth=4)
            ax.set(xlabel="Tested on", ylabel="Trained on (problems)")
            ax.set_title(f"{model}. {_AXIS}; chance is {_CHANCE}", size=8, loc="left")
