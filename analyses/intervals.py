"""Means with intervals that allow for alike observations, and how they are drawn."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from cogmodels.stats import cluster_bootstrap_interval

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
) -> None:
    """A row for each label, from the top down."""
    for row, ((value, low, high), colour) in enumerate(zip(estimates, colours, strict=True)):
        ax.plot([low, high], [row, row], color=colour, linewidth=1.4, clip_on=False)
        ax.plot(value, row, "o", color=colour, markersize=4.5, clip_on=False, zorder=3)
        end = np.fmax(value, high), row
        label = ax.annotate(f"{value:.1f}", end, (4, 0), textcoords="offset points", va="center")
        label.set(size=7, bbox={"color": "white", "pad": 0.5})  # over any reference line
    ax.set_yticks(range(len(labels)), labels)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(len(labels) - 0.4, -0.6)
