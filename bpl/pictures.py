"""Pictures of parses, classifications and samples."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import SupportsFloat

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from bpl import motor
from bpl.api import Classification
from bpl.generate.drawing import Samples
from bpl.inference.posterior import Posterior
from cogmodels import style

PANEL, PANEL_PITCH, ROW_PITCH, HEADING = 1.0, 1.05, 1.33, 0.25  # inches
MOST_ROWS, RUNNERS_UP = 20, 3
SAMPLE_ROWS, SAMPLE_COLUMNS = 8, 8
MOST_IN_GRID, CELL = 64, 0.8  # images; inches


def draw_image(ax: Axes, image: np.ndarray, ink: str = "black") -> None:  # bool [105, 105]
    ax.imshow(image, cmap=ListedColormap(["white", ink]), vmin=0, vmax=1, interpolation="nearest")
    ax.set(xticks=[], yticks=[], xlim=(-0.5, 104.5), ylim=(104.5, -0.5))
    for spine in ax.spines.values():
        spine.set(visible=True, color="0.7", linewidth=0.5)


def draw_grid(ax: Axes, images: Sequence[np.ndarray] | np.ndarray, columns: int) -> None:
    """Images [105, 105] in rows of `columns`, with thin lines between them."""
    rows, side = -(-len(images) // columns), len(images[0])
    blanks = np.zeros((rows * columns - len(images), side, side), bool)
    cells = np.concatenate([np.asarray(images), blanks]).reshape(rows, columns, side, side)
    ax.imshow(np.block(list(map(list, cells))), cmap="gray_r", extent=(0, columns, rows, 0))
    ax.hlines(range(1, rows), 0, columns, color="0.85", linewidth=0.5)
    ax.vlines(range(1, columns), 0, rows, color="0.85", linewidth=0.5)
    ax.set(xticks=[], yticks=[], anchor="NW")
    ax.spines[:].set(visible=True, color="0.5", linewidth=0.6)


def _label_place(start: np.ndarray, lines: np.ndarray, labels: list[np.ndarray]) -> np.ndarray:
    """The place around a start that is clearest of other labels, and then of lines."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    places = np.clip(start + 9 * np.column_stack([-np.cos(angles), -np.sin(angles)]), 6, 98)
    room = 4 * cdist(places, labels).min(1).clip(max=8.9) + cdist(places, lines).min(1)
    return places[room.argmax()]


def draw_strokes(ax: Axes, image: np.ndarray, strokes: Sequence[np.ndarray]) -> None:
    """Pen paths [points, 2] over an image: coloured in order, each numbered at its start."""
    draw_image(ax, image, style.FAINT_INK)
    outline = [patheffects.withStroke(linewidth=1.8, foreground="white")]
    lines = np.concatenate(strokes) * [1, -1]
    labels = [path[0] * [1, -1] for path in strokes]  # numbers also keep clear of the dots
    for n, path in enumerate(strokes):
        colour, points = style.STROKE_COLOURS[n % len(style.STROKE_COLOURS)], path * [1, -1]
        ax.plot(*points.T, color=colour, linewidth=1.4, solid_capstyle="round")
        ax.plot(
            *points[0], "o", color=colour, markersize=4, markeredgecolor="white", mew=0.5, zorder=3
        )
        x, y = _label_place(points[0], lines, labels)
        labels.append(np.array([x, y]))
        label = ax.text(x, y, str(n + 1), color=colour, ha="center", va="center", zorder=4)
        label.set(fontsize=7, fontweight="bold", path_effects=outline)


def draw_parse(ax: Axes, posterior: Posterior, rank: int = 0) -> None:
    """An image with one of its programs, by default the likeliest."""
    draw_strokes(ax, posterior.image, posterior.strokes(rank))


@contextmanager
def sheet(path: Path | str, rows: float, columns: float, title: str) -> Iterator[Figure]:
    """A figure with room for rows and columns of `panel`s."""
    with style.figure_at(Path(path), columns * PANEL_PITCH, rows * ROW_PITCH + HEADING) as figure:
        figure.text(0, 1, title, va="top")
        yield figure


def panel(figure: Figure, row: float, column: float, caption: str = "") -> Axes:
    """Placing axes directly takes a fraction of a layout engine's time."""
    width, height = figure.get_size_inches()
    left, bottom = column * PANEL_PITCH, height - HEADING - row * ROW_PITCH - PANEL
    ax = figure.add_axes((left / width, bottom / height, PANEL / width, PANEL / height))
    ax.set_xlabel(caption, size=6.5, labelpad=2)
    return ax


