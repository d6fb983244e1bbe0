"""The 29 triples of object, attribute and relation, and what each relation means.

A panel's value of an attribute is the set of levels that it shows, with one bit for each.
"""

import torch
from torch import Tensor

ATTRIBUTES = (
    *[("shape", name) for name in ("size", "color", "type", "number", "position")],
    *[("line", name) for name in ("color", "type")],
)
SIZE, COLOUR, TYPE, NUMBER, POSITION, LINE_COLOUR, LINE_TYPE = range(len(ATTRIBUTES))
LEVELS = (10, 10, 7, 10, 9, 10, 6)  # of each attribute

RELATIONS = ("progression", "XOR", "OR", "AND", "consistent_union")
PROGRESSION, XOR, OR, AND, UNION = range(len(RELATIONS))
LOGICAL = (XOR, OR, AND)
# Each relation with its step.
FORMS = ((PROGRESSION, 1), (PROGRESSION, 2), (XOR, 0), (OR, 0), (AND, 0), (UNION, 0))

_RESTRICTED = {NUMBER: (PROGRESSION, UNION), POSITION: LOGICAL, LINE_TYPE: (*LOGICAL, UNION)}
TRIPLES = tuple(
    (attribute, relation)
    for attribute in range(len(ATTRIBUTES))
    for relation in _RESTRICTED.get(attribute, range(len(RELATIONS)))
)
TRIPLE_NAMES = tuple((*ATTRIBUTES[each], RELATIONS[relation]) for each, relation in TRIPLES)
MAX_TRIPLES = 4  # of one problem

# The entries of a meta-target, in their published order.
WORDS = ("shape", "line", "color", "number", "position", "size", "type", *RELATIONS)


def completion(relation: int, step: int, first: Tensor, second: Tensor) -> Tensor:
    """The third value of a row, or 0 if no row begins like this.

    Consistent union has none, because it binds the rows to each other.
    """
    if relation == PROGRESSION:
        return (second << step) * (second == first << step)
    combine = {XOR: torch.bitwise_xor, OR: torch.bitwise_or, AND: torch.bitwise_and}[relation]
    return combine(first, second)


def encode(triples: Tensor) -> Tensor:  # bool [problems, 29] -> uint8 [problems, 4, 12]
    """PGM's encoding: a row for each triple, marking its three words, then rows of zeros."""
    marks = [[word in name for word in WORDS] for name in TRIPLE_NAMES]
    table = torch.tensor(marks, dtype=torch.uint8, device=triples.device)
    present, order = triples.byte().sort(dim=1, descending=True, stable=True)
    return table[order[:, :MAX_TRIPLES]] * present[:, :MAX_TRIPLES, None]
