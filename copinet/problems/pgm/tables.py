"""Every set of levels and every row of three sets, listed once so that drawing is looking up."""

from functools import cache
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor

from copinet.problems.pgm.triples import (
    FORMS,
    LEVELS,
    LOGICAL,
    NUMBER,
    TRIPLES,
    UNION,
    completion,
)
from copinet.problems.rules import filled

# For each attribute, the most levels that a panel shows under a logical relation,
MOST = (3, 3, 3, 1, 7, 2, 4)
# and the lower bounds that a problem can set on that; for number, on the count itself.
_LEAST = ((1,), (1,), (1, 2), (0, 1, 3), (1, 3), (1,), (1, 2))
_BITS = max(LEVELS)


class Sets(NamedTuple):
    sizes: Tensor  # [sets]
    members: Tensor  # [sets, levels]: a set's levels from the lowest, then the others
    of_size: Tensor  # [sizes, sets]: in rising order, so those of the first n levels come first
    ways: Tensor  # [attributes, sizes]: how many of those an attribute has


class Rows(NamedTuple):
    """Rows in groups. Within a group they are sorted by third value, and each has equally many."""

    values: Tensor  # int16 [rows, 3]
    # [attributes, lower bound, forms, size of the third value, 3]: where the group starts,
    # its number of third values, and the rows for each.
    groups: Tensor


@cache
def sets(device: torch.device) -> Sets:
    every = torch.arange(2**_BITS, device=device)
    bits = filled(every, _BITS)
    sizes = bits.sum(-1)
    other = sizes != torch.arange(_BITS + 1, device=device)[:, None]
    ways = torch.stack([(~other[:, : 2**levels]).sum(-1) for levels in LEVELS])
    return Sets(sizes, (-bits).argsort(stable=True), other.byte().argsort(stable=True), ways)


@cache
def rows(device: torch.device) -> Rows:
    sizes = sets(torch.device("cpu")).sizes
    groups = torch.zeros(len(LEVELS), max(map(max, _LEAST)) + 1, len(FORMS), max(MOST) + 1, 3)
    groups, parts, start = groups.long(), [], 0
    for attribute, (form, (relation, step)) in product(range(len(LEVELS)), enumerate(FORMS)):
        for least in _LEAST[attribute] if (attribute, relation) in TRIPLES else ():
            found = _list_rows(attribute, least, relation, step)
            found = found[found[:, 2].argsort(stable=True)]
            size_of_third = sizes[found[:, 2]]
            for size in size_of_third.unique().tolist():
                part = found[size_of_third == size]
                thirds = len(part[:, 2].unique_consecutive())
                group = start, thirds, len(part) // thirds
                groups[attribute, least, form, size] = torch.tensor(group)
                parts.append(part.short())
                start += len(part)
    return Rows(torch.cat(parts).to(device), groups.to(device))


def _list_rows(attribute: int, least: int, relation: int, step: int) -> Tensor:  # [rows, 3]
    every = torch.arange(2 ** LEVELS[attribute])
    sizes = sets(every.device).sizes[every]
    if attribute == NUMBER:
        allowed = every[(sizes == 1) & (every >= 1 << least)]
    else:
        most = MOST[attribute] if relation in LOGICAL else least
        allowed = every[(sizes >= least) & (sizes <= most)]
    if relation == UNION:
        first, second, third = torch.cartesian_prod(allowed, allowed, allowed).T
        valid = first + second + third == first | second | third  # they share no level
    else:
        first, second = torch.cartesian_prod(allowed, allowed).T
        third = completion(relation, step, first, second)
        valid = (first != second) & torch.isin(third, allowed)
    return torch.stack([first, second, third], -1)[valid]
