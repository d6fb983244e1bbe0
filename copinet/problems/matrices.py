"""Draws one component's rules, and the nine panels that follow them."""

import math
from functools import cache

import torch
from torch import Tensor

from copinet.problems.draws import LIMIT, Draws
from copinet.problems.layouts import Component
from copinet.problems.rules import (
    ARITHMETIC,
    COLOUR,
    CONSTANT,
    DISTRIBUTE_THREE,
    FORMS,
    NONE,
    NUMBER,
    POSITION,
    PROGRESSION,
    SIZE,
    TYPE,
    completions,
    filled,
    redraws_objects,
    rotations,
    values,
)


def draw_rules(draws: Draws, component: Component) -> tuple[Tensor, Tensor]:
    """Forms [problems, attributes] into FORMS, or NONE, and uniformity [problems]."""
    weights = _form_weights(component, draws.device)
    layout = draws.choose(weights[None, :TYPE].flatten(1))
    attribute, form = layout // len(FORMS), layout % len(FORMS)
    number = form.where((attribute == NUMBER) | (form == CONSTANT), NONE)
    position = form.where(attribute == POSITION, NONE)
    forms = torch.column_stack([number, position, draws.choose(weights[None, TYPE:])])
    return forms, draws.below(4) == 0


def rules_and_steps(forms: Tensor) -> tuple[Tensor, Tensor]:
    """Each form's rule, and its step or sign."""
    table = torch.tensor([*FORMS, (NONE, 0)], device=forms.device)
    return table[forms, 0], table[forms, 1]


def draw_panels(
    draws: Draws,
    component: Component,
    forms: Tensor,  # [problems, attributes]
    uniform: Tensor,  # [problems]
) -> Tensor:  # [problems, 9, slots, fields]
    rules, steps = rules_and_steps(forms)
    looks = draw_looks(draws, component, 3, 3)  # [problems, row, column, slots, 4]
    looks = looks.where(_each(redraws_objects(rules) & ~uniform, 4), looks[:, :, :1])
    looks = looks.where(_each(~uniform, 4), looks[:, :, :, :1])
    for attribute in (TYPE, SIZE, COLOUR):
        levels = _draw_values(draws, component, attribute, forms[:, attribute])[..., None]
        field = looks[..., attribute - TYPE]
        field.copy_(field.where(_each(rules[:, attribute] == CONSTANT, 3), levels))
    slots = _draw_slots(draws, component, forms, rules[:, POSITION], steps[:, POSITION])
    return place(slots, looks).flatten(1, 2)


def draw_looks(draws: Draws, component: Component, *shape: int) -> Tensor:
    """[problems, *shape, slots, 4]: any type, size, colour and angle, for every slot."""
    drawn = [draws.below(len(each), *shape, component.slots) for each in component.levels]
    starts = torch.tensor([each.start for each in component.levels], device=draws.device)
    return (torch.stack(drawn, -1) + starts).to(torch.int8)


def deal_slots(positions: Tensor, noise: Tensor) -> Tensor:  # [...], [..., slots] -> [..., slots]
    """The filled slots in the order of `noise`, then NONE."""
    keys, slots = (noise - LIMIT * filled(positions, noise.shape[-1])).sort(dim=-1, stable=True)
    return slots.where(keys < 0, NONE)


def place(slots: Tensor, looks: Tensor) -> Tensor:  # [...], [..., 4] -> int8 [..., fields]
    slots = slots[..., None].to(torch.int8)
    return torch.cat([slots, looks], -1).where(slots != NONE, NONE)


def _draw_slots(
    draws: Draws, component: Component, forms: Tensor, rule: Tensor, step: Tensor
) -> Tensor:  # [problems, 3, 3, slots]
    count = component.slots
    if count == 1:
        return forms.new_zeros(len(forms), 3, 3, 1)
    every = torch.arange(count, device=draws.device)
    noise = draws.noise(3, 3, count)
    numbers = _draw_values(draws, component, NUMBER, forms[:, NUMBER])
    counted = noise.argsort(dim=-1, stable=True).where(every <= numbers[..., None], NONE)
    slots = deal_slots(_draw_values(draws, component, POSITION, forms[:, POSITION]), noise)
    # Under these two rules each object keeps its identity along the row.
    first, moves = slots[:, :, :1], _each(step, 3) * torch.arange(3, device=draws.device)[:, None]
    carried = ((first + moves) % count).where(first != NONE, NONE)
    slots = carried.where(_each((rule == CONSTANT) | (rule == PROGRESSION), 3), slots)
    return counted.where(_each(rule == NONE, 3), slots)


