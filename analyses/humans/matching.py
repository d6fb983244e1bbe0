"""People's responses as choices among the items' options, checked against all that they state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analyses.humans.names import find_items, find_options
from analyses.humans.records import TIMEOUT, Item
from analyses.humans.responses import Responses
from analyses.humans.tables import place
from cogmodels.errors import UserError

_ORDER = "Number options in the item's own order, not as they were shuffled on the screen."
MARK_ANSWERS = (
    "End the right picture's name in -correct, or give its letter (a for the first) in the "
    "responses' column answer."
)


@dataclass(frozen=True)
class Trials:
    # participant and condition as text; item, a position in `items`; choice, from 0 or TIMEOUT;
    # rt, which is NaN unless it is positive and a choice was made
    table: pd.DataFrame
    items: list[Item]  # those that were shown, each with its answer
    first_option: int | None  # what the files counted from, if they numbered options
    left_out: dict[str, int]


def match(responses: Responses, items: Sequence[Item]) -> Trials:
    """Stops at an unknown item or option, and wherever the files contradict the items."""
    table = responses.table
    used, at = np.unique(find_items(table["item"], [i.name for i in items]), return_inverse=True)
    shown = [items[position] for position in used]
    (choices, numbered), (answers, numbered_answers) = (
        find_options(table[name], at, shown) for name in ("choice", "answer")
    )
    if (choices == TIMEOUT).all():
        raise UserError(f"{table.index[0][0]}: no trial has a choice. Check --columns.choice.")
    has_numbers = bool(numbered.any() or numbered_answers.any())
    firsts = [0, 1] if responses.first_option == "auto" else [int(responses.first_option)]
    readings, faults = {}, []
    for first in firsts if has_numbers else [0]:
        chosen, stated = choices - first * numbered, answers - first * numbered_answers
        key = _answer_key(shown, at, stated)
        fault, count = _fault(table, shown, at, key, (choices, chosen), (answers, stated))
        if fault:
            faults.append((count, fault + f" Options were counted from {first}." * has_numbers))
        else:
            readings[first] = chosen, key
    if not readings:
        raise UserError(min(faults, key=lambda each: each[0])[1])
    if len(readings) > 1:
        raise UserError(
            f"{table.index[0][0]}: its options could be numbered from 0 or from 1. "
            "Add --first-option 0 or --first-option 1."
        )
    chosen, key = readings[first := min(readings)]
    rt = table.rt.where((table.rt > 0) & np.isfinite(table.rt) & (chosen != TIMEOUT))
    return Trials(
        table[["participant", "condition"]].assign(item=at, choice=chosen, rt=rt),
        [replace(item, answer=int(answer)) for item, answer in zip(shown, key, strict=True)],
        first if has_numbers else None,
        responses.left_out,
    )


def _answer_key(items: Sequence[Item], at: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """The items' own answers and, where they have none, the files'. Negative if neither has."""
    key = np.full(len(items), -1)
    key[at[stated >= 0]] = stated[stated >= 0]
    own = np.array([-1 if item.answer is None else item.answer for item in items])
    return np.where(own < 0, key, own)


def _fault(
    table: pd.DataFrame,
    items: Sequence[Item],
    at: np.ndarray,  # [rows] positions in `items`
    key: np.ndarray,  # [items]
    choices: tuple[np.ndarray, np.ndarray],  # [rows] as written, and counted from 0
    answers: tuple[np.ndarray, np.ndarray],
) -> tuple[str, int]:
    """The first thing wrong with this reading of the numbers, and how many rows have a fault."""
    sizes, right = np.array([item.size for item in items])[at], key[at]
    (chose, chosen), (has_answer, stated) = ((a != TIMEOUT, b) for a, b in (choices, answers))
    marked = table.correct.to_numpy()
    checks = {
        "choice {row.choice} is not among the {item.size} options of item {item.name}.": (
            chose & ((chosen < 0) | (chosen >= sizes))
        ),
        "answer {row.answer} is not among the {item.size} options of item {item.name}.": (
            has_answer & ((stated < 0) | (stated >= sizes))
        ),
        "the answer to item {item.name} is unknown. " + MARK_ANSWERS: right < 0,
        "gives {row.answer} as the answer to item {item.name}, which has another. " + _ORDER: (
            has_answer & (stated != right)
        ),
        "marks choice {row.choice} on item {item.name} as {mark}, which it is not. " + _ORDER: (
            chose & ~np.isnan(marked) & (marked != (chosen == right))
        ),
    }
    for message, wrong in checks.items():
        if wrong.any():
            row = table.iloc[first := int(wrong.argmax())]
            mark = "right" if row.correct else "wrong"
            cause = message.format(row=row, item=items[at[first]], mark=mark)
            return f"{place(table[wrong])}: {cause}", np.any(list(checks.values()), axis=0).sum()
    return "", 0
