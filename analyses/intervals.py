"""Means with intervals that allow for alike observations, and how estimates are drawn."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from cogmodels import style
from cogmodels.stats import cluster_bootstrap_interval, rounded

FEWEST_CLUSTERS = 10  # resampling fewer gives an interval that is far too narrow
RESAMPLES = 2000


def clustered_mean(values: ArrayLike, clusters: ArrayLike, name: str = "mean") -> dict[str, float]:
    """The mean of the values that are not NaN, and the 95% interval from resampling clusters."""
    known = ~np.isnan(values := np.asarray(values, float))
    values, clusters = values[known], np.asarray(clusters)[known]
    low = high = np.nan
    if len(np.unique(clusters)) >= FEWEST_CLUSTERS:
        low, high = cluster_bootstrap_interval(values, clusters, resamples=RESAMPLES)
    return {
        name: values.mean() if len(values) else np.nan,
        f"{name}_low": low,
        f"{name}_high": high,
    }


def draw_intervals(
    ax: Axes,
    labels: Sequence[str],
    estimates: np.ndarray,  # [labels, 3] each value, and the ends of its interval
    colours: Sequence[str],
    places: Sequence[float] | None = None,
    form: str = ".1f",
) -> None:
    """A row for each label, from the top down: at 0, 1, 2, ... unless `places` leave gaps."""
    places = places or range(len(labels))
    for row, (value, low, high), colour in zip(places, estimates, colours, strict=True):
        ax.plot([low, high], [row, row], color=colour, linewidth=1.4, clip_on=False)
        ax.plot(value, row, "o", color=colour, markersize=4.5, clip_on=False, zorder=3)
        end = np.fmax(value, high), row
        label = ax.annotate(
            rounded(value, form), end, (4, 0), textcoords="offset points", va="center"
        )
        label.set(size=7, bbox={"color": "white", "pad": 0.5})  # over any reference line
    ax.set_yticks(places, labels)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(places[-1] + 0.6, -0.6)


def draw_published(ax: Axes, percents: ArrayLike, label: str) -> None:
    """A marker below each row of `draw_intervals` that has a value, and stripes to tell whose."""
    percents = np.asarray(percents, float)
    rows = np.arange(len(percents))
    if not np.isnan(percents).all():
        below = rows + 0.36  # clear of our figure's label
        ax.plot(
            percents, below, "^", c=style.PUBLISHED, ms=3.5, label=label, clip_on=False, zorder=4
        )
    for row in rows[1::2]:
        ax.axhspan(row - 0.42, row + 0.58, color="0.96", linewidth=0, zorder=0)


def draw_heat_map(
    ax: Axes,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Mapping[tuple[int, int], tuple[float, str]],
    otherwise: str = "",
) -> None:
    """`cells` gives, by row and column, a percentage and a note to go below it, or NaN and why."""
    grid = np.full((len(rows), len(columns)), np.nan)
    for y, x in np.ndindex(grid.shape):
        grid[y, x], note = cells.get((y, x), (np.nan, otherwise))
        if np.isnan(grid[y, x]):
            ax.text(x, y, note, ha="center", va="center", color="0.5", size=6)
        else:
            ink = "white" if grid[y, x] > 60 else "black"
            ax.text(x, y, f"{grid[y, x]:.0f}", ha="center", va="bottom", color=ink, size=9)
            ax.text(x, y + 0.08, note, ha="center", va="top", color=ink, size=6)
    ax.pcolormesh(range(len(columns)), range(len(rows)), grid, cmap="Blues", vmin=0, vmax=100)
    ax.set_xticks(range(len(columns)), columns)
    ax.set_yticks(range(len(rows)), rows)
    ax.invert_yaxis()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
