"""The Pyro program of a person who holds only some of the rules, and its exact marginal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyro
import pyro.distributions as dist
import torch
from pyro import poutine
from torch import Tensor

from copinet.induction.induce import Induction
from copinet.induction.language import LENGTHS
from copinet.induction.parameters import Parameters

MAX_HELD = 10  # rules, those that tell the options apart best; inference doubles with each

_TELLING = 0.05  # the least by which a rule must tell two options apart


@dataclass(frozen=True)
class Demands:
    """What a batch of items asks of a person. Padding is a rule that every option keeps."""

    load: Tensor  # [items]: the expected length of all the rules together
    parts: Tensor  # [items]: in a panel of the context
    colour: Tensor  # [rules, items]: 1 for a rule about colour
    shared: Tensor  # [rules, items]
    values: Tensor  # [rules, items]
    keeps: Tensor  # [rules, items, options]


def choose(demands: Demands, parameters: Parameters) -> Tensor:  # -> [items], an option
    """Hold each rule or lose it, then pick among the options that seem to keep those held."""
    room = parameters.steepness * torch.log(parameters.capacity / (1 + demands.load))
    ease = (
        room
        - parameters.clutter * demands.parts.log()
        - parameters.interference * demands.shared
        - parameters.variety * demands.values.log()
        + parameters.colour * demands.colour
    )
    passes = parameters.noise + (1 - parameters.noise) * demands.keeps
    with pyro.plate("items", len(room)):
        able = pyro.sample("able", dist.Bernoulli(room.new_tensor(0.5)))
        appeal = passes.new_zeros(passes.shape[1:])
        for rule in range(len(ease)):
            odds = ease[rule] + parameters.spread * (2 * able - 1)
            held = pyro.sample(f"holds {rule}", dist.Bernoulli(logits=odds))
            appeal = appeal + held[..., None] * passes[rule].log()
        return pyro.sample("choice", dist.Categorical(logits=appeal))


def choice_log_probs(demands: Demands, parameters: Parameters) -> Tensor:  # [items, options]
    """Enumerate every site of `choose`, and sum out all but the choice."""
    every = poutine.infer_config(choose, lambda site: {"enumerate": "parallel"})
    with pyro.validation_enabled(False):
        program = poutine.enum(every, first_available_dim=-2)
        trace = poutine.util.prune_subsample_sites(
            poutine.trace(program).get_trace(demands, parameters)
        )
    sites: list[Any] = [trace.nodes[name] for name in trace.stochastic_nodes]
    joint: Any = sum(site["fn"].log_prob(site["value"]) for site in sites)  # [options, ..., items]
    return joint.flatten(1, -2).logsumexp(1).T


def demands_of(inductions: Sequence[Induction]) -> Demands:
    """The items must have equally many options."""
    spreads = [np.ptp(each.keeps, axis=1) for each in inductions]
    count = min(MAX_HELD, max(1, *((each > _TELLING).sum() for each in spreads)))
    tables: dict[str, list[np.ndarray]] = {"colour": [], "shared": [], "values": [], "keeps": []}
    for each, spread in zip(inductions, spreads, strict=True):
        rules = np.argsort(-spread, kind="stable")[: min(count, (spread > _TELLING).sum())]
        columns = np.array(each.readings) == "colour", each.shared, each.values, each.keeps
        for table, column in zip(tables.values(), columns, strict=True):
            table.append(
                np.concatenate([column[rules], np.ones((count - len(rules), *column.shape[1:]))])
            )
    return Demands(
        torch.tensor([(each.rules @ LENGTHS).sum() for each in inductions], dtype=torch.float64),
        torch.tensor([max(1, each.parts) for each in inductions], dtype=torch.float64),
        **{name: torch.from_numpy(np.stack(table, 1)) for name, table in tables.items()},
    )
