"""What the library has learned about whole characters."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

import bpl
from analyses.figures.exhibit import Exhibit, Inputs
from analyses.published import LAKE_2015, RELATIONS, STROKE_COUNTS
from bpl.library import TABULATED
from bpl.model import position_prior
from cogmodels import style
from cogmodels.stats import rounded
from omniglot import IMAGE_SIZE

_COUNTS = np.arange(1, TABULATED + 1)
_AXIS = "Probability (%)"


def statistics(path: Path, inputs: Inputs) -> Exhibit:
    library = bpl.load_library()
    strokes = _beside("Strokes", _COUNTS, library.stroke_count_probs, STROKE_COUNTS)
    names, theirs = zip(*RELATIONS.items(), strict=True)
    relations = _beside("Relation", np.array(names), library.relation_probs, theirs)
    with style.figure_at(path, 7.2, 6.9) as figure:
        figure.set_layout_engine("constrained")
        rows = figure.add_gridspec(3, height_ratios=[1, 1.2, 1.1], hspace=0.03)
        top, middle, bottom = (figure.add_subfigure(rows[n]) for n in range(3))
        left, right = top.subplots(1, 2)
        _draw_bars(left, strokes, "a  Strokes in a character")
        _draw_bars(right, relations, "b  Where a later stroke begins")
        left.legend()
        _draw_sub_strokes(middle, library)
        _draw_starts(bottom, library)
    data = pd.concat([strokes, relations], ignore_index=True)
    text = pd.DataFrame(
        {
            "": data.variable.mask(data.variable.duplicated(), ""),
            "Value": data.value,
            "Ours, %": data.percent.map(rounded),
            "Published, %": data.published_percent.map(rounded),
        }
    )
    return Exhibit(
        f"The prior of the shipped library, {library.origin['source']}, beside that published by "
        f"{LAKE_2015}, from 30 alphabets. Our relations are inferred from where people put the pen "
        "down, and theirs from programs fitted to images. These are the parameters of one fit, so "
        "they have no intervals.",
        data,
        text,
    )


def _beside(variable: str, values: np.ndarray, ours: torch.Tensor, theirs: tuple) -> pd.DataFrame:
    percents = {"percent": 100 * ours.numpy(), "published_percent": theirs}
    return pd.DataFrame({"variable": variable, "value": values.astype(str)} | percents)


def _draw_bars(ax: Axes, rows: pd.DataFrame, title: str) -> None:
    ax.bar(rows.index - 0.2, rows.percent, 0.4, color=style.MEASURED, label="Learned here")
    ax.bar(rows.index + 0.2, rows.published_percent, 0.4, color=style.PUBLISHED, label="Published")
    ax.set_xticks(rows.index, rows.value)
    ax.set_ylabel(_AXIS)
    ax.set_title(title, loc="left", weight="bold")


def _heading(part: SubFigure, title: str) -> None:
    part.suptitle(title, x=0.065, ha="left", size=9, weight="bold")


def _draw_sub_strokes(part: SubFigure, library: bpl.Library) -> None:
    _heading(part, "c  Sub-strokes in a stroke, by the character's strokes")
    axes = part.subplots(2, TABULATED // 2, sharex=True, sharey=True)
    for count, ax, probs in zip(_COUNTS, axes.flat, library.sub_stroke_count_probs, strict=True):
        ax.bar(_COUNTS, 100 * probs.numpy(), color=style.MEASURED)
        name = "1 stroke" if count == 1 else f"{count}{'+' * int(count == TABULATED)} strokes"
        ax.text(1, 0.95, name, transform=ax.transAxes, ha="right", va="top")
    ax.set(xticks=[1, 5, TABULATED], yticks=[0, 50, 100])
    axes[-1, TABULATED // 4].set_xlabel("Sub-strokes")
    part.supylabel(_AXIS, size=8)


def _draw_starts(part: SubFigure, library: bpl.Library) -> None:
    _heading(part, "d  Where on the canvas an independent stroke begins")
    rows, columns = np.indices((IMAGE_SIZE, IMAGE_SIZE))
    points = torch.from_numpy(np.stack([columns, -rows], -1)).double()
    titles = "First stroke", "Second stroke", "Later strokes"
    prior = position_prior(library, torch.arange(len(titles)))
    densities = 100 * prior.log_prob(points[:, :, None]).exp().permute(2, 0, 1).numpy()
    axes = part.subplots(1, len(titles))
    for ax, density, title in zip(axes, densities, titles, strict=True):
        image = ax.imshow(density, "Blues", vmin=0, vmax=densities.max())
        ax.set(xticks=[], yticks=[], xlabel=title)
        ax.spines[:].set(visible=True, color="0.7", linewidth=0.5)
    part.colorbar(image, ax=axes, label=f"{_AXIS} of a pixel", aspect=14)
