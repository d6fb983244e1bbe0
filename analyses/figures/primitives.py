"""The library's primitives, and which follow which."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import bpl
from analyses.figures.characters import around, draw_path
from analyses.figures.exhibit import Exhibit, Inputs
from bpl import splines
from cogmodels import style

ROWS, COLUMNS, SEEDS, FOLLOWERS = 7, 9, 6, 4
PITCH = 72  # pixels of the canvas
LEAST_SEED = 25  # pixels across: the shape of a smaller one is hard to see


def typical_paths(library: bpl.Library) -> np.ndarray:  # [primitives, points, 2]
    """Each primitive's mean shape at its mean scale."""
    scales = library.scale_concentrations / library.scale_rates
    return splines.evaluate((library.shape_means * scales[:, None, None]).numpy())


def primitives(path: Path, inputs: Inputs) -> Exhibit:
    library = bpl.load_library()
    lines, shares = typical_paths(library), library.primitive_probs.numpy()
    commonest = np.argsort(-shares, kind="stable")
    step = len(lines) // (ROWS * COLUMNS)
    transitions = _transitions(library, commonest, lines)
    with style.figure_at(path, 8.6, 3.9) as figure:
        figure.set_layout_engine("constrained", wspace=0.08)
        left, right = figure.subplots(1, 2, width_ratios=[COLUMNS / ROWS, (FOLLOWERS + 1) / SEEDS])
        for n, line in enumerate(lines[commonest[::step][: ROWS * COLUMNS]]):
            draw_path(left, line + around(_place(*divmod(n, COLUMNS)), line), "black", 1.1)
        _finish(left, ROWS, COLUMNS, f"a  {ROWS * COLUMNS} of the {len(lines)} primitives")
        for row, (seed, own) in enumerate(transitions.groupby("primitive", sort=False)):
            _draw_transitions(right, row, lines[seed], lines[own.follower], own.percent)
        _finish(right, SEEDS, FOLLOWERS + 1, "b  A primitive, and its likeliest followers")
    return Exhibit(
        f"The primitives of the shipped library, {library.origin['source']} "
        f"({library.origin['sub_strokes']:,} sub-strokes). Each is drawn with its mean shape and "
        f"size, from the dot. (a) One in every {step}, from the commonest down; a cell is {PITCH} "
        "pixels wide. (b) The large primitives that best predict the next one, each with its "
        "likeliest followers in blue and their probabilities, given that the stroke goes on; rows "
        "are scaled to fit. These are the parameters of one fit, so they have no intervals."
    )


def _transitions(library: bpl.Library, commonest: np.ndarray, lines: np.ndarray) -> pd.DataFrame:
    probs = library.next_log_probs.exp().numpy()
    followers = np.argsort(-probs, axis=1, kind="stable")[:, :FOLLOWERS]
    best = np.take_along_axis(probs, followers, 1)
    large = commonest[np.ptp(lines, axis=1).max(1)[commonest] > LEAST_SEED]
    seeds = large[np.argsort(-best[large].sum(1), kind="stable")[:SEEDS]]
    return pd.DataFrame(
        {
            "primitive": seeds.repeat(FOLLOWERS),
            "follower": followers[seeds].ravel(),
            "percent": 100 * best[seeds].ravel(),
        }
    )


def _draw_transitions(
    ax: Axes, row: int, first: np.ndarray, followers: np.ndarray, percents: pd.Series
) -> None:
    joined = followers + first[-1] - followers[:, :1]
    widest = max(np.ptp(np.concatenate([first, line]), axis=0).max() for line in joined)
    first, joined = (0.72 * PITCH / widest * each for each in (first, joined))
    draw_path(ax, first + around(_place(row, 0), first), "black", 1.1)
    for column, (line, percent) in enumerate(zip(joined, percents, strict=True), 1):
        x, y = _place(row, column)
        shift = around((x, y + 5), np.concatenate([first, line]))
        draw_path(ax, first + shift, "0.65", 1.1)
        ax.plot(*(line + shift).T, color=style.MEASURED, linewidth=1.3)
        ax.text(x + 0.46 * PITCH, y - 0.44 * PITCH, f"{percent:.0f}%", size=6, ha="right")


def _place(row: int, column: int) -> tuple[float, float]:
    return (column + 0.5) * PITCH, -(row + 0.5) * PITCH


def _finish(ax: Axes, rows: int, columns: int, title: str) -> None:
    right, bottom = columns * PITCH, -rows * PITCH
    across = ax.hlines(np.linspace(bottom, 0, rows + 1), 0, right)
    down = ax.vlines(np.linspace(0, right, columns + 1), bottom, 0)
    for lines in (across, down):
        lines.set(color="0.88", linewidth=0.5, zorder=0, clip_on=False)
    ax.set(xlim=(0, right), ylim=(bottom, 0), aspect="equal", anchor="N")
    ax.set_title(title, loc="left", weight="bold")
    ax.set_axis_off()
