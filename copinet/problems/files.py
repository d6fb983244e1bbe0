"""Reads the npz files of RAVEN, I-RAVEN, RAVEN-FAIR and PGM, and those that we generate."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from itertools import starmap
from pathlib import Path
from tokenize import TokenError
from typing import Literal, NamedTuple, NoReturn

import numpy as np

from cogmodels.errors import UserError
from copinet.problems.layouts import CONFIGURATION_NAMES, CONFIGURATIONS
from copinet.problems.settings import OPTIONS, PANELS, PUBLISHED_SIDE, SIDE, Split
from copinet.problems.sprites import WHITE, resize

MAX_BYTES = 2**26  # of one file, unpacked; a published problem has 4 MiB at most

PGM_STYLE = "PGM-style"  # begins the names of our own files in PGM's layout
REGIMES = (
    "neutral",
    "interpolation",
    "extrapolation",
    "attr.rel.pairs",
    "attr.rels",
    "attrs.pairs",
    "attrs.shape.color",
    "attrs.line.type",
)

_PGM_LAYOUT = "PGM", PGM_STYLE
_SPLIT = "(?P<split>train|val|test)"
_PATTERNS = {
    "RAVEN": re.compile(rf"RAVEN_(?P<number>\d+)_{_SPLIT}\.npz"),
    "generated": re.compile(rf"GENERATED_(?P<number>\d+)_{_SPLIT}\.npz"),
} | {
    family: re.compile(rf"{family}_(?P<regime>.+)_{_SPLIT}_(?P<number>\d+)\.npz")
    for family in _PGM_LAYOUT
}
# What zipfile, zlib and numpy's header parser raise on bytes that are not a sound npz.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError, TokenError, OSError)


class Name(NamedTuple):
    """What a file's name says."""

    family: str  # RAVEN (which I-RAVEN and RAVEN-FAIR also use), generated, PGM or PGM-style
    split: str
    number: int
    regime: str | None


@dataclass(frozen=True)
class ProblemFile:
    panels: np.ndarray  # uint8 [16, 160, 160]
    answer: int
    configuration: int  # into `configuration_names`
    rules: np.ndarray  # uint8: RAVEN's meta_matrix [8, 9], or PGM's encoded triples [4, 12]
    structure: tuple[str, ...]  # RAVEN's tree in pre-order, or PGM's triples one after another


def configuration_names(family: str) -> tuple[str, ...]:
    """RAVEN's configurations; PGM has none, so its regimes stand in."""
    return REGIMES if family in _PGM_LAYOUT else CONFIGURATION_NAMES


def parse_name(path: str) -> Name:
    """Only the last part of the path counts, so a folder called `test` changes nothing."""
    name = path.rpartition("/")[2]
    for family, pattern in _PATTERNS.items():
        if found := pattern.fullmatch(name):
            regime = found.groupdict().get("regime")
            return Name(family, found["split"], int(found["number"]), regime)
    raise UserError(
        f"{path}: not named like RAVEN_0_train.npz or PGM_neutral_train_0.npz, so its kind and "
        "split are unknown. Rename it if it is a problem's npz file, or else leave it out."
    )


def list_items(folder: Path) -> list[str]:
    """The paths of all problems below `folder`, relative to it, by subfolder and number."""
    if not folder.is_dir():
        cause = "not a folder" if folder.exists() else "no such folder"
        raise UserError(f"{folder}: {cause}. Give a folder of npz files; unpack an archive first.")
    items, families, visited = [], set(), dict[str, str]()
    for parent, children, names in os.walk(folder, onerror=_raise, followlinks=True):
        if (first := visited.setdefault(os.path.realpath(parent), parent)) != parent:
            raise UserError(
                f"{parent}: is {first} again, so it would count twice. Remove the link."
            )
        children[:] = sorted(child for child in children if not child.startswith("."))
        # Hidden files are what archivers and interrupted writes leave behind.
        names = [name for name in names if name.lower().endswith(".npz") and name[0] != "."]
        keys = []
        for name in names:
            parsed = parse_name(f"{parent}/{name}")
            families.add(parsed.family)
            keys.append((parsed.number, name))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        items += [prefix + name for _, name in sorted(keys)]
    if not items:
        raise UserError(f"{folder}: holds no npz files. Give a RAVEN or PGM folder.")
    if len(families) > 1:
        mixed = " and ".join(sorted(families))
        raise UserError(f"{folder}: mixes {mixed} problems. Give a folder of one kind.")
    return items


