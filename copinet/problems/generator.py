"""Problem number i of a stream, for many i at once, on any device."""

from functools import cache, partial

import torch
from torch import Tensor

from copinet.problems.draws import Draws, first_accepted, mix
from copinet.problems.layouts import CONFIGURATIONS, CORNERS, SIZES, Component, Configuration
from copinet.problems.matrices import draw_panels, draw_rules, rules_and_steps
from copinet.problems.options import carry_out, count_alternatives, draw_shuffled_plan
from copinet.problems.records import Problems, blank_problems, by_configuration
from copinet.problems.rules import ATTRIBUTES, NONE
from copinet.problems.settings import CONTEXT, OPTIONS, Split, Stream
from copinet.problems.solver import count_any, count_given, fitting_rules
from copinet.problems.sprites import reach
from copinet.problems.streams import hash_sequence, in_split, problem_keys

VERSION = 1  # goes up whenever a stream's problems change


def generate(stream: Stream, indices: Tensor) -> Problems:  # [problems]
    """The stream's problems with these numbers, on their device. Configurations take turns.

    A call has a fixed cost, so ask for thousands at once.
    """
    keys = problem_keys(stream, indices)
    problems = blank_problems(indices % len(CONFIGURATIONS))
    for configuration, rows in by_configuration(problems.configurations):
        answers, *parts = first_accepted(keys[rows], partial(_draw_problems, configuration, stream))
        problems.answers[rows] = answers
        for index, (component, objects, rules, uniform) in enumerate(_parts(configuration, parts)):
            problems.objects[rows, :, index, : component.slots] = objects
            problems.rules[rows, index], problems.uniform[rows, index] = rules, uniform
    return problems


def _draw_matrices(
    configuration: Configuration, split: Split, draws: Draws
) -> tuple[list[Tensor], Tensor]:
    """Each component's panels, rules and uniformity, and whether the matrix is in the split."""
    parts, contexts = [], []
    for component in configuration.components:
        forms, uniform = draw_rules(draws, component)
        panels = draw_panels(draws, component, forms, uniform)
        parts += [panels, rules_and_steps(forms)[0], uniform]
        contexts.append(_appearance(component, panels[:, :CONTEXT]))
    return parts, in_split(torch.cat(contexts, 1), split)


def _draw_problems(
    configuration: Configuration, stream: Stream, draws: Draws
) -> tuple[list[Tensor], Tensor]:
    """The answers, then each component's objects, rules and uniformity; and which are sound."""
    drawn = first_accepted(draws.keys(), partial(_draw_matrices, configuration, stream.split))
    matrices = _parts(configuration, drawn)
    alternatives = [
        count_alternatives(component, panels[:, -1], rules, uniform)
        for component, panels, rules, uniform in matrices
    ]
    plans, answers = draw_shuffled_plan(draws, torch.cat(alternatives, 1), stream.distractors)

    parts, scores, looks = [answers], [], []
    for matrix, plan in zip(matrices, plans.split(len(ATTRIBUTES), -1), strict=True):
        component, panels, rules, uniform = matrix
        answer = panels[:, -1]
        options = carry_out(draws, component, answer, plan, rules, uniform, stream.distractors)
        objects = torch.cat([panels[:, :CONTEXT], options], 1)
        parts += [objects, rules, uniform]
        fitting = fitting_rules(component, objects, rules)
        # No wrong option may do as well as the answer, by the true rules or by any others.
        scores.append(torch.stack([count_given(fitting, rules, uniform), count_any(fitting)], -1))
        looks.append(_appearance(component, options))

    score, look = torch.stack(scores).sum(0), hash_sequence(torch.stack(looks, -1))
    rivals = (score >= score.take_along_dim(answers[:, None, None], 1)).any(-1).sum(1)
    matches = (look[:, :, None] == look[:, None]).sum((1, 2))
    return parts, (rivals == 1) & (matches == OPTIONS)


def _parts(
    configuration: Configuration, tensors: list[Tensor]
) -> list[tuple[Component, Tensor, Tensor, Tensor]]:
    thirds = tensors[0::3], tensors[1::3], tensors[2::3]
    return list(zip(configuration.components, *thirds, strict=True))


def _appearance(component: Component, objects: Tensor) -> Tensor:  # [..., slots, fields] -> [...]
    """A hash of what a panel shows, apart from the angles, which are noise."""
    slot, kind, size, colour, _ = objects.long().unbind(-1)
    pixels = _reaches(component, objects.device)[kind, size]
    return (mix(slot << 24 | kind << 16 | pixels << 8 | colour) * (slot != NONE)).sum(-1)


@cache
def _reaches(component: Component, device: torch.device) -> Tensor:  # [types, sizes]
    """Sizes in whole pixels, in which two levels of the smallest squares are the same."""
    table = [[reach(corners, size, component.side) for size in SIZES] for corners in CORNERS]
    return torch.tensor(table, device=device)
