"""Problem number i of a PGM-style stream, for many i at once, on any device."""

from functools import partial

import torch
from torch import Tensor

from copinet.problems.draws import Draws, first_accepted
from copinet.problems.matrices import deal_slots
from copinet.problems.pgm import tables
from copinet.problems.pgm.records import PGMProblems
from copinet.problems.pgm.solver import fitting_triples
from copinet.problems.pgm.triples import (
    COLOUR,
    LEVELS,
    LINE_COLOUR,
    LINE_TYPE,
    POSITION,
    SIZE,
    TYPE,
)
from copinet.problems.pgm.values import draw_triples, draw_values
from copinet.problems.rules import NONE
from copinet.problems.settings import CONTEXT, PANELS, Stream
from copinet.problems.streams import in_split, problem_keys

VERSION = 1  # goes up whenever a stream's problems change


def generate(stream: Stream, indices: Tensor) -> PGMProblems:  # [problems]
    """The stream's problems with these numbers, on their device.

    A call has a fixed cost, so ask for thousands at once.
    """
    keys, values, *labels = first_accepted(problem_keys(stream, indices), partial(_draw, stream))
    draws, values = Draws(keys), values.long()
    shapes = [_deal(draws, values, each, POSITION) for each in (SIZE, COLOUR, TYPE)]
    lines = _deal(draws, values, LINE_COLOUR, LINE_TYPE)
    return PGMProblems(torch.stack(shapes, 2), lines, *labels)


def _draw(stream: Stream, draws: Draws) -> tuple[list[Tensor], Tensor]:
    """Keys for further draws, the values and the labels; and which problems are sound."""
    triples, relations = draw_triples(draws)
    by_columns, distracting = (draws.below(2, 2) == 0).unbind(1)
    if stream.distraction != "half":
        distracting = torch.full_like(distracting, stream.distraction == "all")
    values, answers = draw_values(draws, relations, by_columns, distracting)

    fitting, given = fitting_triples(values), triples[:, None]
    accidental = (fitting & ~given).any(1).any(1)
    unique = (fitting == given).all(2).sum(1) == 1  # the answer fits by construction
    good = unique & ~accidental & in_split(values[:, :CONTEXT].flatten(1).long(), stream.split)
    return [draws.keys(), values, triples, by_columns, distracting, answers], good


def _deal(draws: Draws, values: Tensor, attribute: int, places: int) -> Tensor:
    """int8 [problems, 16, places]: a level for each object, so that all of a panel's levels show.

    `places` is the attribute that says which slots or lines are there.
    """
    sets, count, levels = tables.sets(draws.device), LEVELS[places], values[..., attribute, None]
    order = deal_slots(values[..., places], draws.noise(PANELS, count))
    turn, size = torch.arange(count, device=draws.device), sets.sizes[levels]
    member = turn.where(turn < size, draws.below(size.clamp(min=1), PANELS, count))
    dealt = order.new_full((len(order), PANELS, count + 1), NONE)  # the last takes absent objects
    dealt.scatter_(2, order.where(order != NONE, count), sets.members[levels, member])
    return dealt[..., :count].to(torch.int8)