def _draw_values(draws: Draws, component: Component, attribute: int, form: Tensor) -> Tensor:
    """[problems, 3, 3] values that follow `form` [problems]; arbitrary where that is NONE."""
    table, prior, firsts, spread = _tables(component, attribute, draws.device)
    form = form[:, None]
    every = torch.arange(len(prior), device=draws.device)

    def draw_rows(count: int, firsts: Tensor, seconds: Tensor) -> Tensor:  # [problems, count, 3]
        first = draws.choose(firsts[form].expand(-1, count, -1))
        second = draws.choose((table[form, first] != NONE) * seconds)
        return torch.stack([first, second, table[form, first, second].long()], -1)

    rule = rules_and_steps(form)[0][..., None]
    rows = draw_rows(3, firsts, firsts[form] if attribute == POSITION else prior)
    if attribute == COLOUR:  # adding white in both full rows would not show the sign
        hidden = (rule == ARITHMETIC) & (rows[:, :2, 1:2] == 0).all(1, keepdim=True)
        shown = draw_rows(1, firsts * (table[..., 1:] != NONE).any(-1), prior * (every > 0))
        rows[:, 1:2] = shown.where(hidden, rows[:, 1:2])

    three = [draws.choose(spread.any(-1)[None] * prior)]
    others = spread[three[0]]
    for _ in range(2):
        three.append(draws.choose(others))
        others = others & (every != three[-1][:, None])
    one_way, other_way = rotations(torch.stack(three, -1)).unbind(1)
    rotated = one_way.where(draws.below(2, 1, 1) == 0, other_way)
    return rotated.where(rule == DISTRIBUTE_THREE, rows)


@cache
def _tables(
    component: Component, attribute: int, device: torch.device
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The completions; weights of values, and of first values [forms, values]; and which
    other values [values, values] can be distributed with each."""
    table, allowed = completions(component, attribute, device), values(component, attribute)
    every = torch.arange(allowed.stop, device=device)
    prior, group = (every >= allowed.start).int(), torch.zeros_like(every)
    if attribute == POSITION:  # a count is drawn first, and then its slots
        group = filled(every, component.slots).sum(-1)
        ways = torch.bincount(group)
        prior *= (math.lcm(*ways.tolist()) // ways)[group].int()
    spread = (group[:, None] == group) & (every[:, None] != every) & (prior[:, None] * prior > 0)
    spread &= spread.sum(-1, keepdim=True) >= 2
    firsts = (table != NONE).any(-1) * prior
    if attribute == POSITION:
        firsts *= torch.stack([_usual_counts(*form, group, component.slots) for form in FORMS])
    return table, prior, firsts, spread


def _usual_counts(rule: int, step: int, counts: Tensor, slots: int) -> Tensor:
    """Which counts of objects a row's first two panels have under a rule on position, in RAVEN."""
    if rule == PROGRESSION:
        return counts <= slots - 2 * abs(step)
    return counts >= ((slots + 1) // 2 if (rule, step) == (ARITHMETIC, -1) else 1)


@cache
def _form_weights(component: Component, device: torch.device) -> Tensor:  # [attributes, forms]
    """Rules are equally likely, and so are a rule's forms; impossible ones are then left out."""
    rules = [rule for rule, _ in FORMS]
    shares = torch.tensor([4 // rules.count(rule) for rule in rules], device=device)
    possible = []
    for attribute in (NUMBER, POSITION, TYPE, SIZE, COLOUR):
        _, _, firsts, spread = _tables(component, attribute, device)
        possible.append(firsts.any(-1))
        possible[-1][rules.index(DISTRIBUTE_THREE)] = spread.any()
    possible[NUMBER][rules.index(CONSTANT)] = False  # one rule keeps both number and position
    return torch.stack(possible) * shares


def _each(per_problem: Tensor, dimensions: int) -> Tensor:
    return per_problem.view(-1, *[1] * dimensions)
