"""Which rows and columns of people's files are their responses."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from analyses.humans.cells import holds_truths, is_missing, numbers, one_spelling, truths
from analyses.humans.options import ChoiceColumns, Columns, FirstOption
from analyses.humans.participants import COPIES, RETAKEN, check_ids, is_from_study, is_retaken
from analyses.humans.screening import holds, is_display, is_of_a_model, is_practice, is_rewritten
from analyses.humans.tables import as_text, column_name, read_table
from analyses.study.key import decode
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
_NEEDED, _NONE = ("item", "choice"), ("", "none")
_USUAL_COLUMNS = Columns()


@dataclass(frozen=True)
class Responses:
    """Not yet matched with items."""

    # participant, item, choice, answer and condition as text, correct and rt as numbers;
    # indexed as by `read_table`
    table: pd.DataFrame
    first_option: FirstOption = "auto"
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


def read_rows(paths: Sequence[str | Path], columns: ChoiceColumns) -> pd.DataFrame:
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
    source, left_out, rows = rows.index[0][0], {}, decode(rows, key)
    names = find_columns(rows, columns)

    def drop(unwanted: np.ndarray, reason: str) -> pd.DataFrame:
        if unwanted.all():
            raise UserError(f"{source}: no trials are left without the rows {reason}.")
        if unwanted.any():
            left_out[reason] = int(unwanted.sum())
        return rows[~unwanted] if unwanted.any() else rows

    rows = drop(is_of_a_model(rows), "of models")
    for test in where:
        rows = drop(~holds(rows, test), f"that fail {test}")
    for role in ("item", "choice", "participant"):
        if names[role] and len(lacking := rows.index[rows[names[role]].isna()]):
            raise UserError(f"{lacking[0][0]}: lacks the other files' column {names[role]}.")
    rows = drop(is_missing(rows[names["item"]]), "that name no item")
    rows = drop(is_practice(rows), "of practice")
    rows = drop(is_display(rows, ~is_missing(rows[names["choice"]])), "that ask for no choice")
    if not names["participant"]:
        names["participant"] = "participant"
        rows = rows.assign(participant=_file_names(rows))
    if marks := [name for name in (names["rt"], "trial", "trial_index") if name in rows]:
        told = ~np.all([is_missing(rows[name]) for name in marks], axis=0)  # from a true repeat
        rows = drop(rows.fillna("").duplicated().to_numpy() & told & ~is_rewritten(rows), COPIES)
    check_ids(rows[names["participant"]], rows[names["item"]])
    rows = drop(is_retaken(rows, names["participant"], names["condition"], names["item"]), RETAKEN)

    table = pd.DataFrame(
        {role: rows[name].fillna("") if name else "" for role, name in names.items()}, dtype=object
    )
    for role, parse in ("correct", truths), ("rt", numbers):
        table[role] = parse(table[role].rename(names[role]))
    table["condition"] = one_spelling(table.condition)
    if first_option == "auto" and (is_from_study(rows) | is_rewritten(rows)).all():
        first_option = "0"
    return Responses(table, first_option, left_out)


def find_columns(rows: pd.DataFrame, columns: ChoiceColumns) -> dict[str, str | None]:
    """What the table calls each of these columns."""
    return {role: _column(rows, role, given) for role, given in asdict(columns).items()}


def _column(rows: pd.DataFrame, role: str, given: str | None) -> str | None:
    if given in _NONE and role not in _NEEDED:
        return None
    usual = [column_name(given)] if given else _USUAL[role].split()
    found, file = [name for name in usual if name in rows], rows.index[0][0]
    if role == "correct" and not given:  # a column accuracy may as well hold each person's mean
        found = [name for name in found if name == role or holds_truths(rows[name])]
    if len(found) > 1 and found[0] != role:
        raise UserError(f"{file}: {role} could be {' or '.join(found)}. Add --columns.{role} NAME.")
    if not found and (given or role in _NEEDED):
        raise UserError(
            f"{file}: has no column {given or role}, only {', '.join(rows)[:300]}. "
            f"Say which it is with --columns.{role} NAME."
        )
    return found[0] if found else None


def _file_names(rows: pd.DataFrame) -> np.ndarray:
    files = rows.index.get_level_values("file")
    if files.nunique() == 1:
        raise UserError(
            f"{files[0]}: has no column participant. Say which it is with --columns.participant "
            "NAME, or give one file for each participant."
        )
    return files.to_numpy()
