"""MaRs-IB's responses as Zorowitz et al. publish them, and the baseline from their features."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from analyses.humans.cells import is_missing, numbers
from analyses.humans.matching import Trials
from analyses.humans.options import Humans
from analyses.humans.records import TIMEOUT, Baseline, Item
from analyses.humans.responses import Responses, read_rows, responses_in
from analyses.humans.tables import place, read_table
from analyses.rule_model.split import DEVELOPMENT
from cogmodels.errors import UserError
from copinet.pictures.items import mars_name

DATA, REJECT, STATS = "data.csv", "reject.csv", "stats.csv"
ONE_LEFT_OUT, ON_DEVELOPMENT = "features, one template left out", "features, development half"

_NAME = ("item", "shape_set", "distractor")
_PUBLISHED = {*_NAME, "subject", "item_id", "test_form", "browser_interactions"}
_FEWEST_TEMPLATES = 5  # to fit four weights


def read_people(options: Humans) -> tuple[Responses, Path | None]:
    """Anyone's responses and, if they are MaRs-IB's published ones, their folder."""
    paths = [
        path / DATA if (path / DATA).is_file() and (path / REJECT).is_file() else path
        for path in options.humans
    ]
    rows, reading = read_rows(paths, options.columns), options.reading()
    if set(_NAME) <= set(rows) and not options.columns.item:
        rows = rows.assign(item=_names(rows))
    if not set(rows) >= _PUBLISHED:
        return responses_in(rows, **reading), None
    folder = Path(rows.index[0][0]).parent
    verdicts = _table(folder / REJECT, "subject", "reject")
    if len(unjudged := rows[~rows.subject.isin(verdicts.subject)]):
        raise UserError(f"{place(unjudged)}: {REJECT} lacks this subject. Use the published files.")
    kept = rows.subject.isin(verdicts.subject[numbers(verdicts.reject) == 0])
    if not kept.any():
        raise UserError(f"{folder / REJECT}: rejects everyone. Use the published file.")
    responses = responses_in(rows[kept], **reading)
    reason = f"of the {rows.subject[~kept].nunique():,} people that {REJECT} rejects"
    return replace(responses, left_out={reason: int((~kept).sum())} | responses.left_out), folder


def in_templates(items: Sequence[Item], templates: Sequence[str]) -> set[str]:
    """The names of those of MaRs-IB's items that come from these templates."""
    pattern = re.compile(mars_name(f"({'|'.join(templates)})", r"\d+", "[mp]d"))
    return {item.name for item in items if pattern.fullmatch(item.name)}


def feature_baselines(folder: Path, trials: Trials, count_timeouts: bool) -> list[Baseline]:
    """Least squares on the numbers of elements and rules and the kind of distractor.

    No template helps to predict itself. The second baseline has only the rule model's data.
    """
    stats = _table(folder / STATS, *_NAME, "n_elements", "n_rules")
    columns = 1, numbers(stats.n_elements), numbers(stats.n_rules), stats.distractor == "md"
    features = pd.DataFrame(np.column_stack(np.broadcast_arrays(*columns)), _names(stats)).dropna()
    names = np.array([item.name for item in trials.items])
    if len(lacking := names[~np.isin(names, features.index)]) or not features.index.is_unique:
        cause = f"lacks item {lacking[0]}" if len(lacking) else "lists an item twice"
        raise UserError(f"{folder / STATS}: {cause}. Use the published file.")
    table = trials.table[(trials.table.choice != TIMEOUT) | count_timeouts]
    right = table.choice == np.array([item.answer for item in trials.items])[table["item"]]
    accuracy = right.groupby(table["item"]).mean()
    names, templates = (
        names[accuracy.index],
        np.array([i.group for i in trials.items])[accuracy.index],
    )
    x, y = features.loc[names].to_numpy(), accuracy.to_numpy()

    def predict(unseen: np.ndarray) -> dict[str, float]:
        if len(set(templates[~unseen])) < _FEWEST_TEMPLATES:
            return {}
        weights = np.linalg.lstsq(x[~unseen], y[~unseen])[0]
        return dict(zip(names[unseen], x[unseen] @ weights, strict=True))

    each = {name: p for one in set(templates) for name, p in predict(templates == one).items()}
    held_out = predict(~np.isin(templates, DEVELOPMENT))
    return [Baseline(ONE_LEFT_OUT, each), Baseline(ON_DEVELOPMENT, held_out)]


def _names(rows: pd.DataFrame) -> list[str]:
    cells = zip(is_missing(rows["item"]), *(rows[name] for name in _NAME), strict=True)
    return [parts[0] if missing else mars_name(*parts) for missing, *parts in cells]


def _table(path: Path, *columns: str) -> pd.DataFrame:
    if not path.is_file():
        raise UserError(f"{path}: no such file. Put MaRs-IB's {path.name} beside its {DATA}.")
    table = read_table(path, expect=columns)
    if lacking := [name for name in columns if name not in table]:
        raise UserError(f"{path}: has no column {lacking[0]}. Use the published file.")
    return table
