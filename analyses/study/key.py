"""A study's key: what the tokens in its site, and in the files that it saves, stand for."""

import json
import re
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analyses.humans.cells import is_missing
from cogmodels.errors import UserError
from cogmodels.storage import atomic_path

KEY_FILE = "key.json"
DECODED = ("task", "phase", "condition", "item", "choice", "answer")

_KIND, _VERSION = "study key", 1
_ITEM_TOKEN = re.compile(r"item-[0-9a-f]{16}")


@dataclass(frozen=True)
class Entry:
    """One trial, under the names that the models use."""

    phase: str  # practice or test
    condition: str
    item: str
    options: dict[str, str]  # by token
    answer: str


@dataclass(frozen=True)
class Key:
    study: str  # a hash of all its trials
    task: str
    data: str  # what the stimuli may be called
    settings: dict[str, Any]  # those that chose the trials, with the seed
    entries: dict[str, Entry]  # by token

    def meaning(self, item: str, choice: str) -> dict[str, str]:
        """The `DECODED` columns of a response. An empty choice is a timeout, and stays empty."""
        if (entry := self.entries.get(item)) is None:
            raise UserError(f"{item!r} is not a trial of this study. Use the key of its own study.")
        if choice and choice not in entry.options:
            raise UserError(f"{choice!r} is not an option of {item}. Use the file as it was saved.")
        chosen = entry.options.get(choice, "")
        row = self.task, entry.phase, entry.condition, entry.item, chosen, entry.answer
        return dict(zip(DECODED, row, strict=True))


def save_key(path: Path, key: Key) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps({"kind": _KIND, "version": _VERSION} | asdict(key)) + "\n")


def load_key(path: Path) -> Key:
    """Read a key, given its file or its study's folder."""
    path = path / KEY_FILE if path.is_dir() else path
    if not path.is_file():
        raise UserError(f"{path}: no such file. Give the {KEY_FILE} of a study that was built.")
    try:
        content = json.loads(path.read_bytes())
        if content.pop("kind") != _KIND or content.pop("version") > _VERSION:
            raise UserError(f"{path}: is not a study's key, or is newer than this program reads.")
        entries = {token: Entry(**entry) for token, entry in content.pop("entries").items()}
        return Key(**content, entries=entries)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path}: is damaged or not a study's key. Copy it again.") from error


def decode(table: pd.DataFrame, key: Path | None = None) -> pd.DataFrame:
    """A table from `read_table`, with names and answers in place of tokens.

    Other rows stay as they are, and so does an answer or condition that the key lacks. By default
    each file's key is looked for in its folder, and then in the one above.
    """
    if not {"item", "choice"} <= set(table):
        return table
    items = table["item"].dropna().unique()
    coded = table["item"].isin([item for item in items if _ITEM_TOKEN.fullmatch(item.lower())])
    if not len(rows := np.flatnonzero(coded & table["choice"].notna())):
        return table
    choices = table["choice"].mask(is_missing(table["choice"]), "")
    files = table.index.get_level_values("file")[rows]
    pairs = zip(files, table["item"].iloc[rows], choices.iloc[rows], strict=True)
    load = cache(load_key)

    @cache
    def key_of(file: str) -> tuple[Path, Key]:
        return (path := key or _key_near(Path(file))), load(path)

    def meaning(file: str, item: str, choice: str) -> list[str]:
        path, known = key_of(file)
        try:
            return list(known.meaning(item.lower(), choice.lower()).values())
        except UserError as error:
            raise UserError(f"{file}: {error} The key was {path}.") from error

    decoded = table.reindex(columns=table.columns.union(DECODED, sort=False)).astype(object)
    cells = np.array([meaning(*each) for each in pairs], object)
    for name in {"condition", "answer"}.intersection(table):
        known, own = cells[:, DECODED.index(name)], table[name].fillna("").to_numpy()[rows]
        known[:] = np.where(known == "", own, known)
    decoded.iloc[rows, decoded.columns.get_indexer(DECODED)] = cells
    return decoded


def _key_near(file: Path) -> Path:
    for folder in file.resolve().parents[:2]:
        if (folder / KEY_FILE).is_file():
            return folder / KEY_FILE
    raise UserError(
        f"{file}: holds a study's tokens, and its {KEY_FILE} is not beside it. Give --key."
    )
