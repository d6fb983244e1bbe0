"""The trial table: one row for each choice that a model or a person made."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from cogmodels.storage import atomic_path

COLUMNS = ("agent", "condition", "item", "choice", "answer", "correct", "p_answer")

_TIE = 1e-6  # nats: the rounding of a network in float32
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def trial_table(
    scores: np.ndarray,  # [trials, options]
    answers: np.ndarray | Sequence[int] | None,  # [trials], counting from 0
    *,
    agent: str,
    condition: str,
    items: Sequence[str],  # [trials]
    options: Sequence[str] | None = None,  # [options]
    probabilistic: bool = True,
) -> pd.DataFrame:
    """Choose each trial's best-scoring option; of equal ones, the first.

    Scores are log-probabilities up to a constant for each trial. If they only rank the options,
    pass `probabilistic=False`, which leaves `p_answer` empty. Without `options`, choices are
    numbered from 0. Without `answers`, the columns that need them are empty.
    """
    scores = np.asarray(scores, dtype=float)
    if scores.ndim != 2 or len(scores) != len(items):
        raise ValueError(f"expected scores for {len(items)} items, got shape {scores.shape}")
    names = np.arange(scores.shape[1]) if options is None else np.array(options, dtype=object)
    if len(names) != scores.shape[1]:
        raise ValueError(f"expected scores for {len(names)} options, got shape {scores.shape}")
    undecided = ~np.isfinite(scores.max(axis=1))  # any NaN, any +inf, or -inf throughout
    if undecided.any():
        raise ValueError(f"the scores of {items[undecided.argmax()]} are NaN or infinite")

    choices = scores.argmax(axis=1)
    known = {"agent": agent, "condition": condition, "item": list(items), "choice": names[choices]}
    table = pd.DataFrame(known).reindex(columns=COLUMNS)
    if answers is not None:
        answers = np.asarray(answers)
        if answers.shape != choices.shape or ((answers < 0) | (answers >= len(names))).any():
            raise ValueError(f"expected an answer from 0 to {len(names) - 1} for each item")
        table["answer"] = names[answers]
        table["correct"] = (choices == answers).astype(int)
        if probabilistic:
            table["p_answer"] = softmax(scores, axis=1)[np.arange(len(answers)), answers]
    return table


def shared_credit(scores: np.ndarray) -> np.ndarray:  # [trials, options] both
    """The chance of choosing each option, if ties for the best score are broken at random."""
    best = scores >= scores.max(axis=-1, keepdims=True) - _TIE
    return best / best.sum(axis=-1, keepdims=True)


def write_trials(path: str | Path, table: pd.DataFrame) -> None:
    """Write the table as CSV. Text that a spreadsheet would run as a formula gets a leading '."""
    safe = table.reset_index(drop=True)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        safe[name] = pd.Series(list(map(_as_text, table[name].tolist())), dtype=object)
    with atomic_path(path) as temporary:
        safe.to_csv(temporary, index=False, lineterminator="\n")


def unescaped(cell: str) -> str:
    """The text that `write_trials` was given for this cell."""
    return cell[1:] if cell.startswith("'") and cell.startswith(_FORMULA_STARTS, 1) else cell


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
