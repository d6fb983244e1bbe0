"""A study's trials, before their answers are hidden."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

import numpy as np

from cogmodels.storage import fingerprint

PRACTICE, TEST = "practice", "test"

Thing = TypeVar("Thing")


@dataclass(frozen=True, eq=False)
class Trial:
    phase: str
    item: str
    prompt: np.ndarray | None  # uint8 [height, width] or [height, width, 3]
    options: np.ndarray  # uint8 [options, ...] such pictures, or int [options, frames, 3] movies
    names: tuple[str, ...]  # of the options
    answer: int | None
    condition: str = ""
    pool: str = ""  # a participant gets one of the trials that share it


@dataclass(frozen=True)
class Design:
    trials: list[Trial]
    data: str  # what the stimuli may be called
    note: str = ""  # for the researcher


def generator(*parts: object) -> np.random.Generator:
    """With all 128 bits of the hash: the 32 of `derive_seed` could be searched."""
    return np.random.default_rng(int(fingerprint(*parts), 16))


def in_turns(things: Iterable[Thing], kind: Callable[[Thing], object], seed: object) -> list[Thing]:
    """Shuffled so that the kinds take turns, and any first few are spread over them."""
    listed = list(things)
    turns: dict[object, Iterator[int]] = defaultdict(count)
    shuffled = [listed[n] for n in generator("turns", seed).permutation(len(listed))]
    return sorted(shuffled, key=lambda thing: next(turns[kind(thing)]))


def on_paper(ink: np.ndarray) -> np.ndarray:  # bool -> uint8
    return np.where(ink, np.uint8(0), np.uint8(255))
