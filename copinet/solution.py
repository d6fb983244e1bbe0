"""A picture of one problem and what a model makes of its options."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.patches import Rectangle

from cogmodels.style import MEASURED, figure_at
from copinet.pictures.items import PictureItem
from copinet.problems.sheet import draw_problem

_GAP = 0.3  # panel sides below each row of options


def save_solution(
    path: Path,
    item: PictureItem,
    probabilities: np.ndarray,  # [options]
    title: str,
    rules: list[str],
) -> None:
    """Shows the panels as the model got them, so that a wrong cut can be seen."""
    panels = np.concatenate([item.context, item.options])
    with figure_at(path, 4, 3.4 + 1.3 * -(-len(item.options) // 4)) as figure:
        axes = figure.subplots()
        for chance, (option, (x, y)) in zip(
            probabilities, enumerate(draw_problem(axes, panels, item.answer, gap=_GAP)), strict=True
        ):
            weight = "bold" if chance == probabilities.max() else "normal"
            axes.add_patch(Rectangle((x, y + 1.05), 1, 0.07, color="0.9", linewidth=0))
            axes.add_patch(Rectangle((x, y + 1.05), chance, 0.07, color=MEASURED, linewidth=0))
            label = f"{option}: {chance:.1%}"
            axes.text(x + 0.5, y + 1.16, label, ha="center", va="top", weight=weight)
        axes.set_title(title)
        note = "Each option's probability. Bold: the model's choice."
        note += " Green: the answer." * (item.answer is not None)
        unbroken = (each.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}") for each in rules)
        found = [textwrap.fill(each, 68, subsequent_indent="    ") for each in unbroken]
        text = "\n".join([note, *[""] * bool(found), *found])
        axes.text(0.01, -0.01, text, size=6.5, va="top", transform=axes.transAxes, linespacing=1.4)
