"""PGM-style problems as symbols."""

from dataclasses import dataclass

from torch import Tensor

from copinet.problems.records import Symbols


@dataclass(frozen=True)
class PGMProblems(Symbols):
    """Absent shapes and lines are NONE."""

    shapes: Tensor  # int8 [problems, 16, 3, slots]: the levels of size, colour and type
    lines: Tensor  # int8 [problems, 16, line types]: the level of colour
    triples: Tensor  # bool [problems, 29], as TRIPLES
    by_columns: Tensor  # bool [problems]: the relations hold down the columns, not along the rows
    distracting: Tensor  # bool [problems]: attributes without a relation vary at random
    answers: Tensor  # [problems], counting from 0
