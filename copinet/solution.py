"""A picture of one problem and what a model makes of its options."""

from pathlib import Path

import numpy as np
from matplotlib.patches import Rectangle

from cogmodels.style import MEASURED, figure_at
from copinet.problems.sheet import draw_problem

_GAP = 0.3  # panel sides below each row of options


def save_solution(
    path: Path,
    panels: np.ndarray,  # [8 + options, side, side]
    answer: int,
    probabilities: np.ndarray,  # [options]
    title: str,
) -> None:
    with figure_at(path, 4, 6) as figure:
        axes = figure.subplots()
        for option, (x, y) in enumerate(draw_problem(axes, panels, answer, gap=_GAP)):
            chance, weight = probabilities[option], "normal"
            if option == probabilities.argmax():
                weight = "bold"
            axes.add_patch(Rectangle((x, y + 1.05), 1, 0.07, color="0.9", linewidth=0))
            axes.add_patch(Rectangle((x, y + 1.05), chance, 0.07, color=MEASURED, linewidth=0))
            label = f"{option}: {chance:.1%}"
            axes.text(x + 0.5, y + 1.16, label, ha="center", va="top", weight=weight)
        axes.set_title(title)
        note = "Each option's probability. Bold: the model's choice. Green: the answer."
        axes.text(0.5, -0.01, note, size=6.5, ha="center", va="top", transform=axes.transAxes)