def save_parses(path: Path | str, name: str, posterior: Posterior) -> None:
    """An image, then its programs with their log-probabilities and weights."""
    count = len(posterior.programs)
    title = "Programs, likeliest first. Strokes are numbered in order and begin at the dots."
    with sheet(path, 1, count + 1, title) as figure:
        draw_image(panel(figure, 0, 0, style.shorten(name, 20)), posterior.image)
        for rank, (score, weight) in enumerate(
            zip(posterior.log_joints, posterior.weights, strict=True)
        ):
            caption = f"log P = {_signed(score)}\nweight {weight:.2f}"
            draw_parse(panel(figure, 0, rank + 1, caption), posterior, rank)


def save_choices(
    path: Path, result: Classification, class_names: Sequence[str], test_names: Sequence[str]
) -> None:
    """The first test images, each beside its best few classes and their two-way scores."""
    shown, best = min(len(test_names), MOST_ROWS), min(len(class_names), RUNNERS_UP + 1)
    title = "Test images (left) and their best classes, with the two-way score."
    if shown < len(test_names):
        title += f" First {shown} of {len(test_names)}."
    class_names, test_names = _endings(class_names), _endings(test_names)
    with sheet(path, shown, best + 2, title) as figure:
        for row, scores in enumerate(result.two_way_scores[:shown]):
            caption = style.shorten(test_names[row], 18)
            draw_parse(panel(figure, row, 0, caption), result.test_posteriors[row])
            for place, n in enumerate(np.argsort(-scores, kind="stable")[:best]):
                caption = f"{style.shorten(class_names[n], 18)}\n{_signed(scores[n])}"
                ax = panel(figure, row, place + 1.25, caption)
                draw_parse(ax, result.class_posteriors[n])
                if place == 0:
                    ax.spines[:].set(color="black", linewidth=1)


def save_samples(path: Path, samples: Samples, model: str = "BPL") -> None:
    """The first characters: each one's strokes, then its first few tokens."""
    count, tokens = samples.images.shape[:2]
    drawn = min(tokens, SAMPLE_COLUMNS - 1)
    across = SAMPLE_COLUMNS // (drawn + 1)
    shown = min(count, across * SAMPLE_ROWS)
    title = f"Characters generated from the prior of {model}: strokes, then drawings."
    if (shown, drawn) != (count, tokens):
        title += f" {shown * drawn} of {count * tokens} drawings."
    sketches = motor.stroke_splines(samples.programs.select(range(0, shown * tokens, tokens)))
    with sheet(path, -(-shown // across), SAMPLE_COLUMNS + 1, title) as figure:
        for n, sketch in enumerate(sketches):
            row, column = n // across, n % across * (drawn + 1.2)
            ax = panel(figure, row, column, f"character {n + 1}")
            draw_strokes(ax, samples.images[n, 0], motor.pen_paths(sketch))
            for token in range(drawn):
                draw_image(panel(figure, row, column + token + 1), samples.images[n, token])


def save_grids(path: Path, grids: dict[str, Sequence[np.ndarray] | np.ndarray]) -> None:
    """Titled sets of images side by side, all at one scale. Of a large set, the first are shown."""
    shown = {title: images[:MOST_IN_GRID] for title, images in grids.items()}
    rows = math.isqrt(max(map(len, shown.values())))
    columns = [-(-len(images) // rows) for images in shown.values()]
    with style.figure_at(path, CELL * (sum(columns) + len(grids) / 2), CELL * rows) as figure:
        axes = figure.subplots(1, len(grids), squeeze=False, width_ratios=columns)[0]
        figure.subplots_adjust(0, 0, 1, 1, wspace=0.5 / np.mean(columns))
        for ax, across, (title, images) in zip(axes, columns, shown.items(), strict=True):
            draw_grid(ax, images, across)
            part = f" ({len(images)} of {len(grids[title]):,})" * (len(images) < len(grids[title]))
            ax.set_title(title + part, loc="left", size=8)


def _endings(names: Sequence[str]) -> list[str]:
    """The files' names and, if they lie in several folders, the folders' too."""
    depth = 1 if len({Path(name).parent for name in names}) == 1 else 2
    return ["/".join(Path(name).parts[-depth:]) for name in names]


def _signed(score: SupportsFloat) -> str:
    return f"{float(score):.0f}".replace("-", "\N{MINUS SIGN}")
