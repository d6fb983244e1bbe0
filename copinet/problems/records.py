"""Problems as symbols, and as the pictures that networks see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import torch
from torch import Tensor

from copinet.problems.layouts import CONFIGURATIONS, MAX_COMPONENTS, MAX_SLOTS, Configuration
from copinet.problems.rules import ATTRIBUTES, NONE, NUMBER, POSITION, RULES
from copinet.problems.settings import PANELS

# An object's fields. All but the first are levels, in the order of `Component.levels`.
FIELDS = ("Slot", "Type", "Size", "Color", "Angle")
SLOT = 0


@dataclass(frozen=True)
class Symbols:
    """A record of tensors that all have the problems as their first dimension."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: slice | Tensor) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Problems(Symbols):
    """RAVEN-style problems as symbols. Absent objects and components are NONE throughout."""

    configurations: Tensor  # [problems], into CONFIGURATIONS
    objects: Tensor  # int8 [problems, 16, components, slots, fields]; absent ones come last
    rules: Tensor  # [problems, components, attributes], into RULES, or NONE
    uniform: Tensor  # bool [problems, components]: all objects of a panel are alike
    answers: Tensor  # [problems], counting from 0


@dataclass(frozen=True)
class Batch:
    """Problems as pictures."""

    panels: Tensor  # uint8 [problems, 16, 80, 80]: the context, then the options; white is 255
    answers: Tensor  # [problems], counting from 0
    configurations: Tensor  # [problems], into the source's `configurations`
    rules: Tensor  # uint8, as published: RAVEN [problems, 8, 9], PGM [problems, 4, 12]
    items: list[str]


def blank_problems(configurations: Tensor) -> Problems:  # [problems]
    """Problems without objects or rules, to be filled in."""
    count, new = len(configurations), configurations.new_full
    return Problems(
        configurations,
        new((count, PANELS, MAX_COMPONENTS, MAX_SLOTS, len(FIELDS)), NONE, dtype=torch.int8),
        new((count, MAX_COMPONENTS, len(ATTRIBUTES)), NONE),
        new((count, MAX_COMPONENTS), False, dtype=torch.bool),
        new((count,), 0),
    )


def join(parts: Sequence[Problems]) -> Problems:
    names = [field.name for field in fields(Problems)]
    return Problems(*(torch.cat([getattr(part, name) for part in parts]) for name in names))


def by_configuration(configurations: Tensor) -> Iterator[tuple[Configuration, Tensor]]:
    """Each configuration that occurs in `configurations` [problems], with the rows that have it."""
    counts = torch.bincount(configurations, minlength=len(CONFIGURATIONS)).tolist()
    groups = configurations.argsort(stable=True).split(counts)
    return ((each, rows) for each, rows in zip(CONFIGURATIONS, groups, strict=True) if len(rows))


def meta_matrix(rules: Tensor) -> Tensor:  # [problems, components, attributes] -> [problems, 8, 9]
    """RAVEN's encoding: a row for each rule, marking the rule and then its attributes."""
    names = rules[..., None] == torch.arange(len(RULES), device=rules.device)
    attributes = torch.diag_embed(rules != NONE)
    rows = torch.cat([names, attributes], -1)
    rows[:, :, POSITION] |= rows[:, :, NUMBER]  # these two share one rule
    return rows[:, :, POSITION:].flatten(1, 2).to(torch.uint8)
