"""Reads human judges' responses in visual Turing tests."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from analyses.humans.cells import cell_error, is_missing
from analyses.humans.options import ChoiceColumns
from analyses.humans.participants import COPIES, RETAKEN, check_ids, is_retaken
from analyses.humans.responses import find_columns, read_rows
from analyses.humans.screening import holds, is_practice
from analyses.humans.tables import place
from analyses.study.key import decode
from analyses.turing.options import TITLES
from cogmodels.errors import UserError

DRAWERS = ("person", "machine")
NEEDED = ("participant", "task", "condition", "item", "choice")
_USUAL_COLUMNS = ChoiceColumns()


def read_judgements(
    paths: Sequence[Path],
    key: Path | None = None,
    columns: ChoiceColumns = _USUAL_COLUMNS,
    where: Sequence[str] = (),
) -> pd.DataFrame:
    """A row for each test trial, indexed as by `read_table`.

    The columns are task, condition, participant, item and `correct`, which is NaN for a timeout.
    `attrs["left_out"]` counts repeated rows, by reason.
    """
    rows = _read(paths, key, columns, where)
    rows = rows[~is_missing(rows["item"]) & ~is_practice(rows)]
    copies = rows.fillna("").duplicated().to_numpy()
    rows = rows[~copies]
    check_ids(rows["participant"], rows["item"])
    later = is_retaken(rows, "participant", "condition", "item")
    rows = rows[~later].fillna("")
    for name in {"task", "condition", "choice", "answer"}.intersection(rows):
        rows[name] = rows[name].str.casefold()
    late = is_missing(rows["choice"])
    if late.all():
        raise UserError(f"{paths[0]}: has no test trial with a choice.")
    if len(empty := rows[rows["condition"] == ""]):
        raise UserError(f"{place(empty)}: names no condition. Fill it in, or remove the row.")
    _only(rows["task"], set(TITLES), f"is not a visual Turing test: {', '.join(TITLES)}.")
    answers = rows.get("answer", pd.Series("", rows.index))
    unstated = is_missing(answers)
    answers = answers.mask(unstated, DRAWERS[1])
    _only(
        rows["choice"][unstated & ~late],
        set(DRAWERS),
        "is neither machine nor person, and has no answer.",
    )
    sides = set(DRAWERS) | set(answers)
    _only(rows["choice"][~late], sides, "is neither machine nor person, nor any row's answer.")
    trials = rows[["task", "condition", "participant", "item"]]
    if len(again := trials[trials.duplicated().to_numpy()]):
        judge, item = again.iloc[0][["participant", "item"]]
        raise UserError(
            f"{place(again)}: {judge!r} has judged {item!r} before, and a judge's test needs "
            "independent trials. Keep one response, or give each sitting its own condition."
        )
    correct = (rows["choice"].to_numpy() == answers.to_numpy()).astype(float)
    correct[late] = float("nan")
    trials = trials.assign(correct=correct)
    counts = {COPIES: int(copies.sum()), RETAKEN: int(later.sum())}
    trials.attrs["left_out"] = {reason: count for reason, count in counts.items() if count}
    return trials


def _read(
    paths: Sequence[Path], key: Path | None, columns: ChoiceColumns, where: Sequence[str]
) -> pd.DataFrame:
    rows = decode(read_rows(paths, columns), key)
    names = find_columns(rows, columns)
    found = {role: rows[name] for role, name in names.items() if name}
    kept = np.all([np.ones(len(rows), bool), *(holds(rows, test) for test in where)], axis=0)
    rows = rows.drop(columns=list(names), errors="ignore").assign(**found)[kept]
    if rows.empty:
        raise UserError(f"--where {' '.join(where)}: no row passes.")
    for name in NEEDED:
        if len(lacking := rows[rows[name].isna()] if name in rows else rows):
            file = lacking.index[0][0]
            raise UserError(f"{file}: has no column {name}. It needs {', '.join(NEEDED)}.")
    return rows


def _only(column: pd.Series, allowed: set[str], cause: str) -> None:
    if unknown := [text for text in column.unique() if text not in allowed]:
        raise cell_error(column, unknown[0], cause)
