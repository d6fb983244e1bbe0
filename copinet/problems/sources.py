"""Batches from a store, a folder or the generator, all through `batches`."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from cogmodels.storage import Arrays, fingerprint
from copinet.problems import files, store
from copinet.problems.families import FAMILIES
from copinet.problems.records import Batch
from copinet.problems.settings import MAX_COUNT, Order, Split, Stream

HOST_BYTES = 2**29  # a split of a store up to this size is kept in main memory
_LOAD = 512  # problems read at a time while filling the device


@dataclass(frozen=True)
class Source:
    """Numbered problems."""

    count: int | None  # None if they never end
    configurations: tuple[str, ...]  # the names that `Batch.configurations` points into
    fingerprint: str  # of the problems, for telling whether a run resumes on the same data
    read: Callable[[Iterable[np.ndarray]], Iterator[Batch]]  # a batch for each array of numbers
    # Those problems' `Batch.configurations`, without their pictures. By default all the first.
    kinds: Callable[[np.ndarray], np.ndarray] = np.zeros_like


def batches(source: Source, order: Order, *, start: int = 0) -> Iterator[Batch]:
    """This rank's share of each batch, leaving out the first `start` without reading them.

    An endless source is random already, and is neither shuffled nor divided into epochs.
    A rank that would get nothing of a short last batch passes over it.
    """
    if source.count is not None and not steps_per_epoch(source.count, order):
        raise UserError(f"There are only {source.count} problems. Use a smaller batch size.")
    shares = (each[order.rank :: order.ranks] for each in _deal(source.count, order, start))
    return source.read(share for share in shares if len(share))


def steps_per_epoch(count: int, order: Order) -> int:
    whole, rest = divmod(count, order.batch_size)
    return whole + bool(rest and not order.drop_last)


def open_source(
    path: Path,
    split: Split | Literal["all"],
    device: torch.device | str = "cpu",
    *,
    resident_bytes: int | None = None,
) -> Source:
    """One split of a store, or of a folder of npz files.

    A store's split is loaded onto the device if it takes at most `resident_bytes`: by default
    half a GPU's free memory, or HOST_BYTES. All else is read batch by batch.
    """
    device = torch.device(device)
    packed = store.open_store(path) if store.is_store(path) else None
    everything = packed.items if packed else files.list_items(path)
    rows = files.select_split(path, everything, split)
    items = [everything[row] for row in rows]

    def from_disk(numbers: np.ndarray) -> dict[str, Tensor]:
        if packed:
            return _tensors(store.read_rows(packed, rows[numbers]), device)
        return _tensors(files.read_resized(path, [items[each] for each in numbers]), device)

    fetch: Callable[[np.ndarray], dict[str, Tensor]] = from_disk
    if packed and len(items) * store.PROBLEM_BYTES <= _budget(device, resident_bytes):
        fetch = partial(_select, _load(from_disk, len(items)))

    def read(groups: Iterable[np.ndarray]) -> Iterator[Batch]:
        for numbers in groups:
            yield Batch(**fetch(numbers), items=[items[each] for each in numbers])

    def kinds(numbers: np.ndarray) -> np.ndarray:
        if packed:
            return packed.labels["configurations"][rows[numbers]]
        return np.array([files.read_problem(path / items[each]).configuration for each in numbers])

    if packed:
        identity = fingerprint(rows, packed.checksums, packed.labels)
    else:
        identity = store.files_fingerprint(path, items)
    names = files.configuration_names(files.parse_name(items[0]).family)
    return Source(len(items), names, identity, read, kinds)


def generated_source(
    stream: Stream,
    count: int | None = None,
    device: torch.device | str = "cpu",
    *,
    block: int = 8192,
) -> Source:
    """The first `count` problems of a stream, or all of them, made on the device.

    Symbols are drawn `block` problems ahead, which affects only speed and memory.
    """
    if count is not None and not 1 <= count <= MAX_COUNT:
        raise UserError(f"The number of problems must be from 1 to {MAX_COUNT:,}, not {count}.")
    family = FAMILIES[stream.family]

    def read(groups: Iterable[np.ndarray]) -> Iterator[Batch]:
        groups = iter(groups)
        for first in groups:
            ahead = [first, *itertools.islice(groups, block // len(first))]
            drawn = family.generate(stream, torch.from_numpy(np.concatenate(ahead)).to(device))
            for numbers, end in zip(ahead, itertools.accumulate(map(len, ahead)), strict=True):
                problems = drawn[end - len(numbers) : end]
                items = [family.item(stream.split, number) for number in numbers.tolist()]
                labels = problems.answers, *family.labels(problems)
                yield Batch(family.render(problems), *labels, items)

    identity = fingerprint(family.version, stream.identity, count)
    return Source(count, family.configurations, identity, read, lambda rows: rows % family.turns)


def select(source: Source, numbers: np.ndarray) -> Source:
    """These problems of a source, in this order."""

    def read(groups: Iterable[np.ndarray]) -> Iterator[Batch]:
        return source.read(numbers[group] for group in groups)

    def kinds(rows: np.ndarray) -> np.ndarray:
        return source.kinds(numbers[rows])

    identity = fingerprint(source.fingerprint, numbers)
    return Source(len(numbers), source.configurations, identity, read, kinds)


def mixed(source: Source, shares: Sequence[int]) -> Source:
    """An endless generated source with its configurations, which take turns, in these shares."""
    kinds = len(source.configurations)
    if len(shares) != kinds or not 0 <= min(shares) <= max(shares) <= 1000 or not any(shares):
        raise UserError(
            f"--mix needs a share from 0 to 1000 for each of {', '.join(source.configurations)}, "
            "and one above 0."
        )
    turns = np.repeat(np.arange(kinds), shares)

    def read(groups: Iterable[np.ndarray]) -> Iterator[Batch]:
        return source.read(kinds * group + turns[group % len(turns)] for group in groups)

    identity = fingerprint(source.fingerprint, turns)
    return Source(None, source.configurations, identity, read, lambda at: turns[at % len(turns)])


def _deal(count: int | None, order: Order, start: int) -> Iterator[np.ndarray]:
    size = order.batch_size
    if count is None:
        yield from (np.arange(step * size, (step + 1) * size) for step in itertools.count(start))
        return
    steps = steps_per_epoch(count, order)
    epoch, first = divmod(start, steps)
    while order.epochs is None or epoch < order.epochs:
        numbers = np.arange(count)
        if order.shuffle:
            np.random.default_rng(derive_seed("order", order.seed, epoch)).shuffle(numbers)
        yield from (numbers[step * size : (step + 1) * size] for step in range(first, steps))
        epoch, first = epoch + 1, 0


def _budget(device: torch.device, chosen: int | None) -> int:
    if chosen is not None:
        return chosen
    return torch.cuda.mem_get_info(device)[0] // 2 if device.type == "cuda" else HOST_BYTES


def _load(fetch: Callable[[np.ndarray], dict[str, Tensor]], count: int) -> dict[str, Tensor]:
    sample = fetch(np.arange(1))
    loaded = {name: each.new_empty(count, *each.shape[1:]) for name, each in sample.items()}
    for start in range(0, count, _LOAD):
        for name, part in fetch(np.arange(start, min(start + _LOAD, count))).items():
            loaded[name][start : start + _LOAD] = part
    return loaded


def _select(loaded: dict[str, Tensor], numbers: np.ndarray) -> dict[str, Tensor]:
    rows = torch.from_numpy(numbers).to(loaded["panels"].device)
    return {name: column.index_select(0, rows) for name, column in loaded.items()}


def _tensors(arrays: Arrays, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
