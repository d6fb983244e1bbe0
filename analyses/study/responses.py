"""The responses of a served study: a CSV for each participant, with names and answers."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from analyses.humans.tables import cell_text, read_table
from analyses.study.key import Key
from cogmodels.errors import UserError
from cogmodels.storage import fingerprint
from cogmodels.trials import write_trials

RESPONSES = "responses"
COLUMNS = (
    *("participant", "task", "phase", "condition", "trial", "item", "choice", "answer", "rt"),
    "position",  # of the chosen option on the screen, counting from 1
    "shown_at",  # when the trial first allowed a choice, in UTC
    "interrupted",  # 1 if it was shown again, as after a reload; then it has no rt
)
LONGEST_ID = 100

_TIME = re.compile(r"(\d{4}-\d\d-\d\dT[\d:.]+Z)?")


def answered(folder: Path, key: Key, participant: object) -> list[str]:
    """The tokens of the trials that this participant has been through."""
    items = {row["item"] for row in _rows(_file(folder, participant))}
    return [token for token, entry in key.entries.items() if cell_text(entry.item) in items]


def store(folder: Path, key: Key, response: dict[str, Any]) -> None:
    """Add what the page sent. If the trial has a response already, the first one stands."""
    path = _file(folder, response.get("participant"))
    row: dict[str, Any] = key.meaning(str(response.get("item")), str(response.get("choice")))
    for name in ("trial", "rt", "position"):
        value = row[name] = response.get(name)
        if value != "" and not (type(value) is int and value >= 0):
            raise UserError(f"A response's {name} must be a whole number.")
    row["interrupted"] = int(bool(response.get("interrupted")))
    row["shown_at"] = str(response.get("shown_at", ""))
    if not _TIME.fullmatch(row["shown_at"]):
        raise UserError("A response's shown_at must be a time in ISO 8601.")
    rows = _rows(path)
    if all(earlier["item"] != cell_text(row["item"]) for earlier in rows):
        table = pd.DataFrame([*rows, row], dtype=object).assign(participant=response["participant"])
        write_trials(path, table[[*COLUMNS, *table.columns.difference(COLUMNS)]])


def _file(folder: Path, participant: object) -> Path:
    if not (isinstance(participant, str) and 0 < len(participant.strip()) <= LONGEST_ID):
        raise UserError(f"A participant's ID must have from 1 to {LONGEST_ID} characters.")
    if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", participant):
        raise UserError("A participant's ID must be printable.")
    # The hash tells apart IDs that differ only in what a file's name cannot hold.
    plain = re.sub(r"[^A-Za-z0-9]", "_", participant)[:40]
    return folder / RESPONSES / f"{plain}-{fingerprint(participant)[:12]}.csv"


def _rows(path: Path) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    table = read_table(path, expect=COLUMNS)
    if "item" not in table:
        raise UserError(f"{path.name}: has lost its column item. Put it back.")
    return table.to_dict("records")
