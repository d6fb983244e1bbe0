"""What each rule means. The generator draws from these tables and the solver checks against them.

A panel's value is a level, except for position, where it has one bit for each filled slot.
The level of number is one less than the count.
"""

from functools import cache

import torch
from torch import Tensor

from copinet.problems.layouts import Component

RULES = ("Constant", "Progression", "Arithmetic", "Distribute_Three")
ATTRIBUTES = ("Number", "Position", "Type", "Size", "Color")
CONSTANT, PROGRESSION, ARITHMETIC, DISTRIBUTE_THREE = range(len(RULES))
NUMBER, POSITION, TYPE, SIZE, COLOUR = range(len(ATTRIBUTES))
NONE = -1  # no rule, no object or no value

# Each rule with its step or sign.
FORMS = (
    (CONSTANT, 0),
    *[(PROGRESSION, step) for step in (-2, -1, 1, 2)],
    *[(ARITHMETIC, sign) for sign in (-1, 1)],
    (DISTRIBUTE_THREE, 0),
)


def values(component: Component, attribute: int) -> range:
    """The values that a panel can have."""
    return (range(component.slots), range(1, 2**component.slots), *component.levels)[attribute]


@cache
def completions(component: Component, attribute: int, device: torch.device) -> Tensor:
    """[forms, first, second]: the third value of a row, or NONE if no row begins like this.

    Distribute-three is NONE throughout, because it binds the rows to each other: see `rotations`.
    """
    allowed = values(component, attribute)
    every = torch.arange(allowed.stop, dtype=torch.int16, device=device)
    first, second = torch.meshgrid(every, every, indexing="ij")
    table = torch.full((len(FORMS), *first.shape), NONE, dtype=torch.int16, device=device)
    for form, (rule, step) in enumerate(FORMS):
        if rule == CONSTANT:
            third, valid = second, first == second
        elif rule == DISTRIBUTE_THREE or len(allowed) == 1:
            continue
        elif attribute == POSITION:
            third, valid = _complete_positions(rule, step, first, second, component.slots)
        elif rule == PROGRESSION:
            third, valid = second + step, second == first + step
        elif attribute == TYPE:
            continue
        else:
            origin = 0 if attribute == COLOUR else 1  # number and size are counted from 1
            third, valid = first + step * (second + origin), first >= 0
        for value in (first, second, third):
            valid = valid & (value >= allowed.start) & (value < allowed.stop)
        table[form] = third.where(valid, NONE)
    return table


def rotations(row: Tensor) -> Tensor:  # [..., 3] -> [..., 2, 3, 3]
    """The two matrices that distribute a first row's three values."""
    return torch.stack(
        [torch.stack([row, row.roll(turn, -1), row.roll(-turn, -1)], -2) for turn in (1, -1)], -3
    )


def redraws_objects(rules: Tensor) -> Tensor:  # [..., attributes] -> bool [...]
    """Whether the number of objects changes along a row, so that each panel has its own."""
    return (rules[..., NUMBER] > CONSTANT) | (rules[..., POSITION] == ARITHMETIC)


def is_noise(rules: Tensor, uniform: Tensor) -> Tensor:  # [..., attributes], [...] -> as rules
    """Which constant rules bind nothing, as objects differ and are drawn anew in each panel."""
    return (rules == CONSTANT) & (redraws_objects(rules) & ~uniform)[..., None]


def filled(positions: Tensor, slots: int) -> Tensor:  # [...] -> [..., slots]
    """1 for each slot that holds an object, else 0."""
    return positions[..., None] >> torch.arange(slots, device=positions.device) & 1


def _complete_positions(
    rule: int, step: int, first: Tensor, second: Tensor, slots: int
) -> tuple[Tensor, Tensor]:
    full = 2**slots - 1
    valid = first != full  # a full grid would hide a shift or a union

    def shift(positions: Tensor) -> Tensor:
        wide = positions.int() << step % slots
        return (wide | wide >> slots) & full

    if rule == PROGRESSION:
        return shift(second), valid & (second == shift(first))
    if step > 0:
        return first | second, valid & (first | second != first)
    return first & ~second, valid
