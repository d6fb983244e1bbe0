"""Characters for figures that must work without any data: the model invents them."""

from functools import cache

import numpy as np
import torch
from matplotlib.axes import Axes

import bpl
from bpl import motor
from bpl.generate.drawing import Samples, redrawn, samples_of
from bpl.generate.hand import steadied
from bpl.program import Programs
from bpl.seeding import seeded

_POOL = 300
_TIDINESS = 0.25  # of the hand that draws them: the middle one of those that draw exemplars


@cache
def pool(seed: int) -> Samples:
    return bpl.concepts(None, _POOL, seed=seed)


def invented(count: int, seed: int, *, strokes: int, sub_strokes: int) -> Programs:
    """The first free concepts of this size whose strokes are all attached, or else the nearest."""
    programs = pool(seed).programs
    layout = programs.layout
    misfit = (layout.stroke_counts - strokes).abs() + (layout.sizes - sub_strokes).abs()
    misfit += layout.total(programs.types.independent.long(), "stroke")
    return programs.select(misfit.argsort(stable=True)[:count])


def examples(seed: int) -> list[np.ndarray]:  # each bool [105, 105]
    """Images of three characters, from a simple one to an intricate one."""
    sizes = (2, 3), (3, 5), (4, 6)
    return [bpl.render(invented(1, seed, strokes=k, sub_strokes=n))[0] for k, n in sizes]


def drawn(programs: Programs, tokens: int, seed: int) -> Samples:
    """New tokens of each program's type."""
    rows = torch.arange(len(programs)).repeat_interleave(tokens)
    with seeded(seed):
        hand = steadied(bpl.load_library(), _TIDINESS)
        return samples_of(redrawn(hand, programs, rows), len(programs))


def paths(programs: Programs, row: int = 0) -> list[np.ndarray]:  # each [points, 2]
    return motor.pen_paths(motor.stroke_splines(programs.select([row]))[0])


def draw_path(ax: Axes, path: np.ndarray, colour: str, width: float = 1.4) -> None:  # [points, 2]
    """A line, with a dot where it begins."""
    ax.plot(*path.T, color=colour, linewidth=width, marker="o", markevery=[0], ms=2.2 * width)


def around(place: tuple[float, float], path: np.ndarray) -> np.ndarray:  # [..., 2] -> [2]
    """The shift that puts the middle of the path at this place."""
    points = path.reshape(-1, 2)
    return np.array(place) - (points.min(0) + points.max(0)) / 2
