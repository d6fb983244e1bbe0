"""Which rows and columns of people's files are their responses."""

import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from analyses.humans.cells import is_any_of, is_missing, numbers, one_spelling, truths
from analyses.humans.options import Columns, FirstOption
from analyses.humans.tables import as_text, column_name, place, read_table
from analyses.study.key import ITEM_TOKEN, decode
from cogmodels.errors import UserError

# The first name of each wins over the others.
_USUAL = {
    "participant": "participant participant_id subject subject_id subj prolific_pid",
    "item": "item item_id item_name stimulus",
    "choice": "choice response",
    "answer": "answer correct_answer correct_response",
    "correct": "correct accuracy acc",
    "rt": "rt rt_ms response_time reaction_time",
    "condition": "condition",
}
_KINDS = ("trial_type", "task", "phase", "block")  # columns that tell trials from other screens
_STUDY = {"participant", "task", "phase", "condition", "trial", "item", "choice", "rt"}
_USUAL_COLUMNS = Columns()


@dataclass(frozen=True)
class Responses:
    """Not yet matched with items."""

    # participant, item, choice, answer and condition as text, correct and rt as numbers;
    # indexed as by `read_table`
    table: pd.DataFrame
    first_option: FirstOption = "auto"
    from_study: bool = False  # it has the columns of `analyses.study`, which counts from 0
    left_out: dict[str, int] = field(default_factory=dict)  # rows, by reason


def read_responses(
    *sources: str | Path | pd.DataFrame,
    columns: Columns = _USUAL_COLUMNS,
    where: Sequence[str] = (),
    first_option: FirstOption = "auto",
    key: Path | None = None,
) -> Responses:
    """The test trials in these files, folders or tables. Settings are as on the command line."""
    paths = [each for each in sources if not isinstance(each, pd.DataFrame)]
    tables = [as_text(each) for each in sources if isinstance(each, pd.DataFrame)]
    rows = pd.concat([*tables, read_rows(paths, columns)] if paths else tables)
    return responses_in(rows, columns, where, first_option, key)


def read_rows(paths: Sequence[str | Path], columns: Columns) -> pd.DataFrame:
    named = [name for name in asdict(columns).values() if name]
    return read_table(*paths, expect=[*named, *" ".join(_USUAL.values()).split()])


def responses_in(
    rows: pd.DataFrame,
    columns: Columns,
    where: Sequence[str],
    first_option: FirstOption,
    key: Path | None,
) -> Responses:
    """As `read_responses`, from a table of text."""
    source, left_out, rows = rows.index[0][0], {}, _decoded(rows, key)
    names = {role: _column(rows, role, given) for role, given in asdict(columns).items()}

    def drop(unwanted: np.ndarray, reason: str) -> pd.DataFrame:
        if unwanted.all():
            raise UserError(f"{source}: no trials are left without the rows {reason}.")
        if unwanted.any():
            left_out[reason] = int(unwanted.sum())
        return rows[~unwanted] if unwanted.any() else rows

    for test in where:
        rows = drop(~_holds(rows, test), f"that fail {test}")
    for role in ("item", "choice", "participant"):
        if names[role] and len(lacking := rows.index[rows[names[role]].isna()]):
            raise UserError(f"{lacking[0][0]}: lacks the other files' column {names[role]}.")
    rows = drop(is_missing(rows[names["item"]]), "that name no item")
    rows = drop(_is_practice(rows), "of practice")
    rows = drop(_is_display(rows, ~is_missing(rows[names["choice"]])), "that ask for no choice")
    if not names["participant"]:
        names["participant"] = "participant"
        rows = rows.assign(participant=_file_names(rows))
    if len(nameless := rows[rows[names["participant"]] == ""]):
        raise UserError(f"{place(nameless)}: names no participant. Fill it in, or remove the row.")
    if marks := [name for name in (names["rt"], "trial", "trial_index") if name in rows]:
        told = ~np.all([is_missing(rows[name]) for name in marks], axis=0)  # from a true repeat
        rows = drop(rows.duplicated().to_numpy() & told, "that copy another")

    table = pd.DataFrame(
        {role: rows[name].fillna("") if name else "" for role, name in names.items()}, dtype=object
    )
    table["correct"], table["rt"] = truths(table.correct), numbers(table.rt)
    table["condition"] = one_spelling(table.condition)
    return Responses(table, first_option, set(rows) >= _STUDY, left_out)


def _decoded(rows: pd.DataFrame, key: Path | None) -> pd.DataFrame:
    """With names in place of the tokens that a study's page saves. Each folder has its own key."""
    if not {"item", "choice"} <= set(rows):
        return rows
    tokens = [text for text in rows["item"].dropna().unique() if ITEM_TOKEN.fullmatch(text.lower())]
    if not (coded := (rows["item"].isin(tokens) & rows.choice.notna()).to_numpy()).any():
        return rows
    folders = rows.index.get_level_values("file")[coded].map(os.path.dirname)
    groups = rows[coded].groupby(folders, sort=False)
    parts = [decode(own, Path(own.index[0][0]), key) for _, own in groups]
    return pd.concat([*parts, rows[~coded]]).astype(object)


def _column(rows: pd.DataFrame, role: str, given: str | None) -> str | None:
    usual = [column_name(given)] if given else _USUAL[role].split()
    found, file = [name for name in usual if name in rows], rows.index[0][0]
    if len(found) > 1 and found[0] != role:
        raise UserError(f"{file}: {role} could be {' or '.join(found)}. Add --columns.{role} NAME.")
    if not found and (given or role in ("item", "choice")):
        raise UserError(
            f"{file}: has no column {given or role}, only {', '.join(rows)[:300]}. "
            f"Say which it is with --columns.{role} NAME."
        )
    return found[0] if found else None


def _holds(rows: pd.DataFrame, test: str) -> np.ndarray:
    parts = re.fullmatch("(.+?)(!?=)(.*)", test)
    if not parts or (name := column_name(parts[1])) not in rows:
        known = ", ".join(rows)[:300]
        raise UserError(
            f"--where {test}: write COLUMN=VALUE or COLUMN!=VALUE, with one of {known}."
        )
    equal = (rows[name] == parts[3]).to_numpy()
    equal = equal if equal.any() else is_any_of(rows[name], {parts[3].strip().casefold()})
    if not equal.any():
        raise UserError(f"--where {test}: no row that is left has that value. Check its spelling.")
    return equal if parts[2] == "=" else ~equal


def _is_practice(rows: pd.DataFrame) -> np.ndarray:
    marks = {name: {"practice"} for name in (*_KINDS, "condition")}
    marks |= {name: {"true", "t", "1", "yes"} for name in ("practice", "is_practice")}
    found = [is_any_of(rows[name], words) for name, words in marks.items() if name in rows]
    return np.any([np.zeros(len(rows), bool), *found], axis=0)


def _is_display(rows: pd.DataFrame, chosen: np.ndarray) -> np.ndarray:
    """Screens such as a fixation cross can carry their trial's item, but are no timeouts."""
    display = np.zeros(len(rows), bool)
    for name in {"trial_type", "task"}.intersection(rows) if chosen.any() else ():
        display |= ~rows[name].isin(rows[name][chosen].unique()).to_numpy()
    return display


def _file_names(rows: pd.DataFrame) -> np.ndarray:
    files = rows.index.get_level_values("file")
    if files.nunique() == 1:
        raise UserError(
            f"{files[0]}: has no column participant. Say which it is with --columns.participant "
            "NAME, or give one file for each participant."
        )
    return files.to_numpy()
