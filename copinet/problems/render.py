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

_CHUNK = 64  # problems a pass on a CPU, so that the panels stay in its cache


def render(problems: Problems, side: int = SIDE) -> Tensor:  # uint8 [problems, 16, side, side]
    """Draw every panel, at 80 or 160 px, on the problems' device."""
    if side not in (SIDE, PUBLISHED_SIDE):
        raise ValueError(f"panels are {SIDE} or {PUBLISHED_SIDE} px wide, not {side}")
    device = problems.objects.device
    panels = torch.empty(len(problems), PANELS, side, side, dtype=torch.uint8, device=device)
    codes = _sprite_codes(problems.objects)
    for configuration, group in by_configuration(problems.configurations):
        for rows in group.split(_CHUNK if device.type == "cpu" else len(group)):
            background = _background(configuration.arrangement, side, device)
            canvas = background.expand(len(rows) * PANELS, -1, -1).contiguous()
            shown = codes[rows].flatten(0, 1)
            for index, component in enumerate(configuration.components):
                for slot in range(component.slots):
                    _stamp(canvas, component, slot, shown[:, index, slot])
            # Eight pixels at a time, as indexing copies element by element.
            panels.view(torch.int64)[rows] = canvas.view(torch.int64).unflatten(0, (-1, PANELS))
    return panels


def _sprite_codes(objects: Tensor) -> Tensor:  # [..., slots, fields] -> [..., slots]
    """The sprite in each slot, counting from 1; 0 is blank."""
    slot, kind, size, colour, angle = objects.long().unbind(-1)
    codes = ((kind * len(SIZES) + size) * len(COLOURS) + colour) * len(ANGLES) + angle + 1
    return torch.zeros_like(codes).scatter_add_(-1, slot.clamp(min=0), codes * (slot != NONE))


def _stamp(canvas: Tensor, component: Component, slot: int, codes: Tensor) -> None:
    """Darken `canvas` [panels, side, side] with the sprites `codes` [panels]."""
    side = canvas.shape[-1]
    shrink, half = PUBLISHED_SIDE // side, half_window(component.side)
    row, column = (int(place * PUBLISHED_SIDE) for place in component.centres[slot])
    table = _table(component.side, (row % shrink, column % shrink), shrink, canvas.device)
    top, left, width = (row - half) // shrink, (column - half) // shrink, table.shape[-1]
    window = canvas[:, max(top, 0) : top + width, max(left, 0) : left + width]
    pictures = table.index_select(0, codes)[:, max(-top, 0) :, max(-left, 0) :]
    torch.minimum(window, pictures[:, : window.shape[1], : window.shape[2]], out=window)


@cache
def _table(side: float, offset: tuple[int, int], shrink: int, device: torch.device) -> Tensor:
    pictures = torch.from_numpy(sprites(side, offset, shrink)).flatten(0, 3)
    return torch.cat([torch.full_like(pictures[:1], WHITE), pictures]).to(device)


@cache
def _background(arrangement: str, side: int, device: torch.device) -> Tensor:  # [side, side]
    panel = np.full((PUBLISHED_SIDE, PUBLISHED_SIDE), WHITE, np.uint8)
    if arrangement == "Left_Right":
        panel[:, PUBLISHED_SIDE // 2] = 0
    elif arrangement == "Up_Down":
        panel[PUBLISHED_SIDE // 2] = 0
    return torch.from_numpy(resize(panel, side)).to(device)