def select_split(place: Path, items: list[str], split: Split | Literal["all"]) -> np.ndarray:
    """The rows of `items` that are in the split."""
    rows = np.flatnonzero([split in ("all", parse_name(item).split) for item in items])
    if not len(rows):
        present = ", ".join(sorted({parse_name(item).split for item in items}))
        raise UserError(f"{place}: has no {split} problems. Choose another split: {present}, all.")
    return rows


def read_problem(path: Path) -> ProblemFile:
    return _decode(*read_bytes(path))


def read_bytes(path: Path) -> tuple[Path, bytes]:
    """A file for `decode_resized`, which may be on another machine."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: is over {MAX_BYTES >> 20} MiB. Move it out of the folder.")
    return path, path.read_bytes()


def read_resized(folder: Path, items: list[str]) -> dict[str, np.ndarray]:
    return decode_resized(read_bytes(folder / item) for item in items)


def decode_resized(files: Iterable[tuple[Path, bytes]]) -> dict[str, np.ndarray]:
    """The panels at 80 px, answers, configurations and rules of these files, each stacked."""
    rows = [
        ([resize(panel, SIDE) for panel in one.panels], one.answer, one.configuration, one.rules)
        for one in starmap(_decode, files)
    ]
    names = "panels", "answers", "configurations", "rules"
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def _decode(path: Path, content: bytes) -> ProblemFile:
    name, file = parse_name(path.as_posix()), BytesIO(content)
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to over {MAX_BYTES >> 20} MiB")
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            return _parse(arrays, name)
    except (*_DAMAGE, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{path}: damaged or not a {name.family} problem ({error}). "
            "Copy it again, or move it out of the folder."
        ) from error


def _parse(arrays: np.lib.npyio.NpzFile, name: Name) -> ProblemFile:
    side = PUBLISHED_SIDE
    if name.family in _PGM_LAYOUT:
        # The stored shape misleads: the bytes are already in the order of 16 whole panels.
        panels = _integers(arrays, "image", (side, side, PANELS), WHITE).reshape(PANELS, side, side)
        key = "meta_matrix" if "meta_matrix" in arrays else "relation_structure_encoded"
        rules, structure = _integers(arrays, key, (4, 12), 1), _words(arrays["relation_structure"])
        if name.regime not in REGIMES:
            raise ValueError(f"its regime is none of {', '.join(REGIMES)}")
        configuration = REGIMES.index(name.regime)
    else:
        panels = _integers(arrays, "image", (PANELS, side, side), WHITE)
        rules, structure = _integers(arrays, "meta_matrix", (8, 9), 1), _words(arrays["structure"])
        known = [each.structure for each in CONFIGURATIONS]
        if structure not in known:
            raise ValueError("its structure is none of the seven configurations")
        configuration = known.index(structure)
    answer = _integers(arrays, "target", (), OPTIONS - 1)
    return ProblemFile(panels, int(answer), configuration, rules, structure)


def _integers(
    arrays: np.lib.npyio.NpzFile, key: str, shape: tuple[int, ...], highest: int
) -> np.ndarray:
    array = np.squeeze(arrays[key])
    if array.shape != shape:
        raise ValueError(f"{key} has shape {array.shape}, not {shape}")
    if array.dtype.kind in "biuf" and array.min() >= 0 and array.max() <= highest:
        whole = array.astype(np.uint8)
        if (whole == array).all():
            return whole
    raise ValueError(f"{key} is not made of whole numbers from 0 to {highest}")


def _words(array: np.ndarray) -> tuple[str, ...]:
    return tuple(np.ravel(array).astype(str).tolist())  # Python 2 wrote byte strings


def _raise(error: OSError) -> NoReturn:
    raise error
