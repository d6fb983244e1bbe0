"""The symbolic solver. It is given the objects, but not the triples or their direction."""

import torch
from torch import Tensor

from copinet.problems.pgm.records import PGMProblems
from copinet.problems.pgm.triples import FORMS, RELATIONS, TRIPLES, UNION, completion
from copinet.problems.rules import NONE
from copinet.problems.settings import CONTEXT
from copinet.problems.solver import count_shared

# The context's panels in each of three rows, and then in each of three columns.
_DIRECTIONS = ((0, 1, 2), (3, 4, 5), (6, 7)), ((0, 3, 6), (1, 4, 7), (2, 5))


def solver_scores(problems: PGMProblems) -> Tensor:  # [problems, options]
    """How many of the 29 triples hold with each option in place."""
    return fitting_triples(describe(problems)).sum(-1)


def options_only_scores(problems: PGMProblems) -> Tensor:  # [problems, options]
    """How many attribute values each option shares with the other options."""
    return count_shared(describe(problems)[:, CONTEXT:])


def describe(problems: PGMProblems) -> Tensor:  # [problems, 16, attributes]
    """Each panel's value of each attribute."""

    def levels(objects: Tensor) -> Tensor:  # [..., places] -> [...]
        bits = (1 << objects.short() + 1) >> 1
        shown = torch.zeros_like(bits[..., 0])
        for each in bits.unbind(-1):
            shown |= each
        return shown

    def places(objects: Tensor) -> Tensor:  # [..., places] -> [...]
        return ((objects != NONE) << torch.arange(objects.shape[-1], device=objects.device)).sum(-1)

    slots, lines = problems.shapes[:, :, 0], problems.lines
    rest = [1 << (slots != NONE).sum(-1), places(slots), levels(lines), places(lines)]
    return torch.cat([levels(problems.shapes), torch.stack(rest, -1)], -1)


def fitting_triples(values: Tensor) -> Tensor:
    """[problems, 16, attributes] -> bool [problems, options, 29]: which triples hold in all rows
    or in all columns, with each option in place."""
    panels = values.permute(1, 2, 0).contiguous()  # problems last, for long inner loops
    fitting = values.new_zeros(len(RELATIONS), *panels[CONTEXT:].shape, dtype=torch.bool)
    for direction in _DIRECTIONS:
        rows = [[panels[place] for place in row] for row in direction]
        rows[-1].append(panels[CONTEXT:])
        # An absent or unchanging attribute would satisfy several relations, and shows none.
        shown = _in_all([(a != 0) & (b != 0) & (c != 0) for a, b, c in rows])
        shown &= ~_in_all([(a == b) & (b == c) for a, b, c in rows])
        unions = [a | b | c for a, b, c in rows]
        for relation, step in FORMS:
            if relation == UNION:
                holds = [union == unions[0] for union in unions]
            else:
                holds = [c == completion(relation, step, a, b) for a, b, c in rows]
            fitting[relation] |= shown & _in_all(holds)
    attributes, relations = torch.tensor(TRIPLES, device=values.device).T
    return fitting[relations, :, attributes].permute(2, 1, 0)


def _in_all(rows: list[Tensor]) -> Tensor:
    return rows[0] & rows[1] & rows[2]
