"""All that sources, exported files and contact sheets need of a kind of generated problem."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from torch import Tensor

from cogmodels.storage import atomic_path
from copinet.problems.records import Symbols
from copinet.problems.settings import SIDE, Split, Stream

Drawn = TypeVar("Drawn", bound=Symbols)


class Family(ABC, Generic[Drawn]):
    """An index counts within a stream. A `problem` is a record of exactly one."""

    layout: str  # the published set whose files it imitates
    version: int
    configurations: tuple[str, ...]
    turns: int  # how many configurations take turns in a stream

    @abstractmethod
    def generate(self, stream: Stream, indices: Tensor) -> Drawn: ...

    @abstractmethod
    def render(self, problems: Drawn, side: int = SIDE) -> Tensor: ...

    @abstractmethod
    def settings(self, stream: Stream) -> str:
        """What chooses the problems, apart from the split and the seed."""

    @abstractmethod
    def labels(self, problems: Drawn) -> tuple[Tensor, Tensor]:
        """A batch's configurations and rules."""

    @abstractmethod
    def item(self, split: Split, index: int) -> str:
        """A problem's name in a batch."""

    @abstractmethod
    def files(self, split: Split, index: int, number: int) -> tuple[str, ...]:
        """A problem's files, the npz first. `number` counts through all splits."""

    @abstractmethod
    def write(self, path: Path, problem: Drawn, origin: str) -> None:
        """Write those of a problem's files that are missing; `path` is the npz."""

    @abstractmethod
    def explain(self, problem: Drawn) -> tuple[str, list[str]]:
        """A title, and the rules in words."""

    @abstractmethod
    def caption(self, stream: Stream) -> str:
        """How to read a contact sheet."""


def write_npz(path: Path, **arrays: Any) -> None:
    if not path.exists():
        with atomic_path(path) as temporary:
            np.savez_compressed(temporary, **arrays)
