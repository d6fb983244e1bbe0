"""PGM-style panels from symbols: lines first, and opaque shapes over them."""

from functools import cache
from itertools import product

import torch
from torch import Tensor

from copinet.problems.pgm.records import PGMProblems
from copinet.problems.pgm.sprites import (
    CENTRES,
    CORNERS,
    GREYS,
    WINDOW,
    line_sprites,
    shape_sprites,
)
from copinet.problems.rules import NONE
from copinet.problems.settings import PANELS, SIDE
from copinet.problems.sprites import WHITE
from copinet.problems.stamps import passes, shrinkage, stamp, with_blank


def render(problems: PGMProblems, side: int = SIDE) -> Tensor:  # uint8 [problems, 16, side, side]
    """Draw every panel, at 80 or 160 px, on the problems' device."""
    device, shrink = problems.shapes.device, shrinkage(side)
    lines, shapes, erasers = _tables(shrink, device)
    size, colour, kind = problems.shapes.long().unbind(2)
    shape_codes = ((size * len(GREYS) + colour) * len(CORNERS) + kind + 1) * (size != NONE)
    line_codes = problems.lines.long() + 1
    corners = list(product([(centre - WINDOW // 2) // shrink for centre in CENTRES], repeat=2))

    panels = torch.empty(len(problems), PANELS, side, side, dtype=torch.uint8, device=device)
    for part in zip(passes(panels), passes(line_codes), passes(shape_codes), strict=True):
        canvas, in_lines, in_slots = (each.flatten(0, 1) for each in part)
        canvas.fill_(WHITE)
        for table, codes in zip(lines, in_lines.T, strict=True):
            stamp(canvas, table, codes, 0, 0)
        for (top, left), codes in zip(corners, in_slots.T, strict=True):
            stamp(canvas, erasers, codes, top, left, blend=torch.maximum)
            stamp(canvas, shapes, codes, top, left)
    return panels


@cache
def _tables(shrink: int, device: torch.device) -> tuple[list[Tensor], Tensor, Tensor]:
    shapes, erasers = shape_sprites(shrink)
    lines = [with_blank(each, WHITE, device) for each in line_sprites(shrink)]
    return lines, with_blank(shapes, WHITE, device), with_blank(erasers, 0, device)
