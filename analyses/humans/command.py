"""What every command does for `--humans`, before and after its own models answer."""

import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analyses.humans import report
from analyses.humans.comparison import check_names, compare
from analyses.humans.matching import Trials
from analyses.humans.measures import answers_of
from analyses.humans.options import Humans
from analyses.humans.probabilities import read_models, write_models
from analyses.humans.records import PEOPLE, TIMEOUT, Baseline, Model
from cogmodels.errors import UserError
from cogmodels.runtime import write_summary
from cogmodels.storage import fingerprint, prepare_results
from cogmodels.trials import COLUMNS, shared_credit, write_trials

_TABLES = ("comparison.csv", "items.csv", "trials.csv", "probabilities.csv")


def prepare(options: Humans, trials: Trials, built_in: Sequence[str], out: Path) -> list[Model]:
    """Check what can be checked before the slow work, and read the user's own models."""
    written = {out.resolve(), *((out / name).resolve() for name in _TABLES)}
    for path in (*options.humans, *options.probabilities):
        if path.resolve() in written:
            raise UserError(f"{path}: the results would be written there. Give another --out.")
    own = [model for path in options.probabilities for model in read_models(path, trials.items)]
    if not own and not built_in:
        raise UserError("There is no model to compare. Give --models or --probabilities.")
    check_names([*built_in, *(model.name for model in own)])
    prepare_results(out, "comparison")
    return own


def finish(
    options: Humans,
    trials: Trials,
    models: Sequence[Model],
    *,
    out: Path,
    seed: int,
    started: float,  # by time.perf_counter
    provenance: dict[str, Any],  # for summary.json
    baselines: Sequence[Baseline] = (),
    subsets: Mapping[str, Collection[str]] | None = None,
) -> str:
    """Compare, write the files, and return the report."""
    from analyses.humans.figure import save_figure  # loads matplotlib

    write_models(out / "probabilities.csv", models, trials.items)
    result = compare(
        trials, models, baselines=baselines, subsets=subsets, timeouts=options.timeouts, seed=seed
    )
    write_trials(out / "comparison.csv", result.measures)
    write_trials(out / "items.csv", result.items)
    write_trials(out / "trials.csv", trial_rows(trials, models))
    save_figure(out / "humans.png", result, next(iter(subsets or ()), None))
    responses = pd.util.hash_pandas_object(trials.table, index=False).to_numpy()
    write_summary(
        out / "summary.json",
        figures={"subsets": result.subsets, "measures": result.measures}
        | {"rows_left_out": trials.left_out, "first_option": trials.first_option}
        | provenance,
        settings=options,
        seed=seed,
        data_fingerprint=fingerprint(responses, trials.items),
        seconds=time.perf_counter() - started,
    )
    files = f"Wrote {', '.join(_TABLES)}, humans.png and summary.json in {out}"
    return f"{report.text(result, trials)}\n\n{files}"


def trial_rows(trials: Trials, models: Sequence[Model]) -> pd.DataFrame:
    """The trial table. A model that ties has no choice, and its share of the credit."""
    items, table = trials.items, trials.table
    names, key = np.array([i.name for i in items], object), np.array([i.answer for i in items])
    labels = np.full((len(items), max(item.size for item in items) + 1), None)  # the last: TIMEOUT
    for row, item in zip(labels, items, strict=True):
        row[: item.size] = [item.label(option) for option in range(item.size)]

    def rows(at: np.ndarray, choices: np.ndarray, **others: object) -> pd.DataFrame:
        named = {"item": names[at], "choice": labels[at, choices], "answer": labels[at, key[at]]}
        return pd.DataFrame(named | others)

    at, choices = table["item"].to_numpy(), table.choice.to_numpy()
    correct = np.where(choices == TIMEOUT, np.nan, choices == key[at])
    own = {name: table[name].to_numpy() for name in ("condition", "participant", "rt")}
    tables = [rows(at, choices, agent=PEOPLE, correct=correct, **own)]
    for model in models:
        log_probs = model.log_probs(items)
        credit, answers = shared_credit(log_probs), answers_of(log_probs, key)
        choices = np.where(credit.max(1) == 1, credit.argmax(1), TIMEOUT)
        figures = {"correct": answers.credit, "p_answer": answers.p_answer}
        tables.append(rows(np.arange(len(items)), choices, agent=model.name, **figures))
    return pd.concat(tables).reindex(columns=[*COLUMNS, "participant", "rt"])
