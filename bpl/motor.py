"""From a token's variables to splines on the canvas: chaining, attaching and warping."""

import numpy as np
import torch
from torch import Tensor

from bpl.program import Layout, Programs, Relation, Tokens, Types
from bpl.splines import FIRST_SPOT, FIT_POINTS, LAST_SPOT, basis, evaluate, even_basis

BUMPS_ACROSS, BUMP_SPACING, BUMP_WIDTH = 4, 20.0, 16.0  # a count, then pixels
BUMPS = BUMPS_ACROSS**2


def _weighted(weights: Tensor, controls: Tensor) -> Tensor:  # [..., 5], [n, 5, 2] -> [n, 2]
    return torch.matmul(weights[..., None, :], controls)[:, 0]


def _fixed_point(weights: np.ndarray, controls: Tensor) -> Tensor:  # [5], [n, 5, 2] -> [n, 2]
    # One plain matrix product is several times faster than a batch of tiny ones.
    return controls.flatten(1) @ torch.from_numpy(np.kron(weights[:, None], np.eye(2)))


def chain(layout: Layout, tokens: Tokens) -> Tensor:  # [sub-strokes, 5, 2]
    """Each sub-stroke begins where the last ended, and each stroke at (0, 0)."""
    controls = tokens.token_shapes * tokens.token_scales[:, None, None]
    begins, ends = (_fixed_point(weights, controls) for weights in even_basis(2))
    # Each stroke is summed in a row of its own. One running sum would pass rounding errors from
    # program to program, and fitting would magnify them.
    width = int(layout.sub_stroke_counts.max()) + 1
    cells = layout.stroke_of_sub_stroke * width + layout.sub_stroke_rank
    table = controls.new_zeros(len(layout.sub_stroke_counts) * width, 2)
    table = table.index_copy(0, cells + 1, ends - begins).view(-1, width, 2).cumsum(1)
    before = table.view(-1, 2).index_select(0, cells)
    return controls + (before - begins)[:, None]


def attachments(types: Types, spots: Tensor, controls: Tensor) -> Tensor:  # [strokes, 2]
    """The point of `controls` [sub-strokes, 5, 2] that each relation names; else (0, 0)."""
    layout, parent = types.layout, types.layout.eldest + types.parents
    along, at_end = types.along, types.relations == Relation.END
    part = torch.where(along, types.parent_parts, at_end * (layout.sub_stroke_counts[parent] - 1))
    spots = torch.where(along, spots, torch.where(at_end, LAST_SPOT, FIRST_SPOT))
    weights = basis(spots) * ~types.independent[:, None]
    return _weighted(weights, controls.index_select(0, layout.first_sub_stroke[parent] + part))


def place(types: Types, tokens: Tokens) -> Tensor:  # [sub-strokes, 5, 2]
    """Start every stroke at its offset from the earlier stroke to which it is attached."""
    layout, controls = types.layout, chain(types.layout, tokens)
    steps = attachments(types, tokens.token_spots, controls) + tokens.offsets

    # A start is the sum of the steps of all the stroke's ancestors. Each round doubles the number
    # that have been added; an extra row of zeros stands for "no ancestor".
    none = len(steps)
    ancestor = torch.where(types.independent, none, layout.eldest + types.parents)
    ancestor = torch.cat([ancestor, torch.tensor([none])])
    starts = torch.cat([steps, steps.new_zeros(1, 2)])
    for _ in range(none.bit_length()):
        if ancestor.min() == none:
            break
        starts, ancestor = starts + starts.index_select(0, ancestor), ancestor[ancestor]
    return controls + starts.index_select(0, layout.stroke_of_sub_stroke)[:, None]


def centres(layout: Layout, tokens: Tokens, controls: Tensor) -> Tensor:  # [characters, 2]
    """Centres of mass, a sub-stroke weighing as much as its scale."""
    mass = tokens.token_scales[:, None]
    middles = _fixed_point(even_basis(FIT_POINTS).mean(0), controls)
    return layout.total(middles * mass, "sub_stroke") / layout.total(mass, "sub_stroke")


def bumps(points: Tensor) -> Tensor:  # [..., 2] from the centre of mass -> [..., BUMPS]
    """Heights of the Gaussian bumps, on a square grid, of which a smooth warp is made."""
    grid = (torch.arange(BUMPS_ACROSS) - (BUMPS_ACROSS - 1) / 2) * BUMP_SPACING
    x, y = ((points[..., None] - grid).square() * (-0.5 / BUMP_WIDTH**2)).exp().unbind(-2)
    return (x[..., None] * y[..., None, :]).flatten(-2)


def trajectories(types: Types, tokens: Tokens) -> Tensor:  # [sub-strokes, 5, 2]
    """The splines that the pen follows: placed, then warped by moving their control points."""
    controls, owner = place(types, tokens), types.layout.character_of_sub_stroke
    centre = centres(types.layout, tokens, controls)
    whole = torch.stack([centre, tokens.stretch, tokens.shear, centre + tokens.shift], 1)
    pivot, stretch, shear, target = whole.index_select(0, owner).split(1, dim=1)
    around = controls - pivot
    around = around + bumps(around) @ tokens.warp.index_select(0, owner)
    return target + stretch * around + shear * around.flip(-1)


def stroke_splines(programs: Programs) -> list[list[np.ndarray]]:
    """For each program, for each stroke, the splines [sub-strokes, 5, 2] on the canvas."""
    layout, controls = programs.layout, trajectories(programs.types, programs.tokens)
    strokes = np.split(controls.detach().numpy(), layout.first_sub_stroke[1:].tolist())
    spans = zip(layout.first_stroke.tolist(), layout.stroke_counts.tolist(), strict=True)
    return [strokes[first : first + count] for first, count in spans]


def pen_paths(strokes: list[np.ndarray]) -> list[np.ndarray]:
    """Points [n, 2] along each of one program's strokes, from its `stroke_splines`."""
    return [evaluate(stroke).reshape(-1, 2) for stroke in strokes]
