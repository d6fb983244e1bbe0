"""Batches of character types and tokens.

Characters differ in size, so a batch is stored without padding: one row for each character, for
each stroke, or for each sub-stroke, in order. A `Layout` says which belongs to which.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal

import torch
from torch import Tensor

Level = Literal["character", "stroke", "sub_stroke"]

MOST_STROKES = 100  # of a character
MOST_SUB_STROKES = 100  # of a stroke


class Relation(IntEnum):
    """Where a stroke begins: anywhere, or at the start of, end of or along an earlier stroke."""

    INDEPENDENT = 0
    START = 1
    END = 2
    ALONG = 3


def _per(level: Level) -> Any:
    return field(metadata={"level": level})


def _ranges(firsts: Tensor, counts: Tensor) -> Tensor:
    """first, first + 1, ... for each (first, count), joined."""
    shift = (firsts - counts.cumsum(0) + counts).repeat_interleave(counts)
    return shift + torch.arange(len(shift))


@dataclass(frozen=True, eq=False)
class Layout:
    """How many parts each character has, and the indices that follow from that."""

    stroke_counts: Tensor = _per("character")
    sub_stroke_counts: Tensor = _per("stroke")

    def __len__(self) -> int:
        return len(self.stroke_counts)

    @cached_property
    def character_of_stroke(self) -> Tensor:  # [strokes]
        return torch.repeat_interleave(self.stroke_counts)

    @cached_property
    def stroke_of_sub_stroke(self) -> Tensor:  # [sub-strokes]
        return torch.repeat_interleave(self.sub_stroke_counts)

    @cached_property
    def character_of_sub_stroke(self) -> Tensor:  # [sub-strokes]
        return self.character_of_stroke[self.stroke_of_sub_stroke]

    @cached_property
    def first_stroke(self) -> Tensor:  # [characters]
        return self.stroke_counts.cumsum(0) - self.stroke_counts

    @cached_property
    def first_sub_stroke(self) -> Tensor:  # [strokes]
        return self.sub_stroke_counts.cumsum(0) - self.sub_stroke_counts

    @cached_property
    def eldest(self) -> Tensor:  # [strokes]
        """The row of the first stroke of each stroke's character."""
        return self.first_stroke[self.character_of_stroke]

    @cached_property
    def stroke_rank(self) -> Tensor:  # [strokes]
        """How many strokes of its character come before each stroke."""
        return torch.arange(len(self.eldest)) - self.eldest

    @cached_property
    def sub_stroke_rank(self) -> Tensor:  # [sub-strokes]
        """How many sub-strokes of its stroke come before each sub-stroke."""
        stroke = self.stroke_of_sub_stroke
        return torch.arange(len(stroke)) - self.first_sub_stroke[stroke]

    @cached_property
    def sizes(self) -> Tensor:  # [characters]
        """Sub-strokes in each character."""
        return torch.bincount(self.character_of_sub_stroke, minlength=len(self))

    def owner(self, level: Level) -> Tensor:
        """The character to which each row of a level belongs."""
        if level == "character":
            return torch.arange(len(self))
        return self.character_of_stroke if level == "stroke" else self.character_of_sub_stroke

    def total(self, values: Tensor, level: Level) -> Tensor:  # [rows, ...] -> [characters, ...]
        """Sum the rows of each character."""
        if level == "character":
            return values
        zeros = values.new_zeros(len(self), *values.shape[1:])
        return zeros.index_add(0, self.owner(level), values)


@dataclass(frozen=True, eq=False)
class Types:
    """Concepts. A value that a stroke's relation does not use is valid, but arbitrary."""

    layout: Layout
    primitives: Tensor = _per("sub_stroke")
    shapes: Tensor = _per("sub_stroke")  # [..., 5, 2] control points, before scaling
    scales: Tensor = _per("sub_stroke")
    relations: Tensor = _per("stroke")
    positions: Tensor = _per("stroke")  # [..., 2] where an independent stroke begins
    parents: Tensor = _per("stroke")  # which of its character's strokes it is attached to
    parent_parts: Tensor = _per("stroke")  # along which of the parent's sub-strokes
    spots: Tensor = _per("stroke")  # and where on that spline, from 2 to 6

    @cached_property
    def independent(self) -> Tensor:  # [strokes]
        return self.relations == Relation.INDEPENDENT

    @cached_property
    def along(self) -> Tensor:  # [strokes]
        return self.relations == Relation.ALONG


@dataclass(frozen=True, eq=False)
class Tokens:
    """One drawing of each type. Coordinates are (x, y), at column x and row -y."""

    token_shapes: Tensor = _per("sub_stroke")  # [..., 5, 2]
    token_scales: Tensor = _per("sub_stroke")
    token_spots: Tensor = _per("stroke")
    offsets: Tensor = _per("stroke")  # [..., 2] start from attachment; if independent, from (0, 0)
    stretch: Tensor = _per("character")  # [..., 2]
    shift: Tensor = _per("character")  # [..., 2]
    blur: Tensor = _per("character")
    pixel_noise: Tensor = _per("character")


def _variables(record: Any) -> dict[str, Level]:
    return {one.name: one.metadata["level"] for one in fields(record) if one.metadata}


LAYOUT_VARIABLES, TYPE_VARIABLES, TOKEN_VARIABLES = map(_variables, (Layout, Types, Tokens))
LEVELS = LAYOUT_VARIABLES | TYPE_VARIABLES | TOKEN_VARIABLES


@dataclass(frozen=True, eq=False)
class Programs:
    """Types with a token each: a value for every latent variable of the model."""

    types: Types
    tokens: Tokens

    def __len__(self) -> int:
        return len(self.layout)

    @property
    def layout(self) -> Layout:
        return self.types.layout

    def values(self) -> dict[str, Tensor]:
        """Every variable, under the name of its site in the model."""
        records = (self.layout, self.types, self.tokens)
        return {name: value for one in records for name, value in vars(one).items() if name in LEVELS}

    @staticmethod
    def from_values(values: dict[str, Tensor]) -> "Programs":
        layout = Layout(**{name: values[name] for name in LAYOUT_VARIABLES})
        types = Types(layout, **{name: values[name] for name in TYPE_VARIABLES})
        return Programs(types, Tokens(**{name: values[name] for name in TOKEN_VARIABLES}))

    def update(self, **values: Tensor) -> "Programs":
        """A copy with new values for some variables of the type or the token."""
        of_type: dict[str, Any] = {n: values.pop(n) for n in TYPE_VARIABLES if n in values}
        return Programs(replace(self.types, **of_type), replace(self.tokens, **values))

    def select(self, characters: Tensor | Sequence[int]) -> "Programs":
        """The programs with these indices, which may repeat."""
        layout, chosen = self.layout, torch.as_tensor(characters, dtype=torch.long)
        strokes = _ranges(layout.first_stroke[chosen], layout.stroke_counts[chosen])
        parts = _ranges(layout.first_sub_stroke[strokes], layout.sub_stroke_counts[strokes])
        rows = {"character": chosen, "stroke": strokes, "sub_stroke": parts}
        return Programs.from_values({n: v[rows[LEVELS[n]]] for n, v in self.values().items()})

    def repeat_each(self, times: int) -> "Programs":
        return self.select(torch.arange(len(self)).repeat_interleave(times))

    @staticmethod
    def concatenate(batches: Sequence["Programs"]) -> "Programs":
        values = [batch.values() for batch in batches]
        return Programs.from_values({n: torch.cat([one[n] for one in values]) for n in LEVELS})
