"""The trial table for picture items, which may differ in their options and lack an answer."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from cogmodels.datasets import cache_folder
from cogmodels.jobs import cached_map
from cogmodels.runtime import derive_seed, versions
from cogmodels.storage import Arrays, fingerprint, source_fingerprint
from cogmodels.trials import COLUMNS, shared_credit
from copinet.answering import RULES, option_log_probs
from copinet.induction import solver
from copinet.induction.parameters import Parameters, load_parameters
from copinet.networks.settings import Device, Precision
from copinet.pictures.items import PictureItem

_JOB, _ROUND = 14, 448  # items in one saved result, and in memory at a time
_PARALLEL = 300  # items from which more processes repay their start


def trial_row(item: PictureItem, log_probs: np.ndarray, seed: int) -> dict[str, object]:
    """A tie is settled by lot, as the first option may be the answer of every item."""
    (best,) = np.nonzero(shared_credit(log_probs))
    choice = int(best[derive_seed("tie", seed, item.name) % len(best)])
    row: dict[str, object] = {"item": item.name, "choice": choice}
    if item.answer is not None:
        p_answer = float(np.exp(log_probs[item.answer]))
        row |= {"answer": item.answer, "correct": int(choice == item.answer), "p_answer": p_answer}
    return row | ({"configuration": item.configuration} if item.configuration else {})


def as_table(rows: list[dict[str, object]], *, agent: str, condition: str) -> pd.DataFrame:
    table = pd.DataFrame(rows).assign(agent=agent, condition=condition)
    table = table.reindex(columns=list(dict.fromkeys([*COLUMNS, *table])))
    return table.astype({"answer": "Int64", "correct": "Int64"})


def answer_items(
    model: str,
    items: Iterable[PictureItem],
    count: int,
    *,
    seed: int = 0,
    device: Device = "auto",
    precision: Precision = "float32",
    parameters: Parameters | None = None,
) -> tuple[list[dict[str, object]], str]:
    """A row for each of the `count` items, and their fingerprint. The rule model resumes."""
    rows, contents = [], []
    with tqdm(total=count, unit=" items", leave=False, disable=None) as bar:
        for block in _blocks(items, _ROUND if count >= _PARALLEL else _JOB):
            hashes = [fingerprint(item.context, item.options) for item in block]
            if model == RULES:
                workers = None if count >= _PARALLEL else 1
                answers = _cached_solutions(block, hashes, parameters or load_parameters(), workers)
            else:
                found = option_log_probs(model, block, device=device, precision=precision)
                answers = [(each, {}) for each in found]
            for item, (log_probs, extra) in zip(block, answers, strict=True):
                rows.append(trial_row(item, log_probs, seed) | extra)
            contents += hashes
            bar.update(len(block))
    return rows, fingerprint(contents)


def _blocks(items: Iterable, size: int) -> Iterator[list]:
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def _cached_solutions(
    items: list[PictureItem], hashes: list[str], parameters: Parameters, workers: int | None
) -> list[tuple[np.ndarray, dict[str, str]]]:
    here = Path(__file__).parent
    code = [source_fingerprint(here / each) for each in ("induction", "pictures")], versions()
    results = cached_map(
        partial(_solve_all, parameters),
        _blocks(items, _JOB),
        keys=[fingerprint(code, parameters, each) for each in _blocks(hashes, _JOB)],
        cache=cache_folder() / "rule-model",
        workers=workers,
        progress=False,
    )
    return [
        (result[str(place)], {"rules": rules})
        for result in results
        for place, rules in enumerate(json.loads(result["rules"].tobytes()))
    ]


def _solve_all(parameters: Parameters, items: list[PictureItem]) -> Arrays:
    solutions = [solver.solve(item, parameters) for item in items]
    words = json.dumps([" ".join(each.rules) for each in solutions]).encode()
    arrays = {str(place): each.log_probs for place, each in enumerate(solutions)}
    return arrays | {"rules": np.frombuffer(words, np.uint8)}
