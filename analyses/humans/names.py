"""From the ways people's files name items and options to the models' own."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import pandas as pd

from analyses.humans.cells import cell_error, is_missing
from analyses.humans.records import TIMEOUT, Item
from analyses.humans.screening import PRACTICE
from analyses.humans.tables import place
from cogmodels.errors import UserError

# An item's matrix.png stands for its folder.
_SUFFIX = re.compile(r"(/matrix)?\.(png|jpe?g|avif|bmp|gif|tiff?|webp|npz)$", re.IGNORECASE)
_WHOLE = re.compile(r"0*(\d{1,15})(?:[.,]0+)?")


class Names:
    """Finds a name despite letter case, a file's suffix, folders before it, or lost zeros."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = {name: position for position, name in enumerate(names)}
        self._folded: dict[str, list[int]] = {}
        self._endings: dict[str, list[int]] = {}
        for name, position in self._exact.items():
            whole, *endings = _endings(name)
            self._folded.setdefault(whole, []).append(position)
            for ending in endings:
                self._endings.setdefault(ending, []).append(position)

    def find(self, text: str) -> int | None:
        """Its position; None unless exactly one name fits."""
        if text in self._exact:
            return self._exact[text]
        endings = _endings(text)
        for ending in endings:
            if fits := self._folded.get(ending):
                break
        else:
            ending, fits = endings[0], self._endings.get(endings[0], [])
        folder = endings[0].removesuffix(ending).rstrip("/").rpartition("/")[2]
        # practice/item1 is no other spelling of item1.
        return fits[0] if len(fits) == 1 and not PRACTICE.fullmatch(folder) else None


def _endings(name: str) -> list[str]:
    folded = unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
    parts = _SUFFIX.sub("", folded).split("/")
    if number := _WHOLE.fullmatch(parts[-1]):
        parts[-1] = number[1]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def find_items(column: pd.Series, names: Sequence[str]) -> np.ndarray:  # int [rows]
    """The position among `names` of each row's item."""
    codes, texts = pd.factorize(column)
    found = list(map(Names(names).find, texts))
    if unknown := [text for text, at in zip(texts, found, strict=True) if at is None]:
        others = f" (nor {len(unknown) - 1:,} more)" * (len(unknown) > 1)
        raise UserError(
            f"{place(column[column == unknown[0]])}: the models have no item {unknown[0][:200]!r}"
            f"{others}. Theirs are named like {names[0]!r}. Correct it, or leave it out by --where."
        )
    spellings: dict[int | None, str] = {}
    for text, at in zip(texts, found, strict=True):
        if _endings(first := spellings.setdefault(at, text))[0] != _endings(text)[0]:
            advice = "Spell them alike, or leave one out by --where."
            raise cell_error(column, text, f"and {first!r} fit one item. {advice}")
    return np.array(found, int)[codes]


def find_options(
    column: pd.Series,
    rows_items: np.ndarray,  # int [rows]
    items: Sequence[Item],
) -> tuple[np.ndarray, np.ndarray]:  # int [rows], bool [rows]
    """Each row's option or `TIMEOUT`, and whether it is a number, which may count from 0 or 1."""
    given = ~is_missing(column)
    codes, texts = pd.factorize(column[given])
    pairs, distinct = pd.factorize(rows_items[given] * len(texts) + codes)
    index, words = cache(Names), list(texts)
    found: list[tuple[int, bool]] = []
    readings = set()  # of the numbers given for named options: whether they are names
    for item, text in ((items[at // len(words)], words[at % len(words)]) for at in distinct):
        named = None if isinstance(item.options, int) else index(item.options).find(text)
        if item.files and _SUFFIX.search(text):
            named = index(tuple(f"{item.name}/{file}" for file in item.files)).find(text)
        if (number := _WHOLE.fullmatch(text)) and not isinstance(item.options, int):
            readings.add(named is not None)
        if len(readings) > 1:  # as if 0 to 3 were given for 1.png to 4.png
            cause = "could be a place or a name, as only some numbers name an option. Give names."
            raise cell_error(column[given][pairs == len(found)], text, cause)
        if named is not None:
            found.append((named, False))
        elif number:
            found.append((int(number[1]), True))
        elif re.fullmatch("[A-Za-z]", text) and (letter := ord(text.lower()) - 97) < item.size:
            found.append((letter, False))
        else:
            wanted = f"one of {item.label(0)} to {item.label(item.size - 1)}"
            if isinstance(item.options, int):  # whether they count from 0 is not known yet
                wanted = f"the number or letter of one of its {item.size} options"
            wanted += ", or leave the cell empty for no response" * (column.name == "choice")
            own = column[given][pairs == len(found)]
            raise cell_error(own, text, f"is no option of item {item.name}. Give {wanted}.")
    options = np.tile([TIMEOUT, False], (len(column), 1))
    options[given] = np.array(found, int).reshape(-1, 2)[pairs]
    return options[:, 0], options[:, 1].astype(bool)
