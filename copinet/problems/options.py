"""The three ways of making wrong options.

Each way makes a plan: for every option and attribute, 0 keeps the answer's value and k takes
the k-th of the other values, in a random order. `carry_out` turns any plan into objects.
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from copinet.problems.draws import LIMIT, Draws
from copinet.problems.layouts import Component
from copinet.problems.matrices import deal_slots, draw_looks, place
from copinet.problems.records import SLOT
from copinet.problems.rules import (
    COLOUR,
    CONSTANT,
    NONE,
    NUMBER,
    POSITION,
    SIZE,
    TYPE,
    filled,
    is_noise,
    values,
)
from copinet.problems.settings import OPTIONS, Distractors
from copinet.problems.solver import counts, positions


def count_alternatives(
    component: Component,
    answer: Tensor,  # [problems, slots, fields]
    rules: Tensor,  # [problems, attributes]
    uniform: Tensor,  # [problems]
) -> Tensor:  # [problems, attributes]
    """In how many ways each attribute can be changed so as to break its rule."""
    others = [len(values(component, each)) - 1 for each in range(rules.shape[1])]
    alternatives = rules.new_tensor(others) * ~is_noise(rules, uniform)
    ways = _ways(component, rules.device)[counts(answer)]
    alternatives[:, NUMBER] = others[POSITION] + 1 - ways
    alternatives[:, POSITION] = (ways - 1) * (rules[:, POSITION] != NONE)
    return alternatives.clamp(max=OPTIONS - 1)


def draw_shuffled_plan(
    draws: Draws,
    alternatives: Tensor,  # [problems, attributes]
    distractors: Distractors,
) -> tuple[Tensor, Tensor]:
    """The plan [problems, options, attributes], and which option is the answer [problems]."""
    order = draws.permutations(OPTIONS)
    if distractors == "i-raven":
        plan = _bisect(draws, alternatives)
    else:
        plan = _grow(draws, alternatives, from_answer_only=distractors == "raven")
    return plan.take_along_dim(order[..., None], 1), order.argmin(1)  # option 0 was the answer


def carry_out(
    draws: Draws,
    component: Component,
    answer: Tensor,  # [problems, slots, fields]
    plan: Tensor,  # [problems, options, attributes]
    rules: Tensor,  # [problems, attributes]
    uniform: Tensor,  # [problems]
    distractors: Distractors,
) -> Tensor:  # [problems, options, slots, fields]
    problem = torch.arange(len(plan), device=draws.device)[:, None]
    looks = answer[:, None, :, SLOT + 1 :].repeat(1, OPTIONS, 1, 1)
    if distractors != "i-raven":  # these make all objects anew when their number changes
        fresh = draw_looks(draws, component, OPTIONS)[problem, plan[..., NUMBER]]
        looks = fresh.where(plan[..., NUMBER, None, None] > 0, looks)

    for attribute in (TYPE, SIZE, COLOUR):
        allowed = values(component, attribute)
        shifts = _shifts(draws, len(allowed), component.slots)  # [problems, slots, changes]
        if distractors == "i-raven":  # objects that were alike stay alike
            apart = (rules[:, attribute] == CONSTANT) & ~uniform
            shifts = shifts.where(apart[:, None, None], shifts[:, :1])
        field = looks[..., attribute - TYPE]
        shifted = field - allowed.start + shifts.mT[problem, plan[..., attribute]]
        field.copy_(shifted % len(allowed) + allowed.start)

    if distractors == "i-raven":  # further objects repeat the answer's
        source = torch.arange(component.slots, device=draws.device) % counts(answer)[:, None]
        looks = looks.take_along_dim(source[:, None, :, None], 2)
    return place(_move(draws, component, answer, plan), looks)


def _bisect(draws: Draws, alternatives: Tensor) -> Tensor:
    """All combinations of old and new for three attributes; 2 x 4 for two, and 8 for one."""
    able = alternatives > 0
    chosen = (draws.noise(able.shape[1]) - LIMIT * able).argsort(dim=-1, stable=True)[:, :3]
    option = torch.arange(OPTIONS, device=draws.device)
    zero = torch.zeros_like(option)
    designs = torch.stack(
        [
            torch.column_stack([option, zero, zero]),
            torch.column_stack([option % 2, option // 2, zero]),
            filled(option, 3),
        ]
    )
    plan = alternatives.new_zeros(len(able), OPTIONS, able.shape[1])
    design = designs[able.sum(1).clamp(max=3) - 1]
    return plan.scatter_(2, chosen[:, None].expand_as(design), design)


def _grow(draws: Draws, alternatives: Tensor, *, from_answer_only: bool) -> Tensor:
    """Each option changes one attribute of an earlier one, which that one still had right."""
    count, attributes = alternatives.shape
    problem = torch.arange(count, device=draws.device)
    plan = alternatives.new_zeros(count, OPTIONS, attributes)
    used, offsets = torch.zeros_like(plan), draws.noise(OPTIONS, attributes)
    for option in range(1, OPTIONS):
        parents = 1 if from_answer_only else option
        able = (plan[:, :parents] == 0) & (used[:, :parents] < alternatives[:, None])
        parent = draws.choose(able.any(-1))
        attribute = draws.choose(able[problem, parent])
        turn = (offsets + used)[problem, parent, attribute]
        change = turn % alternatives[problem, attribute].clamp(min=1) + 1
        plan[:, option] = plan[problem, parent] + one_hot(attribute, attributes) * change[:, None]
        used[problem, parent, attribute] += 1
    return plan


def _shifts(draws: Draws, levels: int, *shape: int) -> Tensor:  # [problems, *shape, options]
    """0, then cyclic shifts to each other level in a random order, then to any other level."""
    if levels == 1:
        return draws.below(1, *shape, OPTIONS)
    distinct = draws.permutations(*shape, levels - 1)
    further = draws.below(levels - 1, *shape, max(OPTIONS - levels, 0))
    zero = torch.zeros_like(distinct[..., :1])
    return torch.cat([zero, distinct + 1, further + 1], -1)[..., :OPTIONS]


def _move(draws: Draws, component: Component, answer: Tensor, plan: Tensor) -> Tensor:
    """[problems, options, slots]: where each option's objects go."""
    slots, kept = component.slots, answer[:, None, :, SLOT]
    if slots == 1:
        return kept.expand(-1, OPTIONS, -1)
    shifts = _shifts(draws, slots).gather(1, plan[..., NUMBER])
    count = (counts(answer)[:, None] - 1 + shifts) % slots + 1

    # All sets of slots, by their size and then at random, but with the answer's first of its size.
    every = torch.arange(2**slots, device=draws.device)
    noise = draws.noise(len(every)).where(every != positions(answer)[:, None], -1)
    ranked = (noise + 2 * LIMIT * filled(every, slots).sum(-1)).argsort(dim=-1, stable=True)
    ways = _ways(component, draws.device)
    change = plan[..., NUMBER] + plan[..., POSITION]
    chosen = ranked.gather(1, (ways.cumsum(0) - ways)[count] + change % ways[count])
    return deal_slots(chosen, draws.noise(1, slots)).where(change[..., None] > 0, kept)


def _ways(component: Component, device: torch.device) -> Tensor:  # [slots + 1]
    slots = component.slots
    return torch.tensor([math.comb(slots, count) for count in range(slots + 1)], device=device)
