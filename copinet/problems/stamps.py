"""Copies ready-made sprites onto many panels at once."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from copinet.problems.settings import PUBLISHED_SIDE, SIDE

_CHUNK = 64  # problems a pass on a CPU, so that the panels stay in its cache


def shrinkage(side: int) -> int:
    """How many times narrower than the published panels these are."""
    if side not in (SIDE, PUBLISHED_SIDE):
        raise ValueError(f"panels are {SIDE} or {PUBLISHED_SIDE} px wide, not {side}")
    return PUBLISHED_SIDE // side


def passes(problems: Tensor) -> tuple[Tensor, ...]:  # [problems, ...]
    """The parts to draw one after another."""
    return problems.split(_CHUNK if problems.device.type == "cpu" else len(problems))


def with_blank(sprites: np.ndarray, blank: int, device: torch.device) -> Tensor:
    """[..., rows, columns] -> [1 + sprites, rows, columns], where sprite 0 is all `blank`."""
    pictures = torch.from_numpy(sprites).flatten(0, -3)
    return torch.cat([torch.full_like(pictures[:1], blank), pictures]).to(device)


def stamp(
    canvas: Tensor,  # [panels, side, side]
    table: Tensor,  # [sprites, width, width]
    codes: Tensor,  # [panels], into the table
    top: int,
    left: int,
    blend: Callable[..., Tensor] = torch.minimum,
) -> None:
    """Blend a sprite into each panel, by default darkening it. It may overhang the panel."""
    width = table.shape[-1]
    window = canvas[:, max(top, 0) : top + width, max(left, 0) : left + width]
    pictures = table.index_select(0, codes)[:, max(-top, 0) :, max(-left, 0) :]
    blend(window, pictures[:, : window.shape[1], : window.shape[2]], out=window)
