"""Programs for other software: pen coordinates as CSV, and still drawings as SVG."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from bpl import motor
from bpl.animation import INK_WIDTH, ZOOM
from bpl.generate.drawing import Samples
from bpl.inference.posterior import Posterior
from bpl.ink.constants import CANVAS
from cogmodels.storage import atomic_path
from omniglot import Seen


def all_strokes(programs: Posterior | Samples) -> list[list[np.ndarray]]:
    """For each program or drawing, its pen paths [points, 2]."""
    return list(map(motor.pen_paths, motor.stroke_splines(programs.programs)))


def pen_table(programs: Posterior | Samples, seen: Seen | None = None) -> pd.DataFrame:
    """A row for each point, in the order of drawing. With `seen`, also its place in the picture."""
    drawings = all_strokes(programs)
    paths = [(n, turn, path) for n, one in enumerate(drawings) for turn, path in enumerate(one)]
    points = np.concatenate([path for _, _, path in paths])
    drawing, stroke = np.repeat([p[:2] for p in paths], [len(p[2]) for p in paths], axis=0).T
    if isinstance(programs, Posterior):
        owners = {"program": drawing}
    else:
        character, token = np.divmod(drawing, programs.images.shape[1])
        owners = {"character": character, "token": token}
    table = pd.DataFrame(owners | {"stroke": stroke}) + 1
    table[["x", "y"]] = points
    if seen is not None:
        table[["column", "row"]] = seen.in_picture(points)
    return table


def save_pen(path: Path | str, programs: Posterior | Samples, seen: Seen | None = None) -> None:
    with atomic_path(path) as temporary:
        pen_table(programs, seen).round(2).to_csv(temporary, index=False, lineterminator="\n")


def save_svg(path: Path | str, strokes: Sequence[np.ndarray]) -> None:
    """One drawing on no background, with a line for each of its pen paths [points, 2]."""
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-0.5 -0.5 {CANVAS} {CANVAS}" '
        f'width="{ZOOM * CANVAS}" height="{ZOOM * CANVAS}" fill="none" stroke="black" '
        f'stroke-width="{INK_WIDTH}" stroke-linecap="round" stroke-linejoin="round">'
    ]
    for turn, stroke in enumerate(strokes, start=1):
        points = " ".join(f"{x:.2f},{-y:.2f}" for x, y in stroke)
        lines.append(f'<polyline id="stroke{turn}" points="{points}"/>')
    with atomic_path(path) as temporary:
        temporary.write_text("\n".join([*lines, "</svg>\n"]))
