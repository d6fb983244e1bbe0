"""The problems that runs train, validate and test on, in a form that can go to another process."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch

from analyses.matrix_tables.options import Options
from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from copinet.problems.files import PGM_STYLE, parse_name
from copinet.problems.layouts import CONFIGURATION_NAMES
from copinet.problems.settings import SPLITS, FamilyName, Order, Split, Stream
from copinet.problems.sources import Source, batches, generated_source, open_source, select

_BLOCK = 8192  # generated problems drawn at a time, at most
_MOST_GENERATED = 10**7  # PGM has 1.2 million for training
_open = lru_cache(len(SPLITS))(open_source)  # listing or loading a large data set is slow


@dataclass(frozen=True)
class Part:
    """Some problems of one split."""

    origin: Stream | Path
    split: Split
    numbers: np.ndarray  # [problems]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | np.ndarray) -> "Part":
        return replace(self, numbers=self.numbers[rows])

    def source(self, device: torch.device | None = None, needed: int = _BLOCK) -> Source:
        """Without a device, nothing is loaded. `needed` is how many problems will be read."""
        if isinstance(self.origin, Stream):
            stream, block = replace(self.origin, split=self.split), min(needed, _BLOCK)
            whole = generated_source(stream, None, device or "cpu", block=block)
        elif device:
            whole = _open(self.origin, self.split, device)
        else:
            whole = _open(self.origin, self.split, resident_bytes=0)
        return select(whole, self.numbers)

    @cached_property
    def configurations(self) -> np.ndarray:  # [problems], as names
        source = self.source()
        return np.array(source.configurations)[source.kinds(np.arange(len(self)))]


@dataclass(frozen=True)
class ProblemSet:
    label: str
    train: Part  # in random order, so that the first n are a sample
    val: Part
    test: Part

    def of_size(self, size: int) -> "ProblemSet":
        return replace(self, train=self.train[:size])

    def of_configuration(self, name: str) -> "ProblemSet":
        """Validation too sees only that configuration. The test keeps them all."""
        train, val = (part[part.configurations == name] for part in (self.train, self.val))
        return replace(self, train=train, val=val)


def users_data(paths: tuple[Path, ...]) -> dict[FamilyName, Path]:
    found: dict[FamilyName, Path] = {}
    for path in paths:
        names = _open(path, "test", resident_bytes=0).configurations
        family: FamilyName = "raven" if names == CONFIGURATION_NAMES else "pgm"
        if found.setdefault(family, path) != path:
            raise UserError(f"{path}: is of the same kind as {found[family]}. Give only one.")
    return found


def problem_set(family: FamilyName, path: Path | None, options: Options) -> ProblemSet:
    budget = options.budget_for(family)
    counts = {split: getattr(budget, f"{split}_count") for split in SPLITS}
    if path is None:
        if (most := max(counts.values())) > _MOST_GENERATED:
            raise UserError(
                f"{most:,} generated problems in a split are over the limit of {_MOST_GENERATED:,}."
            )
        distractors = options.distractors if family == "raven" else Stream.distractors
        stream = Stream(seed=options.seed, distractors=distractors, family=family)
        parts = [Part(stream, split, np.arange(count)) for split, count in counts.items()]
        return ProblemSet(stream.label, *parts)
    parts = []
    for split, count in counts.items():
        source = _open(path, split, resident_bytes=0)
        generator = np.random.default_rng(derive_seed("sample", split, options.seed))
        numbers = generator.permutation(source.count or 0)[:count]
        parts.append(Part(path, split, numbers if split == "train" else np.sort(numbers)))
    kind = parse_name(next(batches(source, Order(1))).items[0]).family
    words = {"generated": "generated", PGM_STYLE: f"generated {PGM_STYLE}"}.get(kind, "the")
    return ProblemSet(f"{words} problems in {path.resolve().name}", *parts)
