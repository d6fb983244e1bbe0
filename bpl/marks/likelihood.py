"""The learned likelihood: how much likelier an image is given a refitted token than at large.

Neighbouring pixels, and neighbouring marks, are far from independent, so no product over them is
a good likelihood. A small network estimates the ratio instead. It sees the token's marks beside the
image's, and adds up a cost for each.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from bpl.marks.evidence import (
    AXES,
    COLUMNS,
    OTHER,
    OVERALL,
    OWN,
    TRAITS,
    UNMOVED,
    VECTORS,
    Evidence,
)
from cogmodels.errors import UserError
from cogmodels.storage import Arrays, fingerprint, load_arrays, save_arrays

SHIPPED = Path(__file__).parents[1] / "data" / "likelihood.safetensors"
# Weights hold only for the evidence that they were learned on: a change to that is a new version.
FORMAT: dict[str, Any] = {"kind": "bpl-likelihood", "version": 1}
HIDDEN, FAULTS = 160, 32  # units at a mark, and the kinds of fault that it can find there
USUAL_WEIGHT = 100.0  # of a character's marks together
# Before learning, a refit costs this much for each of its overall measures.
PLAIN_COSTS = (1.6, 3.0, 1.2, 0.3, 0.2, 0.0, 0.0, 0.0)


def turned(matrix: np.ndarray) -> Tensor:  # orthogonal [2, 2] -> [COLUMNS, COLUMNS]
    """What turning or mirroring both images does to the columns of their evidence."""
    (cos, _), (sin, _) = matrix
    a, b, handedness = cos**2 - sin**2, 2 * cos * sin, np.linalg.det(matrix)
    table = np.eye(COLUMNS, dtype=np.float32)
    for firsts, block in (VECTORS, matrix), (AXES, [[a, -handedness * b], [b, handedness * a]]):
        for first in firsts:
            table[first : first + 2, first : first + 2] = block
    return torch.from_numpy(table)


class Likelihood(nn.Module):
    """Untrained, it is the plain cost of the alignment."""

    def __init__(self) -> None:
        super().__init__()
        self.look = nn.Linear(COLUMNS, HIDDEN)
        self.judge = nn.Linear(HIDDEN, FAULTS)
        self.weigh = nn.Linear(2 * FAULTS + OVERALL, FAULTS)
        self.weigh_reverse = nn.Linear(2 * FAULTS + OVERALL, FAULTS, bias=False)
        self.total = nn.Linear(FAULTS, 1, bias=False)
        self.plain = nn.Parameter(torch.tensor(PLAIN_COSTS))
        self.origin: dict[str, Any] = {}  # what it was learned from, and how
        self.seen = np.empty(0, np.uint64)  # `omniglot.image_hashes` of those images
        with torch.no_grad():  # it starts from the differences between the two sets
            self.look.weight[:, OTHER:UNMOVED] = -self.look.weight[:, OWN:OTHER]
            self.look.weight[:, UNMOVED:] *= 0.3
            self.total.weight.zero_()

    def forward(self, evidence: Evidence, view: Tensor | None = None) -> Tensor:  # [pairs]
        """The log Bayes factor, up to a constant, that each pair shows one character.

        In learning, the evidence is seen through a `view` [COLUMNS, COLUMNS].
        """
        first = self.look.weight if view is None else self.look.weight @ view
        with torch.autocast("cpu", enabled=evidence.local.dtype == torch.bfloat16):
            hidden = nn.functional.linear(evidence.local, first, self.look.bias).relu_()
            spread_out, glaring = self.judge(hidden).relu().float().chunk(2, 1)

        def summed(values: Tensor) -> Tensor:  # [marks, n] -> [sets of marks, n]
            weighted = values * evidence.weights[:, None]
            return torch.segment_reduce(weighted, "sum", lengths=evidence.counts)

        sizes = summed(evidence.weights.new_ones(1, 1))
        # Between a sum and a mean: a longer line says more, but not in proportion.
        share = 3 / (sizes * USUAL_WEIGHT).sqrt()
        faults = [share * summed(spread_out), (share * summed(glaring**2) + 0.05).sqrt()]
        measures = torch.cat(faults, 1).view(len(evidence.overall), -1)
        measures = torch.cat([measures, evidence.overall], 1).unflatten(0, (-1, 2))
        both_ways = self.weigh(measures) + self.weigh_reverse(measures.flip(1))
        learned = 3 * self.total(nn.functional.silu(both_ways)).flatten()
        # Few alphabets are made of dots, so there the network would have little to go on.
        lines = 1 - summed(evidence.local[:, TRAITS + 1, None]) / sizes
        costs = learned * lines.view(-1, 2).prod(1) + evidence.overall @ self.plain
        return -costs.view(-1, 2).sum(1)

    def arrays(self) -> Arrays:
        return {name: value.numpy() for name, value in self.state_dict().items()}

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.arrays())

    def save(self, path: Path | str) -> None:
        save_arrays(path, self.arrays() | {"seen": self.seen}, metadata=self.origin, **FORMAT)


def load_likelihood(name: Path | str = "marks") -> Likelihood:
    """The shipped likelihood, "plain" for an untrained one, or one that was saved."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        likelihood = Likelihood().float()
    if name == "plain":
        return likelihood
    path = SHIPPED if name == "marks" else Path(name)
    arrays, likelihood.origin = load_arrays(
        path / SHIPPED.name if path.is_dir() else path, **FORMAT
    )
    try:
        likelihood.seen = arrays.pop("seen")
        likelihood.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    except (KeyError, RuntimeError) as error:
        raise UserError(f"{path}: parts of the likelihood are missing; learn it again") from error
    return likelihood
