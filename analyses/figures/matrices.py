"""The CoPINet paper's Tables 1 to 5 and Figure 2, and transfer between configurations."""

from pathlib import Path

import pandas as pd

from analyses.figures.exhibit import Exhibit, Inputs
from analyses.matrix_tables import figures
from analyses.matrix_tables.tables import ALL, OTHERS, TABLES, Table
from analyses.published import RAVEN_PEOPLE, ZHANG_2019
from analyses.text import estimate
from cogmodels.stats import rounded

_INTERVALS = (
    "Intervals are Wilson's, 95%. They cover the choice of test problems but not of the seed: each "
    "network was trained once. Guessing gives 12.5%."
)


def paper_table(path: Path, inputs: Inputs) -> Exhibit:
    (table,) = (each for each in TABLES if each.stem == path.name)
    accuracy = inputs.runs["matrix_tables"].table(table.stem)
    figures.save_table(path, table, accuracy)
    if table.transfer:
        text = _by_training(accuracy)
    elif table.by_size:
        text = _by_size(accuracy)
    else:
        text = (_by_model if table.family == "pgm" else _by_configuration)(accuracy)
    return Exhibit(f"{_caption(table, accuracy)} {_INTERVALS}", accuracy, text)


def figure2(path: Path, inputs: Inputs) -> Exhibit:
    run = inputs.runs["matrix_tables"]
    tables = {table: run.table(table.stem) for table in TABLES if table.by_size}
    figures.save_sizes(path, tables)
    sides = zip(("Left", "Right"), tables.items(), strict=True)
    return Exhibit(" ".join([*(f"{side}: {_caption(*each)}" for side, each in sides), _INTERVALS]))


def _caption(table: Table, accuracy: pd.DataFrame) -> str:
    sizes = accuracy.training_problems
    some = "up to " * (sizes.nunique() > 1)
    caption = (
        f"Accuracy (%) on {accuracy.problems.iloc[0]} (n = {accuracy.n.max():,}). Each network was "
        f"trained for {figures.budget(accuracy)}, on {some}{sizes.max():,} problems."
    )
    if accuracy.published_percent.notna().any():
        caption += (
            f" Published values are by {ZHANG_2019}, on {table.data_set}, whose full training set "
            f"has {table.sizes[-1]:,} problems."
        )
    extra = " Frames mark the configuration trained on. This table is not in the paper."
    return caption + extra * table.transfer


def _ours(rows: pd.DataFrame) -> list[str]:
    return [estimate(row.percent, row.low, row.high) or "not run" for row in rows.itertuples()]


def _published(rows: pd.DataFrame) -> list[str]:
    return [rounded(each, ".2f") for each in rows.published_percent]


def _by_model(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"Model": rows.model, "Ours": _ours(rows), "Published": _published(rows)})


def _by_size(rows: pd.DataFrame) -> pd.DataFrame:
    text = _by_model(rows)
    text.insert(1, "Our training set", [rounded(n, ",.0f") for n in rows.training_problems])
    theirs = [rounded(n, ",.0f") for n in rows.published_training_problems]
    text.insert(3, "Published training set", theirs)
    return text


def _by_configuration(accuracy: pd.DataFrame) -> pd.DataFrame:
    counts = accuracy.groupby("tested_on", sort=False).n.max()
    lines = [["", "n", *(f"{n:,}" for n in counts)]]
    for model, rows in accuracy.groupby("model", sort=False):
        spans = [f"{row.low:.0f}-{row.high:.0f}" if row.n else "" for row in rows.itertuples()]
        lines += [[model, "Ours", *map(rounded, rows.percent)], ["", "Interval", *spans]]
        lines += [["", "Published", *_published(rows)]] * bool(rows.published_percent.count())
    people = {ALL: RAVEN_PEOPLE.percent} | RAVEN_PEOPLE.by_configuration
    lines.append(["People", "Published", *(f"{people[name]:.2f}" for name in counts.index)])
    return pd.DataFrame(lines, columns=["Model", "", *counts.index])


def _by_training(accuracy: pd.DataFrame) -> pd.DataFrame:
    rows = accuracy[accuracy.trained_on != ALL]
    same, others = rows[rows.tested_on == rows.trained_on], rows[rows.tested_on == OTHERS]
    return pd.DataFrame(
        {
            "Model": list(same.model),
            "Trained on": list(same.trained_on),
            "Tested on it": _ours(same),
            "n": [f"{n:,}" for n in same.n],
            "On the others": _ours(others),
            "Their n": [f"{n:,}" for n in others.n],
        }
    )
