"""Pictures of problems."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from cogmodels.storage import atomic_path
from copinet.problems.layouts import CONFIGURATIONS
from copinet.problems.records import Problems
from copinet.problems.render import render
from copinet.problems.rules import ATTRIBUTES, CONSTANT, RULES
from copinet.problems.settings import CONTEXT, PUBLISHED_SIDE

_RIGHT = "#009E73"  # Okabe and Ito's green
_PITCH = 1.08  # panel sides from one panel to the next
_COLUMNS = 4


def draw_problem(
    axes: Axes, panels: np.ndarray, answer: int, *, gap: float = 0
) -> list[tuple[float, float]]:
    """Draw `panels` [16, side, side], framing the answer. Gives each option's top left corner.

    A panel's side is 1 in the axes' units, and y runs downwards. `gap` is room to leave below
    each row of options.
    """
    matrix = [((place % 3 + 0.5) * _PITCH, place // 3 * _PITCH) for place in range(CONTEXT + 1)]
    count = len(panels) - CONTEXT
    options = [
        (place % 4 * _PITCH, 3.25 * _PITCH + place // 4 * (_PITCH + gap)) for place in range(count)
    ]
    for panel, (x, y) in zip(panels, matrix[:CONTEXT] + options, strict=True):
        axes.imshow(panel, cmap="gray", vmin=0, vmax=255, extent=(x, x + 1, y + 1, y))
    for corner in matrix + options:
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, color="0.55", linewidth=0.5))
    axes.add_patch(Rectangle(options[answer], 1, 1, fill=False, color=_RIGHT, linewidth=2))
    axes.text(matrix[-1][0] + 0.5, matrix[-1][1] + 0.5, "?", size=16, ha="center", va="center")
    axes.set(xlim=(-0.05, 4 * _PITCH), ylim=(options[-1][1] + _PITCH + gap, -0.05))
    axes.set_axis_off()
    return options


def save_sheet(path: Path, problems: Problems, caption: str) -> None:
    """A contact sheet of a few problems, with their rules."""
    rows = len(problems) // _COLUMNS + 1  # the last cell holds the caption
    figure = Figure(figsize=(2.6 * _COLUMNS, 3.9 * rows), dpi=200)
    cells = figure.subplots(rows, _COLUMNS, gridspec_kw={"hspace": 0.3, "wspace": 0.15}).ravel()
    for row, panels in enumerate(render(problems, PUBLISHED_SIDE).numpy()):
        configuration, axes = CONFIGURATIONS[int(problems.configurations[row])], cells[row]
        draw_problem(axes, panels, int(problems.answers[row]))
        axes.set_title(configuration.name, size=10, weight="bold")
        lines = []
        for component, rules in zip(configuration.components, problems.rules[row], strict=False):
            prefix = f"{component.name}: " if len(configuration.components) > 1 else ""
            lines += [prefix + line for line in _name_rules(rules.tolist())]
        axes.text(0.01, -0.01, "\n".join(lines), size=7, va="top", transform=axes.transAxes)
    for axes in cells[len(problems) :]:
        axes.set_axis_off()
    cells[-1].text(0.05, 0.5, caption, size=8, va="center", linespacing=1.5)
    with atomic_path(path) as temporary:
        figure.savefig(temporary, bbox_inches="tight", pad_inches=0.15)


def _name_rules(rules: list[int]) -> list[str]:
    lines = []
    for rule in range(CONSTANT + 1, len(RULES)):
        if ruled := [name for name, each in zip(ATTRIBUTES, rules, strict=True) if each == rule]:
            line = f"{RULES[rule]} in {', '.join(ruled)}"
            lines.append(line.lower().replace("_", " ").replace("color", "colour"))
    return lines or ["all constant"]
