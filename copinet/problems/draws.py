"""Random integers that are a hash of a key and a counter, with one key for each problem.

So a problem does not depend on the batch that it is drawn in, and no state has to be saved.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

# SplitMix64's constants (Steele, Lea and Flood 2014), as signed integers.
_INCREMENT = 0x9E3779B97F4A7C15 - 2**64
_ROUNDS = (30, 0xBF58476D1CE4E5B9 - 2**64), (27, 0x94D049BB133111EB - 2**64), (31, 1)
LIMIT = 2**31


def mix(keys: Tensor) -> Tensor:
    """Scramble 64-bit integers, one to one."""
    for shift, factor in _ROUNDS:
        keys = (keys ^ (keys >> shift & 2 ** (64 - shift) - 1)) * factor
    return keys


class Draws:
    """Every result has the problems as its first dimension."""

    def __init__(self, keys: Tensor) -> None:  # [problems]
        self._keys, self._used = keys, 0
        self.device = keys.device

    def keys(self, *shape: int) -> Tensor:
        start, self._used = self._used, self._used + math.prod(shape)
        counters = torch.arange(start + 1, self._used + 1, device=self.device) * _INCREMENT
        return mix(self._keys[:, None] + counters).view(len(self._keys), *shape)

    def below(self, stop: int | Tensor, *shape: int) -> Tensor:
        return self.noise(*shape) % stop

    def noise(self, *shape: int) -> Tensor:
        """Integers from 0 up to LIMIT, to sort by."""
        return self.keys(*shape) & LIMIT - 1

    def permutations(self, *shape: int) -> Tensor:
        return self.noise(*shape).argsort(dim=-1, stable=True)

    def distinct(self, stop: Tensor, count: int) -> Tensor:  # [problems, ...] -> [..., count]
        """Different integers below `stop`, in a random order. 0 once they run out."""
        left = stop[..., None] - torch.arange(count, device=self.device)
        drawn = self.below(left.clamp(min=1), *left.shape[1:])
        for turn in reversed(range(count - 1)):  # each was an index among those still left
            drawn[..., turn + 1 :] += drawn[..., turn + 1 :] >= drawn[..., turn, None]
        return drawn * (left > 0)

    def choose(self, weights: Tensor) -> Tensor:  # [problems or 1, ..., choices] -> [problems, ...]
        """Indices in proportion to integer weights; 0 where all weights are 0."""
        totals = weights.cumsum(-1)
        drawn = self.below(totals[..., -1].clamp(min=1), *weights.shape[1:-1])
        return (totals <= drawn[..., None]).sum(-1) % weights.shape[-1]


def first_accepted(
    keys: Tensor,  # [problems]
    draw: Callable[[Draws], tuple[list[Tensor], Tensor]],
) -> list[Tensor]:
    """Rejection sampling: for each key, the first of its attempts that `draw` marks as good."""
    pending = torch.arange(len(keys), device=keys.device)
    rows, found, attempts = [], [], 0
    while len(pending):
        # With few keys left a call's overhead dominates, so several attempts are made at once.
        tries = min(max(128 // len(pending), 1), 8)
        numbers = torch.arange(attempts, attempts + tries, device=keys.device)
        tensors, good = draw(Draws(mix(keys[pending, None] + numbers).flatten()))
        done, first = good.view(-1, tries).max(1)
        winners = (torch.arange(len(pending), device=keys.device) * tries + first)[done]
        found.append([tensor[winners] for tensor in tensors])
        rows.append(pending[done])
        pending, attempts = pending[~done], attempts + tries
    order = torch.cat(rows).argsort()
    return [torch.cat(parts)[order] for parts in zip(*found, strict=True)]
