"""Models beside people, on all trials and on parts of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from analyses.humans.estimates import estimate
from analyses.humans.matching import Trials
from analyses.humans.measures import answers_of
from analyses.humans.options import Timeouts
from analyses.humans.records import ANSWER_KEY, GUESSING, PEOPLE, TIMEOUT, Baseline, Model
from analyses.humans.tally import Tally, tally
from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed

ALL = "all"
MAX_CONDITIONS, MAX_MODELS = 50, 50


@dataclass(frozen=True)
class Comparison:
    # subset, agent, measure, value, low, high; fitted, if the model was fitted on some of these
    # items; and how many participants, items and trials count
    measures: pd.DataFrame
    # subset, participants, items, groups, trials, timeouts
    subsets: pd.DataFrame
    # subset, item, agent, trials, accuracy, p_answer, rt: people's and each model's figures
    items: pd.DataFrame
    timeouts: Timeouts

    def of(self, agent: str, subset: str = ALL) -> pd.DataFrame:
        """Indexed by measure."""
        rows = self.measures[(self.measures.agent == agent) & (self.measures.subset == subset)]
        return rows.set_index("measure")


def compare(
    trials: Trials,
    models: Sequence[Model],
    *,
    baselines: Sequence[Baseline] = (),
    subsets: Mapping[str, Collection[str]] | None = None,
    timeouts: Timeouts = "exclude",
    seed: int = 0,
) -> Comparison:
    """On all trials, then on each of the `subsets` of items, then on each condition."""
    check_names([*(model.name for model in models), *(each.name for each in baselines)])
    table, measures, sizes, items = trials.table, [], [], []
    parts = _parts(trials, subsets or {})
    for name, wanted in tqdm(parts.items(), "Resampling", leave=False, delay=5):
        rows = table[wanted]
        chosen = rows[rows.choice != TIMEOUT]
        if chosen.empty:
            continue
        counted = tally(chosen if timeouts == "exclude" else rows, trials.items)
        shown = {item.name for item in counted.items}
        covering = [each for each in baselines if shown <= each.accuracy.keys()]
        fitted = [model.name for model in models if not shown.isdisjoint(model.fitted_on)]
        found = estimate(counted, models, covering, derive_seed("comparison", seed))
        size = {"participants": counted.participant.max() + 1, "items": len(shown)}
        found = found.assign(fitted=found.agent.isin(fitted), **size, trials=len(counted.outcome))
        measures.append(found.assign(subset=name)[["subset", *found]])
        sizes.append(
            {"subset": name, **size, "groups": counted.groups.max() + 1}
            | {"trials": len(rows), "timeouts": len(rows) - len(chosen)}
        )
        by_item = _by_item(counted, models, covering)
        items.append(by_item.assign(subset=name)[["subset", *by_item]])
    measured, listed = (pd.concat(each, ignore_index=True) for each in (measures, items))
    return Comparison(measured, pd.DataFrame(sizes), listed, timeouts)


def check_names(models: Sequence[str]) -> None:
    names = [PEOPLE, GUESSING, ANSWER_KEY, *models]
    if len(models) > MAX_MODELS:
        raise UserError(f"There are {len(models):,} models. Give at most {MAX_MODELS}.")
    if twice := [name for name in models if names.count(name) > 1]:
        raise UserError(
            f"Two agents are called {twice[0]}. Rename one in --probabilities, or leave it out of "
            "--models."
        )


def _parts(trials: Trials, subsets: Mapping[str, Collection[str]]) -> dict[str, np.ndarray]:
    table = trials.table
    parts = {ALL: np.ones(len(table), bool)}
    for name, wanted in subsets.items():
        parts[name] = np.array([item.name in wanted for item in trials.items])[table["item"]]
    codes, conditions = pd.factorize(table.condition, sort=True)
    if len(conditions) > MAX_CONDITIONS:
        raise UserError(
            f"{table.index[0][0]}: has {len(conditions):,} conditions, and the limit is "
            f"{MAX_CONDITIONS}. Choose another column with --columns.condition, or rename this one."
        )
    if len(conditions) > 1:
        parts |= {
            f"condition {name or '(none)'}": codes == at for at, name in enumerate(conditions)
        }
    return parts


def _by_item(
    counted: Tally, models: Sequence[Model], baselines: Sequence[Baseline]
) -> pd.DataFrame:
    names, key = zip(*((item.name, item.answer) for item in counted.items), strict=True)
    counts, timed, log_times = counted.split(counted.features.sum(0))
    trials = counted.by_item(counts).astype(int)
    rt = np.exp(log_times / np.where(timed, timed, np.nan))
    agents = {PEOPLE: {"accuracy": counted.by_item(counts * counted.right) / trials, "rt": rt}}
    for model in models:
        answers = answers_of(model.log_probs(counted.items), np.array(key))
        agents[model.name] = {"accuracy": answers.credit, "p_answer": answers.p_answer}
    agents |= {b.name: {"p_answer": np.array([b.accuracy[n] for n in names])} for b in baselines}
    common = {"item": names, "trials": trials}
    tables = [pd.DataFrame({"agent": agent, **common, **own}) for agent, own in agents.items()]
    return pd.concat(tables).reindex(
        columns=["item", "agent", "trials", "accuracy", "p_answer", "rt"]
    )
