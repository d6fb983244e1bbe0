"""The Pyro program of a matrix, and exact inference in it."""

from dataclasses import dataclass

import pyro
import pyro.distributions as dist
import torch
from pyro import poutine
from pyro.ops.indexing import Vindex
from torch import Tensor

from copinet.induction.language import CELLS, LENGTHS, NO_RULE, SYMBOL
from copinet.induction.readings import SLIP
from copinet.induction.values import Values, applicable, expected

_SIMPLICITY = torch.tensor(-SYMBOL * LENGTHS, dtype=torch.float32)


def matrix(values: Values) -> Tensor:  # -> [attributes, cells], each cell's code
    """Each attribute has a rule, short ones being likelier, which fills the cells in turn."""
    cells = torch.zeros(len(values.fresh), 0, dtype=torch.long)
    prior = _SIMPLICITY.where(applicable(values), -torch.inf)
    with pyro.plate("attributes", len(cells)) as attribute:
        rule = pyro.sample("rule", dist.Categorical(logits=prior))
        for cell in range(CELLS):
            ruled = (1 - SLIP) * Vindex(expected(values, cells))[attribute, rule, :]
            chances = ruled + (1 - ruled.sum(-1, keepdim=True)) * values.fresh
            value = pyro.sample(f"cell {cell}", dist.Categorical(logits=chances.log()))
            cells = torch.cat([cells, value[:, None]], 1)
    return cells


@dataclass(frozen=True)
class Posterior:
    rules: Tensor  # [attributes, rules]: given the context
    evidence: Tensor  # [attributes]: the context's log-probability
    keeps: Tensor  # [attributes]: the probability that the last cell is what the rule asks for


def infer(values: Values, codes: Tensor) -> Posterior:  # [attributes, cells]
    """Condition `matrix` on the cells, and enumerate every attribute's rules at once."""
    seen = {f"cell {cell}": codes[:, cell] for cell in range(CELLS)}
    every = poutine.infer_config(matrix, lambda site: {"enumerate": "parallel"})
    with pyro.validation_enabled(False):
        program = poutine.enum(poutine.condition(every, seen), first_available_dim=-2)
        trace = poutine.trace(program).get_trace(values)
        trace.compute_log_prob()
    *context, last = (trace.nodes[name]["log_prob"] for name in ["rule", *seen])
    joint = torch.stack(context).sum(0)  # [rules, attributes]
    rules, keeps = joint.softmax(0), last.exp()
    keeps[NO_RULE] = 1  # it excludes nothing
    return Posterior(rules.T, joint.logsumexp(0), (rules * keeps).sum(0))
