"""A nonparametric prior over types, which favours parts that it has met before.

Strokes follow a Dirichlet process: each repeats a stroke of the examples or an earlier one of its
own character, or is drawn from the library. Given examples, that library is itself the predictive
distribution of Dirichlet processes over counts, relations, start positions and sub-strokes.
"""

from dataclasses import replace

import pyro
import torch
from pyro import sample
from pyro.distributions import Bernoulli
from torch import Tensor

from bpl.distributions import UniformIndex
from bpl.library import TABULATED, Library
from bpl.model import generate_type
from bpl.program import Layout, Programs, Types, ranges

# Concentrations: the library weighs as much as this many remembered things.
OF_COUNTS, OF_PARTS = 1.0, 2.0
# How closely a remembered part or place is repeated: pixels of a shape, a share, and pixels.
SHAPE_SD, SCALE_SD, POSITION_SD = 2.0, 0.12, 4.0
CONTINUES = 0.6  # the chance that a remembered sub-stroke is followed by the one that it was


def generate_reusing(
    library: Library, count: int, concentration: float, memory: Types | None = None
) -> Types:
    """`generate_type`, with strokes repeated from `memory` and from within each character."""
    fresh = generate_type(library, count)
    layout, remembered = fresh.layout, len(memory.relations) if memory else 0
    rows = torch.arange(len(fresh.relations))
    with pyro.plate("reused_strokes", len(rows)):
        met = remembered + layout.stroke_rank
        repeats = sample("repeats", Bernoulli(met / (met + concentration))).bool()
        which = sample("repeated", UniformIndex(met.clamp(min=1)).mask(repeats))

    # Strokes are numbered through the memory and then the batch. A copy of a copy is traced back.
    from_memory = repeats & (which < remembered)
    source = torch.where(from_memory, which, which + layout.eldest)
    source = torch.cat([torch.arange(remembered), torch.where(repeats, source, remembered + rows)])
    while not torch.equal(source, source[source]):
        source = source[source]
    source = source[remembered:]

    pools = [memory, fresh] if memory else [fresh]
    sizes = torch.cat([one.layout.sub_stroke_counts for one in pools])
    parts = ranges((sizes.cumsum(0) - sizes)[source], sizes[source])
    with pyro.plate("reused_relations", len(rows)):
        parent_size = sizes[source][layout.eldest + fresh.parents]
        parent_parts = sample("reused_parent_parts", UniformIndex(parent_size).mask(fresh.along))

    def pooled(name: str) -> Tensor:
        return torch.cat([getattr(one, name) for one in pools])

    return replace(
        fresh,
        layout=Layout(layout.stroke_counts, sizes[source]),
        primitives=pooled("primitives")[parts],
        shapes=pooled("shapes")[parts],
        scales=pooled("scales")[parts],
        positions=torch.where(from_memory[:, None], pooled("positions")[source], fresh.positions),
        parent_parts=parent_parts,
    )


def adapted(library: Library, examples: Programs) -> Library:
    """The library after seeing `examples`. Each of their sub-strokes becomes a primitive."""
    types, layout = examples.types, examples.layout
    strokes = layout.stroke_counts.clamp(max=TABULATED) - 1
    parts = layout.sub_stroke_counts.clamp(max=TABULATED) - 1
    by_strokes = strokes[layout.character_of_stroke]
    counts = {
        "stroke_count_probs": _updated(library.stroke_count_probs, strokes),
        "sub_stroke_count_probs": torch.stack(
            [
                _updated(row, parts[by_strokes == n])
                for n, row in enumerate(library.sub_stroke_count_probs)
            ]
        ),
        "relation_probs": _updated(library.relation_probs, types.relations[layout.stroke_rank > 0]),
    }
    return replace(library, **counts, **_parts(library, types), **_positions(library, types))  # type: ignore[arg-type]


def _updated(probs: Tensor, seen: Tensor) -> Tensor:  # [options], [seen] -> [options]
    weights = OF_COUNTS * probs + torch.bincount(seen, minlength=len(probs))
    return weights / weights.sum()


def _parts(library: Library, types: Types) -> dict[str, Tensor]:
    new, opens = len(types.scales), types.layout.sub_stroke_rank == 0
    first = torch.cat([OF_PARTS * library.first_log_probs.exp(), opens])
    rows = torch.cat([library.next_log_probs, library.next_log_probs[types.primitives]]).exp()
    # A remembered sub-stroke fits after another as well as its primitive does.
    fits = rows[:, types.primitives] / library.primitive_probs[types.primitives]
    following = torch.cat([OF_PARTS * rows, new * fits / fits.sum(1, keepdim=True)], 1)
    following /= following.sum(1, keepdim=True)
    successors = len(library.primitive_probs) + torch.where(~opens)[0]
    following[successors - 1] *= 1 - CONTINUES
    following[successors - 1, successors] += CONTINUES
    frequencies = torch.cat([OF_PARTS * library.primitive_probs, torch.ones(new)])
    concentrations = torch.full_like(types.scales, SCALE_SD**-2)
    return {
        "first_log_probs": first.log().log_softmax(0),
        "next_log_probs": following.log(),
        "primitive_probs": frequencies / frequencies.sum(),
        "shape_means": torch.cat([library.shape_means, types.shapes]),
        "shape_sds": torch.cat([library.shape_sds, torch.full_like(types.shapes, SHAPE_SD)]),
        "scale_concentrations": torch.cat([library.scale_concentrations, concentrations]),
        "scale_rates": torch.cat([library.scale_rates, concentrations / types.scales]),
    }


def _positions(library: Library, types: Types) -> dict[str, Tensor]:
    turns = torch.arange(len(library.position_weights))
    starts = types.positions.expand(len(turns), -1, -1)
    seen = (
        types.layout.stroke_rank.clamp(max=len(turns) - 1) == turns[:, None]
    ) & types.independent
    weights = torch.cat([OF_COUNTS * library.position_weights, seen], 1)
    return {
        "position_weights": weights / weights.sum(1, keepdim=True),
        "position_means": torch.cat([library.position_means, starts], 1),
        "position_sds": torch.cat([library.position_sds, torch.full_like(starts, POSITION_SD)], 1),
    }
