"""What the text in a column of `read_table` means: nothing, a number, or true and false."""

import re

import numpy as np
import pandas as pd

from analyses.humans.tables import place
from cogmodels.errors import UserError

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "undefined", "timeout"}
_MISSING |= {"#null!", "."}  # SPSS, SAS and Stata
_TRUTHS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "correct", "wahr", "vrai"), 1.0),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n", "incorrect", "wrong"), 0.0),
    **dict.fromkeys(("falsch", "faux"), 0.0),
    **dict.fromkeys(_MISSING, np.nan),
}
# Numbers with thousands, by the mark between them.
_GROUPED = {
    a: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{a}]\d{{3}})+([{b}]\d*)?") for a, b in (",.", ".,")
}


def is_missing(column: pd.Series) -> np.ndarray:
    return column.isna().to_numpy() | is_any_of(column, _MISSING)


def is_any_of(column: pd.Series, words: set[str]) -> np.ndarray:
    """Whether each cell is one of these lower-case words, in any case."""
    found = [text for text in column.dropna().unique() if text.casefold() in words]
    return column.isin(found).to_numpy()


def is_true(column: pd.Series) -> np.ndarray:
    return is_any_of(column, {word for word, truth in _TRUTHS.items() if truth == 1})


def one_spelling(column: pd.Series) -> pd.Series:
    """Labels that differ only in letter case, each as it was first written."""
    first: dict[str, str] = {}
    return column.map({text: first.setdefault(text.casefold(), text) for text in column.unique()})


def holds_truths(column: pd.Series) -> bool:
    return all(text.casefold() in _TRUTHS for text in column.dropna().unique())


def truths(column: pd.Series) -> np.ndarray:
    """1, 0, or NaN where a cell is missing."""
    codes, texts = pd.factorize(column.fillna(""))
    advice = "Write 1 or 0, or add --columns.correct none."
    for text in texts:
        if text.casefold() not in _TRUTHS:
            raise cell_error(column, text, "is neither true nor false. " + advice)
    return np.array([_TRUTHS[text.casefold()] for text in texts])[codes]


def numbers(column: pd.Series) -> np.ndarray:
    """With a decimal point or comma, whichever the column's own file uses. NaN where missing."""
    values, known = np.full(len(column), np.nan), np.flatnonzero(~is_missing(column))
    cells, files = column.to_numpy(), column.index.codes[0][known]
    for rows in pd.Series(known).groupby(files).indices.values():
        codes, texts = pd.factorize(cells[known[rows]])
        try:
            values[known[rows]] = _numbers(list(texts))[codes]
        except ValueError as error:
            raise cell_error(column.iloc[known[rows]], *error.args) from error
    return values


def cell_error(column: pd.Series, text: str, cause: str) -> UserError:
    return UserError(f"{place(column[column == text])}: {column.name} {text[:100]!r} {cause}")


def _numbers(texts: list[str]) -> np.ndarray:
    if all(map(str.isdecimal, texts)):
        return np.array(texts, float)
    point, comma = ([_number(text, *marks) for text in texts] for marks in (",.", ".,"))
    if None not in point and None not in comma and point != comma:
        marked = next(text for text, a, b in zip(texts, point, comma, strict=True) if a != b)
        # Only a mix such as 987 and 1,234 is in doubt: otherwise just the unit would differ.
        if any(text.isdecimal() and len(text) == 3 for text in texts):
            raise ValueError(marked, "has a decimal or a thousands mark. Save it without either.")
        return np.array(comma if "," in marked else point)
    best = min(point, comma, key=lambda found: found.count(None))
    if None in best:
        raise ValueError(texts[best.index(None)], "is not a number like the others. Correct it.")
    return np.array(best)


def _number(text: str, thousands: str, decimal: str) -> float | None:
    if thousands in text and not _GROUPED[thousands].fullmatch(text):
        return None
    plain = "".join(text.split()).replace(thousands, "").replace(decimal, ".")
    try:
        return float(plain.removesuffix("%")) / (100 if plain.endswith("%") else 1)
    except ValueError:
        return None
