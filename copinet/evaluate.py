"""A network's scores for a source of problems, and the trials that follow from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from cogmodels.errors import UserError
from cogmodels.trials import trial_table
from copinet.networks.frozen import freeze
from copinet.networks.network import Network
from copinet.networks.settings import Precision
from copinet.problems.records import Batch
from copinet.problems.settings import CONTEXT, Order
from copinet.problems.sources import Source, batches, select

OTHER_CONTEXT = ", another problem's context"  # ends the name of that condition
_READ = 256  # problems at a time


@dataclass(frozen=True)
class Scores:
    """In the source's order."""

    options: np.ndarray  # [problems, options]: log-probabilities up to a constant a problem
    answers: np.ndarray  # [problems]
    configurations: list[str]
    rules: np.ndarray  # as `Batch.rules`
    items: list[str]


def score(
    network: Network,
    source: Source,
    *,
    other_context: bool = False,
    precision: Precision = "auto",
    progress: bool = False,
) -> Scores:
    """Score every option of a finite source, with the network's weights as they are now.

    With `other_context`, each problem keeps its options but gets the context of the next problem
    of its configuration. What accuracy is left then does not come from the rules.
    """
    if source.count is None:
        raise ValueError("an endless source cannot be scored")
    network.require(source.configurations)
    frozen, order = freeze(network, precision), Order(_READ, shuffle=False)
    columns, items = [], []
    with tqdm(
        total=source.count, unit=" problems", leave=False, disable=not progress or None
    ) as bar:
        for batch in (_with_other_contexts if other_context else batches)(source, order):
            parts = frozen(*network.inputs(batch)), batch.answers, batch.configurations
            columns.append([each.cpu().numpy().copy() for each in (*parts, batch.rules)])
            items += batch.items
            bar.update(len(batch.items))
    options, answers, configurations, rules = map(np.concatenate, zip(*columns, strict=True))
    names = [source.configurations[each] for each in configurations]
    return Scores(options, answers, names, rules, items)


def trials(scores: Scores, *, agent: str, condition: str) -> pd.DataFrame:
    """The trial table, with each problem's configuration."""
    table = trial_table(
        scores.options, scores.answers, agent=agent, condition=condition, items=scores.items
    )
    return table.assign(configuration=scores.configurations)


def _with_other_contexts(source: Source, order: Order) -> Iterator[Batch]:
    kinds = source.kinds(np.arange(source.count or 0))
    donors = np.arange(len(kinds))
    for kind in np.unique(kinds):
        (alike,) = np.nonzero(kinds == kind)
        if len(alike) < 2:
            raise UserError(
                f"There is only one {source.configurations[kind]} problem, so it cannot get "
                "another's context. Use more problems."
            )
        donors[alike] = np.roll(alike, -1)
    pairs = zip(batches(source, order), batches(select(source, donors), order), strict=True)
    for own, other in pairs:
        yield replace(
            own, panels=torch.cat([other.panels[:, :CONTEXT], own.panels[:, CONTEXT:]], 1)
        )
