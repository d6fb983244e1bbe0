"""Readings as tensors, and what each rule expects of the next cell."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from copinet.induction.language import CELLS, COPIES, SETS, SUMS
from copinet.induction.readings import PLACES, Reading

OTHER = CELLS  # the code of every value that no cell has

_COPIES, _SUMS, _SETS = (
    torch.tensor(np.stack([rule.weights for rule in rules]), dtype=torch.float32)
    for rules in (COPIES, SUMS, SETS)
)
_TRUTH = torch.tensor([rule.truth for rule in SETS], dtype=torch.float32)
_STEPS = torch.tensor([rule.step for rule in SETS])


@dataclass(frozen=True)
class Values:
    """What a batch of attributes can be. A value's code is the first cell that has it."""

    fresh: Tensor  # [attributes, codes]: the chances if no rule gives the value
    magnitude: Tensor  # [attributes, codes]
    places: Tensor  # [attributes, codes, PLACES]
    lattice: Tensor  # [attributes]


def encode(readings: list[Reading], last: list[int]) -> tuple[Values, Tensor]:
    """The values and each cell's code [readings * last, cells], with each of these panels last."""
    panels = np.array([[*range(CELLS - 1), panel] for panel in last])
    same = np.stack([each.same for each in readings])[:, panels[..., None], panels[:, None]]
    codes = (same | np.eye(CELLS, dtype=bool)).argmax(-1).reshape(-1, CELLS)
    for cell in range(CELLS):  # like a cell that is like an earlier one
        codes[:, cell] = codes[np.arange(len(codes)), codes[:, cell]]
    # [attributes, codes, cells]: a value's properties are the mean over the context's cells with it
    having = codes[:, None] == np.arange(OTHER + 1)[:, None]
    having[:, : CELLS - 1, -1] = False

    def table(name: str, unused: float) -> Tensor:
        cells = np.stack([getattr(each, name) for each in readings])[:, panels]
        cells = cells.reshape(len(codes), CELLS, -1).astype(np.float32)
        counts = having.sum(-1, keepdims=True, dtype=np.float32)
        means = having @ np.nan_to_num(cells, nan=-1e9) / counts.clip(1)
        return torch.tensor(np.where((counts > 0) & (means > -1e6), means, unused))

    fresh = table("fresh", 0)[..., 0] + 1e-30
    fresh[:, OTHER] = 1 - fresh.sum(1)
    lattice = torch.tensor([each.lattice for each in readings]).repeat_interleave(len(last))
    values = Values(fresh, table("magnitude", np.nan)[..., 0], table("places", -1).round(), lattice)
    return values, torch.from_numpy(codes)


def applicable(values: Values) -> Tensor:  # bool [attributes, rules]
    """Sums need magnitudes, and set operations need places."""
    summable, placed = values.magnitude[:, 0].isfinite(), values.lattice > 1
    kinds = torch.stack([torch.ones_like(placed), summable, placed], 1)
    return kinds.repeat_interleave(torch.tensor([len(COPIES), len(SUMS), len(SETS)]), 1)


def expected(values: Values, earlier: Tensor) -> Tensor:  # [attributes, cells so far]
    """[attributes, rules, codes]: the chances of the next cell's value, if it keeps to each rule.

    Where a rule leaves the cell free, they sum to less than 1.
    """
    cell = earlier.shape[1]
    copies = _COPIES[:, cell, :cell] @ one_hot(earlier, OTHER + 1).float()

    weights, magnitudes = _SUMS[:, cell, :cell], values.magnitude.gather(1, earlier)
    total = torch.where(weights != 0, weights * magnitudes[:, None], 0).sum(-1)
    miss = (total[..., None] - values.magnitude[:, None]).abs().nan_to_num(torch.inf)
    sums = _nearest(miss) * weights.any(1)[:, None]

    weights, sets = (
        _SETS[:, cell, :cell],
        values.places.new_zeros(len(earlier), len(SETS), OTHER + 1),
    )
    (rows,) = torch.where(values.lattice > 1)
    filled = values.places[rows[:, None], earlier[rows]].clamp(min=0)
    result = _TRUTH[torch.arange(len(SETS))[:, None], (weights @ filled).long()]
    place, lattice = torch.arange(PLACES), values.lattice[rows, None, None]
    moved = result.gather(2, ((place - _STEPS[:, None]) % lattice).where(place < lattice, place))
    sets[rows] = _nearest(torch.cdist(moved, values.places[rows], p=1)) * weights.any(1)[:, None]
    return torch.cat([copies, sums, sets], 1)


def _nearest(miss: Tensor) -> Tensor:  # [..., codes]
    """All the chance on the nearest value, or on OTHER if none is within 1."""
    least, code = miss.min(-1)
    return one_hot(code.where(least < 1, OTHER), OTHER + 1).float()
