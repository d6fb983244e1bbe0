"""The rule model on MaRs-IB: fitted to one half of the templates, and tested on the other."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from tqdm import tqdm

from analyses.humans.comparison import Comparison, compare
from analyses.humans.matching import Trials, match
from analyses.humans.options import Humans
from analyses.humans.records import PEOPLE, TIMEOUT, Baseline, Item, Model
from analyses.raven_humans import mars
from analyses.rule_model import fitting
from analyses.rule_model.options import Options
from analyses.rule_model.split import DEVELOPMENT, DEVELOPMENT_HALF, HELD_OUT, HELD_OUT_HALF
from cogmodels.datasets import data_folder
from cogmodels.errors import UserError
from cogmodels.storage import fingerprint
from copinet.answering import RULES
from copinet.induction.induce import induce
from copinet.induction.parameters import Parameters, load_parameters
from copinet.induction.words import in_words
from copinet.pictures.items import read_items

CROSS_VALIDATED = "rules, cross-validated"


@dataclass(frozen=True)
class Result:
    parameters: Parameters
    ranges: dict[str, tuple[float, float]]  # of each parameter over the folds
    trials: Trials
    comparison: Comparison
    items: pd.DataFrame  # item, half, people's and the model's figures, and its rules in words
    fingerprint: str


def run(options: Options) -> Result:
    folder = options.mars or data_folder() / "mars-ib"
    if not (folder / mars.DATA).is_file():
        raise UserError(f"{folder}: lacks MaRs-IB's {mars.DATA}. Give --mars; see docs/data.md.")
    if options.folds not in (0, *range(2, len(DEVELOPMENT) + 1)):
        raise UserError(f"--folds must be 0, or from 2 to {len(DEVELOPMENT)}.")
    responses, _ = mars.read_people(Humans(humans=(folder,)))
    if options.split == "development":
        template = responses.table["item"].str.partition("_")[0]
        responses = replace(responses, table=responses.table[template.isin(DEVELOPMENT)])
    pictures = read_items(folder, responses.table["item"].unique())
    trials = match(
        responses, [Item(p.name, len(p.options), p.answer, p.template) for p in pictures]
    )
    inductions = {
        each.name: induce(each.context, each.options)
        for each in tqdm(pictures, "Finding rules", leave=False, disable=None)
    }

    halves = {DEVELOPMENT_HALF: DEVELOPMENT, HELD_OUT_HALF: HELD_OUT}
    subsets = {name: mars.in_templates(trials.items, half) for name, half in halves.items()}
    seen = [item for item in trials.items if item.name in subsets[DEVELOPMENT_HALF]]
    own, counts = [inductions[item.name] for item in seen], _counts(trials, seen)
    parameters = fitting.fit(own, counts) if options.fit else load_parameters()
    scores = dict(
        zip(inductions, fitting.predict(list(inductions.values()), parameters), strict=True)
    )

    baselines = mars.feature_baselines(folder, trials, False)
    ranges: dict[str, tuple[float, float]] = {}
    if options.folds:
        folds = np.array([DEVELOPMENT.index(str(item.group)) % options.folds for item in seen])
        log_probs, ranges = fitting.cross_validate(own, counts, folds, parameters)
        right = {
            item.name: np.exp(row[item.answer]) for item, row in zip(seen, log_probs, strict=True)
        }
        baselines.insert(0, Baseline(CROSS_VALIDATED, right))
    model = Model(RULES, scores, fitted_on=subsets[DEVELOPMENT_HALF])
    comparison = compare(trials, [model], baselines=baselines, subsets=subsets, seed=options.seed)

    rows = comparison.items[comparison.items.subset.isin(halves)].set_index("item")
    people, answers = rows[rows.agent == PEOPLE], rows[rows.agent == RULES]
    items = people[["subset", "trials", "accuracy"]].assign(
        solved=answers.accuracy,
        p_answer=answers.p_answer,
        rules=[" ".join(in_words(inductions[name])) for name in people.index],
    )
    identity = fingerprint(
        [(each.context, each.options) for each in pictures], _counts(trials, trials.items)
    )
    return Result(parameters, ranges, trials, comparison, items.reset_index(), identity)


def _counts(trials: Trials, items: list[Item]) -> np.ndarray:  # [items, options]
    answered = trials.table[trials.table.choice != TIMEOUT]
    counts = np.zeros((len(trials.items), items[0].size))
    np.add.at(counts, (answered["item"], answered.choice), 1)
    return counts[[trials.items.index(item) for item in items]]
