"""Atomic, versioned files of arrays, and the content hashes that name cached work."""

import dataclasses
import hashlib
import json
import tempfile
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from cogmodels.errors import UserError

Arrays = dict[str, np.ndarray]

# safetensors writes its metadata entries in random order, so equal bytes need a single entry.
_HEADER = "cogmodels"
_RESULTS = ("summary.json", "[!.]*.csv", "[!.]*.png")
_LOCK_SECONDS = 1  # to wait for a folder


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` only if the block finishes.

    Missing folders are made. The suffix is kept, for writers that take the format from it.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            error.filename = str(path)  # the name that the user knows
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def prepare_folder(folder: Path) -> None:
    """Make a folder for results, failing before the work if it cannot be written to."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


def prepare_results(folder: Path, command: str, names: Sequence[str] = _RESULTS) -> None:
    """Also make sure that `command` replaces no results but its own.

    `names` are patterns for the files that it writes. A hidden mark says whose the folder is.
    """
    mark = folder / f".{command}"
    found = (file for name in names for file in sorted(folder.glob(name)) if file.is_file())
    if not mark.exists() and (other := next(found, None)):
        raise UserError(
            f"{folder}: holds {other.name}, which this command has no record of writing. Give a "
            "new or empty folder as --out, so that nothing is lost."
        )
    prepare_folder(folder)
    mark.touch()


@contextmanager
def claimed(folder: Path, mark: str) -> Iterator[None]:
    """Have a folder alone until the block or the process ends.

    It must be new, empty, or hold `mark`, the file that this kind of work writes first.
    """
    from filelock import FileLock, Timeout  # takes 0.1 s, which readers should not pay

    # Hidden files are what locks and interrupted writes leave.
    if any(folder.glob("[!.]*")) and not (folder / mark).exists():
        raise UserError(f"{folder}: holds other files. Give a new or empty folder as --out.")
    prepare_folder(folder)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=_LOCK_SECONDS)
    except Timeout as error:
        raise UserError(
            f"{folder}: another run is writing there. Wait for it, or give another --out."
        ) from error
    with lock:
        yield


def save_arrays(
    path: str | Path,
    arrays: Arrays,
    *,
    kind: str,
    version: int,
    metadata: dict[str, Any] | None = None,
) -> None:
    """Write numeric arrays and JSON `metadata`. Equal content gives equal bytes."""
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = {
        "kind": kind,
        "version": version,
        "metadata": metadata or {},
        "checksum": fingerprint(arrays),
    }
    content = safetensors.numpy.save(arrays, {_HEADER: json.dumps(header, sort_keys=True)})
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)


def load_arrays(path: str | Path, *, kind: str, version: int) -> tuple[Arrays, dict[str, Any]]:
    """Read the arrays and metadata of a file of this `kind`, saved at `version` or before."""
    if not Path(path).is_file():
        raise UserError(f"{path}: no such file. Give the path of a {kind} file.")
    damaged = f"{path}: truncated, damaged or not a {kind} file. Copy it again or make it anew."
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = json.loads((file.metadata() or {})[_HEADER])
            if header["kind"] != kind:
                raise UserError(f"{path}: holds a {header['kind']}. Give a {kind} file instead.")
            if header["version"] > version:
                raise UserError(
                    f"{path}: its format (version {header['version']}) is newer than this "
                    f"program reads (version {version}). Update cogmodels."
                )
            arrays = {name: file.get_tensor(name) for name in sorted(file.keys())}
        if fingerprint(arrays) != header["checksum"]:
            raise UserError(damaged)
        return arrays, header["metadata"]
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(damaged) from error


def fingerprint(*parts: object) -> str:
    """Hash nested arrays, bytes, strings, numbers, dataclasses, lists and dicts to 32 hex digits.

    The hash is the same in every process, and ignores memory layout and the order of dict keys.
    """
    digest = hashlib.sha256()
    for chunk in _chunks(parts):
        digest.update(len(chunk).to_bytes(8, "little"))  # keeps ("ab", "c") from ("a", "bc")
        digest.update(chunk)
    return digest.hexdigest()[:32]


def source_fingerprint(folder: str | Path) -> str:
    """Hash the Python files below `folder`, so that cached work is dropped when they change."""
    files = Path(folder).rglob("*.py")
    return fingerprint({file.relative_to(folder).as_posix(): file.read_bytes() for file in files})


def _chunks(value: object) -> Iterator[bytes]:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str | bytes):
        yield type(value).__name__.encode()
        yield value if isinstance(value, bytes) else ascii(value).encode()
    elif isinstance(value, PurePath):
        yield from _chunks(value.as_posix())
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"array {value.dtype.str} {value.shape}".encode()
        yield value.tobytes()
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from _chunks({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    elif isinstance(value, Mapping):
        yield b"dict"
        yield from _chunks(sorted(value.items(), key=lambda pair: fingerprint(pair[0])))
    elif isinstance(value, list | tuple):
        yield f"list {len(value)}".encode()
        for element in value:
            yield from _chunks(element)
    else:
        raise TypeError(f"cannot fingerprint a {type(value).__name__}")
