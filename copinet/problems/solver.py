"""The symbolic solver, and the heuristic that never looks at the matrix."""

import torch
from torch import Tensor

from copinet.problems.layouts import Component
from copinet.problems.records import SLOT, Problems, by_configuration
from copinet.problems.rules import (
    ATTRIBUTES,
    CONSTANT,
    DISTRIBUTE_THREE,
    FORMS,
    NONE,
    NUMBER,
    POSITION,
    TYPE,
    completions,
    is_noise,
    rotations,
)
from copinet.problems.settings import CONTEXT, OPTIONS

_MIXED = 2**40  # above every level, and every code of nine objects' levels


def solver_scores(problems: Problems) -> Tensor:  # [problems, options]
    """How many of the problem's rules each option satisfies.

    Like the paper's solver it is given the objects and the rules. A rule's step or sign it
    infers from the context.
    """
    scores = problems.answers.new_zeros(len(problems), OPTIONS)
    for configuration, rows in by_configuration(problems.configurations):
        group = problems[rows]
        for index, component in enumerate(configuration.components):
            objects, rules = group.objects[:, :, index, : component.slots], group.rules[:, index]
            fitting = fitting_rules(component, objects, rules)
            scores[rows] += count_given(fitting, rules, group.uniform[:, index])
    return scores


def options_only_scores(problems: Problems) -> Tensor:  # [problems, options]
    """How many attribute values each option shares with the other options."""
    return count_shared(describe(problems.objects[:, CONTEXT:]).flatten(2))


def count_shared(described: Tensor) -> Tensor:  # [problems, options, values] -> [problems, options]
    return (described[:, :, None] == described[:, None]).sum((2, 3)) - described.shape[2]


def credit(scores: Tensor, answers: Tensor) -> Tensor:  # [problems, options], [problems]
    """[problems]: the chance of being right when one of the best options is taken at random."""
    best = scores == scores.amax(1, keepdim=True)
    return best.gather(1, answers[:, None])[:, 0] / best.sum(1)


def fitting_rules(
    component: Component,
    objects: Tensor,  # [problems, 16, slots, fields]
    rules: Tensor,  # [problems, attributes]
) -> Tensor:  # bool [problems, options, attributes, forms]
    """Which forms of which rules hold in all three rows, with each option in place."""
    described = describe(objects, in_place=(rules[:, POSITION] == CONSTANT)[:, None, None])
    context = described[:, None, :CONTEXT].expand(-1, OPTIONS, -1, -1)
    matrices = torch.cat([context, described[:, CONTEXT:, None]], 2).unflatten(2, (3, 3))
    return torch.stack(
        [_fitting(component, each, matrices[..., each]) for each in range(len(ATTRIBUTES))], 2
    )


def count_given(fitting: Tensor, rules: Tensor, uniform: Tensor) -> Tensor:  # [problems, options]
    """How many of the given rules are among the fitting ones."""
    given = rules[..., None] == rules.new_tensor([rule for rule, _ in FORMS])
    given &= ~is_noise(rules, uniform)[..., None]
    given[:, NUMBER, CONSTANT] = False  # implied by the position, and the same rule
    return count_any(fitting & given[:, None])


def count_any(fitting: Tensor) -> Tensor:  # [problems, options]
    """How many attributes follow some rule; number and position count as one."""
    layout = fitting[:, :, NUMBER, CONSTANT + 1 :].any(-1) | fitting[:, :, POSITION].any(-1)
    return layout + fitting[:, :, TYPE:].any(-1).sum(-1)


def describe(objects: Tensor, in_place: Tensor | None = None) -> Tensor:
    """[..., slots, fields] -> [..., attributes]: a panel's value of each attribute.

    Where its objects differ, the value is a code for their levels, and with `in_place` also for
    which slot has which.
    """
    slots, levels = objects[..., SLOT, None].long(), objects[..., SLOT + 1 : -1].long()
    present = slots != NONE
    alike = ((levels == levels[..., :1, :]) | ~present).all(-2)
    code = (present.long() << 4 * levels.clamp(min=0)).sum(-2)
    if in_place is not None:
        code = ((levels + 1) << 4 * slots.clamp(min=0)).sum(-2).where(in_place, code)
    layout = torch.stack([counts(objects) - 1, positions(objects)], -1)
    return torch.cat([layout, levels[..., 0, :].where(alike, _MIXED + code)], -1)


def counts(objects: Tensor) -> Tensor:  # [..., slots, fields] -> [...]
    return (objects[..., SLOT] != NONE).sum(-1)


def positions(objects: Tensor) -> Tensor:  # [..., slots, fields] -> [...]
    return (1 << objects[..., SLOT].long() + 1 >> 1).sum(-1)


def _fitting(component: Component, attribute: int, matrices: Tensor) -> Tensor:
    """[..., 3, 3] -> bool [..., forms]"""
    table = completions(component, attribute, matrices.device).permute(1, 2, 0)
    plain = (matrices < len(table)).flatten(-2).all(-1)
    first, second, third = matrices.clamp(max=len(table) - 1).unbind(-1)
    fitting = (table[first, second] == third[..., None].short()).all(-2) & plain[..., None]
    fitting[..., CONSTANT] = (matrices == matrices[..., :1]).flatten(-2).all(-1)  # mixed ones too
    top = matrices[..., 0, :]
    rotated = (rotations(top) == matrices[..., None, :, :]).flatten(-2).all(-1).any(-1)
    distinct = (top != top.roll(1, -1)).all(-1)
    fitting[..., FORMS.index((DISTRIBUTE_THREE, 0))] = rotated & distinct & plain
    return fitting
