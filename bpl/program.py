"""Batches of character types and tokens.

Characters differ in size, so a batch is stored without padding: one row for each character, for
each stroke, or for each sub-stroke, in order. A `Layout` says which belongs to which.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal, get_args

import torch
from torch import Tensor

Level = Literal["character", "stroke", "sub_stroke"]
CHARACTER, STROKE, SUB_STROKE = ({"level": level} for level in get_args(Level))

MOST_STROKES = 100  # of a character
MOST_SUB_STROKES = 100  # of a stroke


class Relation(IntEnum):
    """Where a stroke begins: anywhere, or at the start of, end of or along an earlier stroke."""

    INDEPENDENT = 0
    START = 1
    END = 2
    ALONG = 3


def ranges(firsts: Tensor, counts: Tensor) -> Tensor:
    """first, first + 1, ... for each (first, count), joined."""
    shift = (firsts - counts.cumsum(0) + counts).repeat_interleave(counts)
    return shift + torch.arange(len(shift))


@dataclass(frozen=True, eq=False)
class Layout:
    """How many parts each character has, and the indices that follow from that."""

    stroke_counts: Tensor = field(metadata=CHARACTER)
    sub_stroke_counts: Tensor = field(metadata=STROKE)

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

    def rows(self, characters: Tensor) -> dict[Level, Tensor]:
        """These characters' rows, at each level."""
        strokes = ranges(self.first_stroke[characters], self.stroke_counts[characters])
        parts = ranges(self.first_sub_stroke[strokes], self.sub_stroke_counts[strokes])
        return {"character": characters, "stroke": strokes, "sub_stroke": parts}

    def select(self, characters: Tensor) -> "Layout":
        strokes = self.rows(characters)["stroke"]
        return Layout(self.stroke_counts[characters], self.sub_stroke_counts[strokes])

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
    primitives: Tensor = field(metadata=SUB_STROKE)
    shapes: Tensor = field(metadata=SUB_STROKE)  # [..., 5, 2] control points, before scaling
    scales: Tensor = field(metadata=SUB_STROKE)
    relations: Tensor = field(metadata=STROKE)
    positions: Tensor = field(metadata=STROKE)  # [..., 2] where an independent stroke begins
    parents: Tensor = field(metadata=STROKE)  # which earlier stroke it is attached to
    parent_parts: Tensor = field(metadata=STROKE)  # along which of the parent's sub-strokes
    spots: Tensor = field(metadata=STROKE)  # and where on that spline, from 2 to 6

    @cached_property
    def independent(self) -> Tensor:  # [strokes]
        return self.relations == Relation.INDEPENDENT

    @cached_property
    def along(self) -> Tensor:  # [strokes]
        return self.relations == Relation.ALONG


@dataclass(frozen=True, eq=False)
class Tokens:
    """One drawing of each type. Coordinates are (x, y), at column x and row -y."""

    token_shapes: Tensor = field(metadata=SUB_STROKE)  # [..., 5, 2]
    token_scales: Tensor = field(metadata=SUB_STROKE)
    token_spots: Tensor = field(metadata=STROKE)
    # [..., 2] a stroke's start, measured from its attachment or, if independent, from (0, 0)
    offsets: Tensor = field(metadata=STROKE)
    stretch: Tensor = field(metadata=CHARACTER)  # [..., 2]
    shift: Tensor = field(metadata=CHARACTER)  # [..., 2]
    shear: Tensor = field(metadata=CHARACTER)  # [..., 2] of x by y, and of y by x
    warp: Tensor = field(metadata=CHARACTER)  # [..., 16, 2] displacement at each bump
    blur: Tensor = field(metadata=CHARACTER)
    pixel_noise: Tensor = field(metadata=CHARACTER)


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
        return {
            name: value for one in records for name, value in vars(one).items() if name in LEVELS
        }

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
        rows = self.layout.rows(torch.as_tensor(characters, dtype=torch.long))
        return Programs.from_values({n: v[rows[LEVELS[n]]] for n, v in self.values().items()})

    def repeat_each(self, times: int) -> "Programs":
        return self.select(torch.arange(len(self)).repeat_interleave(times))

    @staticmethod
    def concatenate(batches: Sequence["Programs"]) -> "Programs":
        values = [batch.values() for batch in batches]
        return Programs.from_values({n: torch.cat([one[n] for one in values]) for n in LEVELS})
