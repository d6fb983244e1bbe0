"""The figure: a model's error beside the published ones, and run by run."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analyses import published
from analyses.intervals import draw_intervals
from analyses.oneshot.results import Result
from cogmodels import style

_MAX_RUN_LABELS = 20


def save_comparison(path: Path, result: Result) -> None:
    with style.figure_at(path, 10, 4.2) as figure:
        figure.set_layout_engine("constrained", wspace=0.06)
        overall, by_run = figure.subplots(1, 2)
        figure.suptitle(f"One-shot classification: {result.model} on {result.data}", size=11)
        _draw_overall(overall, result)
        _draw_runs(by_run, result)


def _draw_overall(ax: Axes, result: Result) -> None:
    own = result.overall
    ranked = sorted(published.ONE_SHOT_ERRORS, key=lambda row: row.percent)
    estimates = np.array(
        [(own.percent, own.low, own.high), *((row.percent, *row.interval) for row in ranked)]
    )
    colours = [style.PEOPLE if row is published.PEOPLE else style.PUBLISHED for row in ranked]
    draw_intervals(
        ax,
        [f"{result.model} (n = {own.n})", *(row.agent for row in ranked)],
        estimates,
        [style.MEASURED, *colours],
        [0, *(n + 2.6 for n in range(len(ranked)))],
    )
    heading = f"Published, official trials (n = {published.ONE_SHOT_TRIALS})"
    if not result.comparable:
        heading += ": not comparable"
    ax.axhline(0.9, color="0.8", linewidth=0.6)
    ax.text(0.02, 1.6, heading, transform=ax.get_yaxis_transform(), va="center", style="italic")
    ax.get_yticklabels()[0].set(color=style.MEASURED, weight="bold")
    ax.set(xlim=(0, min(100, 1.12 * estimates.max())), xlabel="Error (%), with 95% interval")
    ax.set_title("a  Overall", loc="left", weight="bold")


def _draw_runs(ax: Axes, result: Result) -> None:
    names, rates = list(result.by_run), list(result.by_run.values())
    places = range(len(rates))
    lows, highs = zip(*((rate.low, rate.high) for rate in rates), strict=True)
    ax.axhspan(
        result.overall.low, result.overall.high, color=style.MEASURED, alpha=0.12, linewidth=0
    )
    ax.axhline(result.overall.percent, color=style.MEASURED, linewidth=1, label="Overall")
    if result.comparable:
        ax.axhline(
            published.PEOPLE.percent,
            color=style.PEOPLE,
            linestyle="--",
            label="People\n(published)",
        )
    ax.vlines(places, lows, highs, color=style.MEASURED, linewidth=0.8, alpha=0.6)
    percents = [rate.percent for rate in rates]
    ax.plot(places, percents, "o", color=style.MEASURED, markersize=3.5, clip_on=False, zorder=3)

    step = math.ceil(len(names) / _MAX_RUN_LABELS)
    labels = [style.shorten(name, 16) for name in names[::step]]
    ax.set_xticks(places[::step], labels, rotation=90 if len(names) > 4 else 0)
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    fewest, most = min(rate.n for rate in rates), max(rate.n for rate in rates)
    sizes = f"{fewest}" if fewest == most else f"{fewest} to {most}"
    ax.set(xlim=(-0.7, len(rates) - 0.3), ylim=(0, min(100, 1.05 * max(highs))))
    ax.set_ylabel("Error (%), with 95% interval")
    ax.set_title(f"b  By run (n = {sizes} each)", loc="left", weight="bold")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.6)
