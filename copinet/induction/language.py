"""The rules that an attribute can follow. Cells count from 0 to 8, row by row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

CELLS = 9
ROW, COLUMN = np.divmod(np.arange(CELLS), 3)
SYMBOL = 0.7  # nats: a rule's prior halves with each symbol of its length


@dataclass(frozen=True, eq=False)
class Rule:
    words: str
    length: int  # in symbols: one each for a direction, an operation and a free constant
    weights: np.ndarray  # [cells, cells]: what each cell takes from those before it


@dataclass(frozen=True, eq=False)
class SetRule(Rule):
    """Combines the filled places of the cells with weights 1 and 2."""

    truth: tuple[int, int, int, int] = (0, 1, 0, 1)  # in neither, the first, the second, both
    step: int = 0  # places by which the result moves on, in reading order


def _copy(words: str, length: int, classes: np.ndarray, share: float = 1.0) -> Rule:
    """A cell repeats any earlier cell of its class."""
    earlier = np.tril(classes[:, None] == classes, -1)
    return Rule(words, length, share * earlier / earlier.sum(1, keepdims=True).clip(min=1))


def _along(within: dict[int, list[int]], above: dict[int, list[int]] | None = None) -> np.ndarray:
    """Weights for the cell at each place in a row: on that row, and on the row above."""
    weights = np.zeros((3, 3, 3, 3))
    for row, (place, own) in ((row, each) for row in range(3) for each in within.items()):
        if above is None or place not in above:
            weights[row, place, row, :place] = own
        elif row:
            weights[row, place, row, :place] = own
            weights[row, place, row - 1] = above[place]
    return weights.reshape(CELLS, CELLS)


def _both_ways(make: Callable[..., Rule], words: str, length: int, weights: np.ndarray) -> list:
    transposed = 3 * COLUMN + ROW
    return [
        make(words.format("row"), length, weights),
        make(words.format("column"), length, weights[np.ix_(transposed, transposed)]),
    ]


def _set_rules(words: str, length: int, weights: np.ndarray, **settings: object) -> list[SetRule]:
    return _both_ways(lambda *given: SetRule(*given, **settings), words, length, weights)  # type: ignore[arg-type]


_EVERYWHERE = np.zeros(CELLS, int)
_EVEN_STEPS, _BOTH = {2: [-1, 2]}, _along({2: [1, 2]})

# Any values can be repeated. With no rule, half of the cells repeat some earlier one by chance.
COPIES = (
    _copy("follows no rule", 1, _EVERYWHERE, share=0.5),
    _copy("is the same everywhere", 0, _EVERYWHERE),
    _copy("is constant in each row", 1, ROW),
    _copy("is constant in each column", 1, COLUMN),
    _copy("takes three values in each row, shifted right in the next", 2, (COLUMN - ROW) % 3),
    _copy("takes three values in each row, shifted left in the next", 2, (COLUMN + ROW) % 3),
)
# Magnitudes can be added: counts, sizes, darkness, corners and coordinates.
SUMS = tuple(
    rule
    for words, length, weights in [
        (
            "changes by a fixed step along each {}",
            3,
            _along({1: [1]} | _EVEN_STEPS, {1: [-1, 1, 0]}),
        ),
        ("changes evenly along each {}", 5, _along(_EVEN_STEPS)),
        ("adds up along each {}", 3, _along({2: [1, 1]})),
        ("subtracts along each {}", 3, _along({2: [1, -1]})),
        ("adds up along each {}, less a constant", 4, _along({2: [1, 1]}, {2: [-1, -1, 1]})),
        ("subtracts along each {}, plus a constant", 4, _along({2: [1, -1]}, {2: [-1, 1, 1]})),
    ]
    for rule in _both_ways(Rule, words, length, weights)
)
# Sets of places can be combined and moved.
SETS = (
    *_set_rules("is the union of the first two in each {}", 3, _BOTH, truth=(0, 1, 1, 1)),
    *_set_rules("is the first without the second in each {}", 3, _BOTH, truth=(0, 1, 0, 0)),
    *_set_rules("is what the first two share in each {}", 3, _BOTH, truth=(0, 0, 0, 1)),
    *_set_rules("is what the first two do not share in each {}", 4, _BOTH, truth=(0, 1, 1, 0)),
    *(
        rule
        for step in (1, -1, 2, -2)
        for rule in _set_rules(
            f"moves {'on' if step > 0 else 'back'} by {abs(step)} in reading order along each {{}}",
            4,
            _along({1: [1], 2: [0, 1]}),
            step=step,
        )
    ),
)
RULES: tuple[Rule, ...] = COPIES + SUMS + SETS
NO_RULE, CONSTANT = 0, 1
LENGTHS = np.array([rule.length for rule in RULES])
