"""Whether each ID in people's files is one person, who took a study once."""

import numpy as np
import pandas as pd

from analyses.humans.cells import is_missing, one_spelling
from analyses.humans.screening import is_in_file_with
from analyses.humans.tables import place
from cogmodels.errors import UserError

COPIES, RETAKEN = "that copy another", "of a later attempt at the same study"  # why rows go

_STUDY = ["participant", "task", "phase", "condition", "trial", "item", "choice", "rt", "position"]
_NUMBERED = r"\((\d+)\)\.\w+$"  # as a browser names a second download


def is_from_study(rows: pd.DataFrame) -> np.ndarray:
    """Whether each row's file has the columns that `analyses.study` writes."""
    return is_in_file_with(rows, _STUDY)


def check_ids(ids: pd.Series, items: pd.Series) -> None:
    """NA may be someone's initials, but only if its trials look like one person's."""
    if len(nameless := ids[ids == ""]):
        raise UserError(f"{place(nameless)}: names no participant. Fill it in, or remove the row.")
    if not len(doubtful := ids[is_missing(ids)].unique()):
        return
    counts = items.groupby([ids.to_numpy(), items.to_numpy()]).size().groupby(level=0)
    trials, repeats = counts.sum(), counts.max()
    usual, most = trials.drop(doubtful), max(repeats.drop(doubtful), default=1)
    for name in doubtful:
        if repeats[name] > most or trials[name] < usual.min() or trials[name] > usual.max():
            raise UserError(
                f"{place(ids[ids == name])}: participant {name!r} looks like a missing ID, and its "
                "trials are not like one person's. Give each person another ID, or add "
                f"--where {ids.name}!={name}."
            )


def is_retaken(rows: pd.DataFrame, participant: str | None, *keys: str | None) -> np.ndarray:
    """A study's responses to a trial that the participant had answered before.

    The columns `keys` tell trials apart. Other files may hold repeated measures, and lose no row.
    """
    later, own = np.zeros(len(rows), bool), np.flatnonzero(is_from_study(rows))
    if not len(own):
        return later
    rows = rows.iloc[own]
    labels = [one_spelling(rows[name].fillna("")) for name in ("task", *keys) if name]
    trial = rows.groupby([each.to_numpy() for each in (rows[participant], *labels)]).ngroup()
    if not (again := trial.duplicated(keep=False).to_numpy()).any():
        return later
    later[own[again]] = _is_later(rows[again], trial.to_numpy()[again])
    return later


def _is_later(rows: pd.DataFrame, trial: np.ndarray) -> np.ndarray:
    """By the time of showing; without it, by the download's number and then the row."""
    files = rows.index.get_level_values("file")
    times = rows.reindex(columns=["shown_at"]).shown_at.to_numpy(object)
    attempts = pd.DataFrame(
        {
            "trial": trial,
            "time": pd.to_datetime(times, format="ISO8601", utc=True, errors="coerce"),
            "download": files.str.extract(_NUMBERED, expand=False).astype(float).fillna(0),
            "file": files,
        }
    )
    attempts.loc[np.isin(trial, trial[attempts.time.isna()]), "time"] = pd.NaT
    order = ["trial", "time", "download"]
    first = attempts.sort_values(order, kind="stable").drop_duplicates("trial")
    tied = first[first.time.isna()].merge(attempts, on=order).query("file_x != file_y")
    if len(tied):
        raise UserError(
            f"{tied.file_x.iloc[0]}: answers the same trials as {tied.file_y.iloc[0]} under one "
            "ID, and no column shown_at tells which came first. Remove the later file."
        )
    return ~attempts.index.isin(first.index)
