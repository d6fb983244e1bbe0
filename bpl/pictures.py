"""Pictures of parses, classifications and samples."""

from collections.abc import Sequence

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from bpl.inference.posterior import Posterior

# The order of strokes. The first seven are Okabe and Ito's, which suit colour-blind readers.
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#7B3294")
FAINT_INK = "#D9D9D9"


def draw_image(ax: Axes, image: np.ndarray, ink: str = "black") -> None:  # bool [105, 105]
    ax.imshow(image, cmap=ListedColormap(["white", ink]), vmin=0, vmax=1, interpolation="nearest")
    ax.set(xticks=[], yticks=[], xlim=(-0.5, 104.5), ylim=(104.5, -0.5))
    for spine in ax.spines.values():
        spine.set(color="0.7", linewidth=0.5)


def draw_strokes(ax: Axes, image: np.ndarray, strokes: Sequence[np.ndarray]) -> None:
    """Pen paths [points, 2] over an image: coloured in order, each numbered at its start."""
    draw_image(ax, image, FAINT_INK)
    outline = [patheffects.withStroke(linewidth=1.8, foreground="white")]
    for n, path in enumerate(strokes):
        colour, points = COLOURS[n % len(COLOURS)], path * [1, -1]
        ax.plot(*points.T, color=colour, linewidth=1.4, solid_capstyle="round")
        ax.plot(*points[0], "o", color=colour, markersize=4, markeredgecolor="white", mew=0.5, zorder=3)
        # The number stands behind the start, where its own stroke is not.
        ahead = points[min(5, len(points) - 1)] - points[0]
        x, y = np.clip(points[0] - 7 * ahead / max(np.hypot(*ahead), 1e-6), 5, 99)
        label = ax.text(x, y, str(n + 1), color=colour, ha="center", va="center", zorder=4)
        label.set(fontsize=7, fontweight="bold", path_effects=outline)


def draw_parse(ax: Axes, posterior: Posterior, rank: int = 0) -> None:
    """An image with one of its programs, by default the likeliest."""
    draw_strokes(ax, posterior.image, posterior.strokes(rank))
