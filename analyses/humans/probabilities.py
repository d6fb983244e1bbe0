"""Models as tables, with a row for each option of each item."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from analyses.humans.cells import numbers, one_spelling
from analyses.humans.names import Names, find_options
from analyses.humans.records import TIMEOUT, Item, Model
from analyses.humans.tables import place, read_table
from cogmodels.errors import UserError
from cogmodels.trials import write_trials

_COLUMNS = ("model", "item", "option", "probability", "log_probability")
_ROUNDING = 0.0051  # of a probability that is written with two decimals


def write_models(path: str | Path, models: Sequence[Model], items: Sequence[Item]) -> None:
    """The logarithms keep apart the options whose probabilities round to 0."""
    cells = [(item.name, item.label(option)) for item in items for option in range(item.size)]
    sizes = np.array([item.size for item in items])
    real = np.arange(sizes.max()) < sizes[:, None]
    layout, tables = pd.DataFrame(cells, columns=["item", "option"]), []
    for model in models:
        logs = model.log_probs(items)[real]
        tables.append(
            layout.assign(model=model.name, probability=np.exp(logs), log_probability=logs)
        )
    write_trials(path, pd.concat(tables or [layout[:0]]).reindex(columns=_COLUMNS))


def read_models(path: str | Path, items: Sequence[Item]) -> list[Model]:
    """One model for each value of the column `model`, or else one named after the file.

    Rows about other items are ignored.
    """
    rows = read_table(path, expect=_COLUMNS)
    if not ({"item", "option"} <= set(rows) and set(rows) & set(_COLUMNS[3:])):
        raise UserError(
            f"{path}: needs the columns item, option and probability, and a row for each option "
            "of each item."
        )
    rows, find = rows.fillna(""), Names([item.name for item in items]).find
    rows["at"] = rows["item"].map({text: find(text) for text in rows["item"].unique()})
    if (rows := rows[rows["at"].notna()]).empty:
        raise UserError(f"{path}: has none of the items that people saw, such as {items[0].name}.")
    files = rows.index.get_level_values("file")
    names = pd.Series(files.map({file: Path(file).stem for file in files.unique()}), rows.index)
    if "model" in rows:
        names = one_spelling(rows["model"].where(rows["model"] != "", names))
    groups = rows.groupby(names.to_numpy(), sort=False)
    return [_model(str(name), own, items) for name, own in groups]


def _model(name: str, rows: pd.DataFrame, items: Sequence[Item]) -> Model:
    file = rows.index[0][0]
    at, sizes = rows["at"].to_numpy(int), np.array([item.size for item in items])
    counts = np.bincount(at, minlength=len(items))
    if len(odd := np.flatnonzero(counts != sizes)):
        raise UserError(
            f"{file}: {name} has {counts[odd[0]]} rows for item {items[odd[0]].name}, which people "
            f"saw with {sizes[odd[0]]} options. Give one row for each."
        )
    options, numbered = find_options(rows["option"], at, items)
    # Every option is listed, so numbers without a 0 among them count from 1.
    options = options - (numbered & (options[numbered] > 0).all())
    wrong = (options == TIMEOUT) | (options >= sizes[at])
    wrong |= pd.DataFrame({"item": at, "option": options}).duplicated().to_numpy()
    if wrong.any():
        raise UserError(f"{place(rows[wrong])}: its option is missing, repeated or out of range.")
    logs = np.full((len(items), sizes.max()), -np.inf)
    logs[at, options] = _log_probabilities(rows)
    totals = np.exp(logs).sum(1)
    if len(odd := np.flatnonzero((abs(totals - 1) > _ROUNDING * sizes) | (totals == 0))):
        raise UserError(
            f"{place(rows[at == odd[0]])}: the probabilities for item {items[odd[0]].name} add up "
            f"to {totals[odd[0]]:.3g}. Make them add up to 1."
        )
    return Model(name, {item.name: row[: item.size] for item, row in zip(items, logs, strict=True)})


def _log_probabilities(rows: pd.DataFrame) -> np.ndarray:
    plain, logs = (
        numbers(rows[name]) if name in rows else np.full(len(rows), np.nan) for name in _COLUMNS[3:]
    )
    with np.errstate(all="ignore"):
        if (differ := abs(np.exp(logs) - plain) > _ROUNDING).any():
            raise UserError(f"{place(rows[differ])}: probability and log_probability disagree.")
        logs = np.where(np.isnan(logs), np.log(plain), logs)
    if (wrong := ~(logs <= _ROUNDING)).any():
        raise UserError(f"{place(rows[wrong])}: needs a probability from 0 to 1.")
    return logs
