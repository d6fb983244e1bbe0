"""All that sources, exported files and contact sheets need of a kind of generated problem."""

from abc import ABC, abstractmethod
from io import BytesIO
from typing import Any, Generic, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from torch import Tensor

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
    def contents(self, problem: Drawn, origin: str) -> tuple[bytes, ...]:
        """What each of a problem's `files` holds."""

    @abstractmethod
    def explain(self, problem: Drawn) -> tuple[str, list[str]]:
        """A title, and the rules in words."""

    @abstractmethod
    def caption(self, stream: Stream) -> str:
        """How to read a contact sheet."""


def npz_bytes(**arrays: Any) -> bytes:
    """As `np.savez_compressed`, whose fixed level takes over twice as long to save a fifth."""
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    return file.getvalue()
