"""The packed store: all panels at 80 px in one flat file, and an index of their labels.

The index is written last, so a folder without one is an unfinished store.
"""

import json
import math
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from cogmodels.errors import UserError
from cogmodels.jobs import Workers, cached_map
from cogmodels.storage import (
    Arrays,
    atomic_path,
    claimed,
    fingerprint,
    load_arrays,
    save_arrays,
)
from copinet.problems.files import decode_resized, list_items, read_bytes
from copinet.problems.settings import PANELS, SIDE

PANELS_FILE, INDEX_FILE, PROGRESS_FOLDER = "panels.u8", "index.safetensors", "unfinished"
SHAPE = PANELS, SIDE, SIDE
PROBLEM_BYTES = math.prod(SHAPE)

_KIND, _VERSION = "problem store", 1
_CHUNK = 256  # problems a job: 26 MB


@dataclass(frozen=True)
class Store:
    folder: Path
    items: list[str]
    labels: Arrays  # answers, configurations and rules
    checksums: np.ndarray  # [problems]: CRC-32 of the panels
    checked: np.ndarray  # bool [problems]: whose checksum has been compared since opening


def pack(folder: Path, out: Path, *, workers: Workers = None) -> int:
    """Pack and count the problems below `folder`, going on from where an earlier call stopped."""
    if is_store(folder):
        raise UserError(f"{folder}: is a store already. Use it as it is, or give the npz files.")
    items = list_items(folder)
    with claimed(out, PANELS_FILE):
        _begin(out, len(items))
        _fill(folder.absolute(), items, out.absolute(), workers)
    return len(items)


def _fill(folder: Path, items: list[str], out: Path, workers: Workers) -> None:
    jobs = [(start, items[start : start + _CHUNK]) for start in range(0, len(items), _CHUNK)]
    states = [fingerprint(start, files_fingerprint(folder, chunk)) for start, chunk in jobs]
    chunks = cached_map(
        decode_resized,
        jobs,
        keys=_renew(out / PROGRESS_FOLDER / "keys.json", states),
        cache=out / PROGRESS_FOLDER,
        workers=workers,
        read=partial(_read_chunk, folder),
        write=partial(_write_chunk, out),
        description="packing",
    )
    index = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
    index["items"] = np.frombuffer(os.fsencode("\0".join(items)), np.uint8)
    os.truncate(out / PANELS_FILE, len(items) * PROBLEM_BYTES)
    save_arrays(out / INDEX_FILE, index, kind=_KIND, version=_VERSION)
    shutil.rmtree(out / PROGRESS_FOLDER)


def is_store(folder: Path) -> bool:
    return (folder / INDEX_FILE).exists() or (folder / PANELS_FILE).exists()


def open_store(folder: Path) -> Store:
    if not (folder / INDEX_FILE).exists():
        raise UserError(f"{folder}: not a finished store. Run 'python -m copinet pack' again.")
    labels, _ = load_arrays(folder / INDEX_FILE, kind=_KIND, version=_VERSION)
    items = os.fsdecode(labels.pop("items").tobytes()).split("\0")
    if (folder / PANELS_FILE).stat().st_size != len(items) * PROBLEM_BYTES:
        raise UserError(f"{folder / PANELS_FILE}: has the wrong size. Copy or pack it again.")
    checksums = labels.pop("checksums")
    return Store(folder, items, labels, checksums, np.zeros(len(items), bool))


def read_rows(store: Store, rows: np.ndarray) -> Arrays:
    """The panels and labels of these problems. Each one's checksum is compared once."""
    # Mapped anew each time, because a lasting map would count every page read as memory in use.
    path = store.folder / PANELS_FILE
    panels = np.asarray(np.memmap(path, np.uint8, "r", shape=(len(store.items), *SHAPE))[rows])
    for row, problem in zip(rows, panels, strict=True):
        if not store.checked[row] and zlib.crc32(problem) != store.checksums[row]:
            raise UserError(f"{path}: {store.items[row]} is damaged. Copy or pack the store again.")
    store.checked[rows] = True
    return {"panels": panels} | {name: column[rows] for name, column in store.labels.items()}


def files_fingerprint(folder: Path, items: list[str]) -> str:
    """Changes with the files' names, sizes or times, without reading them."""
    states = ((item, (folder / item).stat()) for item in items)
    return fingerprint("\0".join(f"{item} {s.st_size} {s.st_mtime_ns}" for item, s in states))


def _begin(out: Path, count: int) -> None:
    """Make `out` an unfinished store, unless it is finished or lacks the space."""
    panels = out / PANELS_FILE
    if (out / INDEX_FILE).exists():
        raise UserError(f"{out}: is already a finished store. Use it, or give another --out.")
    needed = count * PROBLEM_BYTES - (panels.stat().st_size if panels.exists() else 0)
    if needed > shutil.disk_usage(out).free:
        raise UserError(f"{out}: needs {needed / 1e9:.1f} GB. Free some, or give another --out.")
    panels.touch()


def _renew(record: Path, states: list[str]) -> list[str]:
    """A key for each chunk, kept from the last attempt only while its files are the same.

    The state alone would not do: files moved away and back would find their old result again,
    after other panels were written in its place.
    """
    last = json.loads(record.read_text()) if record.exists() else {}
    keys = {state: last.get(state, uuid.uuid4().hex) for state in states}
    with atomic_path(record) as temporary:
        temporary.write_text(json.dumps(keys))
    return list(keys.values())


def _read_chunk(folder: Path, job: tuple[int, list[str]]) -> Iterator[tuple[Path, bytes]]:
    return (read_bytes(folder / item) for item in job[1])


def _write_chunk(out: Path, job: tuple[int, list[str]], labels: Arrays) -> Arrays:
    panels = labels.pop("panels")
    with (out / PANELS_FILE).open("r+b") as file:
        file.seek(job[0] * PROBLEM_BYTES)
        file.write(panels.data)
        file.flush()
        os.fsync(file.fileno())  # before the chunk is recorded as done
    return labels | {"checksums": np.array([zlib.crc32(each) for each in panels], np.uint32)}
