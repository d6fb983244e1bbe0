"""Panels from symbols, by copying ready-made sprites."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from copinet.problems.layouts import ANGLES, COLOURS, SIZES, Component
from copinet.problems.records import Problems, by_configuration
from copinet.problems.rules import NONE
from copinet.problems.settings import PANELS, PUBLISHED_SIDE, SIDE
from copinet.problems.sprites import WHITE, half_window, resize, sprites
from copinet.problems.stamps import passes, shrinkage, stamp, with_blank


def render(problems: Problems, side: int = SIDE) -> Tensor:  # uint8 [problems, 16, side, side]
    """Draw every panel, at 80 or 160 px, on the problems' device."""
    device, shrink = problems.objects.device, shrinkage(side)
    panels = torch.empty(len(problems), PANELS, side, side, dtype=torch.uint8, device=device)
    codes = _sprite_codes(problems.objects)
    for configuration, group in by_configuration(problems.configurations):
        for rows in passes(group):
            background = _background(configuration.arrangement, side, device)
            canvas = background.expand(len(rows) * PANELS, -1, -1).contiguous()
            shown = codes[rows].flatten(0, 1)
            for index, component in enumerate(configuration.components):
                for slot in range(component.slots):
                    _stamp_slot(canvas, component, slot, shown[:, index, slot], shrink)
            # Eight pixels at a time, as indexing copies element by element.
            panels.view(torch.int64)[rows] = canvas.view(torch.int64).unflatten(0, (-1, PANELS))
    return panels


def _sprite_codes(objects: Tensor) -> Tensor:  # [..., slots, fields] -> [..., slots]
    """The sprite in each slot, counting from 1; 0 is blank."""
    slot, kind, size, colour, angle = objects.long().unbind(-1)
    codes = ((kind * len(SIZES) + size) * len(COLOURS) + colour) * len(ANGLES) + angle + 1
    return torch.zeros_like(codes).scatter_add_(-1, slot.clamp(min=0), codes * (slot != NONE))


def _stamp_slot(
    canvas: Tensor, component: Component, slot: int, codes: Tensor, shrink: int
) -> None:
    """Darken `canvas` [panels, side, side] with the sprites `codes` [panels]."""
    half = half_window(component.side)
    row, column = (int(place * PUBLISHED_SIDE) for place in component.centres[slot])
    table = _table(component.side, (row % shrink, column % shrink), shrink, canvas.device)
    stamp(canvas, table, codes, (row - half) // shrink, (column - half) // shrink)


@cache
def _table(side: float, offset: tuple[int, int], shrink: int, device: torch.device) -> Tensor:
    return with_blank(sprites(side, offset, shrink), WHITE, device)


@cache
def _background(arrangement: str, side: int, device: torch.device) -> Tensor:  # [side, side]
    panel = np.full((PUBLISHED_SIDE, PUBLISHED_SIDE), WHITE, np.uint8)
    if arrangement == "Left_Right":
        panel[:, PUBLISHED_SIDE // 2] = 0
    elif arrangement == "Up_Down":
        panel[PUBLISHED_SIDE // 2] = 0
    return torch.from_numpy(resize(panel, side)).to(device)
