"""Tests that tell the trials that count from the other rows of people's files."""

import re

import numpy as np
import pandas as pd

from analyses.humans.cells import is_any_of, is_true
from analyses.humans.records import PEOPLE
from analyses.humans.tables import column_name
from cogmodels.errors import UserError

_SCREENS = ("trial_type", "task")  # columns that tell trials from other screens
_COMPARISON = ["agent", "p_answer", "participant"]  # columns of its trials.csv
PRACTICE = re.compile(r"practi[cs]e[\W_]*(trial|block|phase)?s?[\W_]*\d*", re.IGNORECASE)


def holds(rows: pd.DataFrame, test: str) -> np.ndarray:
    """Whether each row passes a test of `--where`."""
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


def is_in_file_with(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """Whether each row's own file has all these columns."""
    if not set(rows) >= set(columns):
        return np.zeros(len(rows), bool)
    return rows[columns].notna().all(axis=1).to_numpy()


def is_rewritten(rows: pd.DataFrame) -> np.ndarray:
    """People's rows of a trials.csv that a comparison wrote."""
    own = is_in_file_with(rows, _COMPARISON)
    return own & (rows.agent == PEOPLE).to_numpy() if own.any() else own


def is_of_a_model(rows: pd.DataFrame) -> np.ndarray:
    """The models' rows of such a file."""
    own = is_in_file_with(rows, _COMPARISON)
    return (
        own & ((rows.agent != PEOPLE) & (rows.participant == "")).to_numpy() if own.any() else own
    )


def is_practice(rows: pd.DataFrame) -> np.ndarray:
    practice = np.zeros(len(rows), bool)
    for name in {*_SCREENS, "phase", "block", "condition"}.intersection(rows):
        labels = filter(PRACTICE.fullmatch, rows[name].dropna().unique())
        practice |= rows[name].isin(list(labels)).to_numpy()
    for name in {"practice", "is_practice"}.intersection(rows):
        practice |= is_true(rows[name])
    return practice


def is_display(rows: pd.DataFrame, chosen: np.ndarray) -> np.ndarray:
    """Screens such as a fixation cross can carry their trial's item, but are no timeouts."""
    display = np.zeros(len(rows), bool)
    for name in set(_SCREENS).intersection(rows) if chosen.any() else ():
        display |= ~rows[name].isin(rows[name][chosen].unique()).to_numpy()
    return display
