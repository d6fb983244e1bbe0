"""Distributions that the model needs and Pyro lacks.

Each scores minus infinity outside its support, so that inference can simply reject such values.
"""

import math
from typing import Any, ClassVar

import torch
from pyro.distributions import TorchDistribution
from torch import Tensor
from torch.special import ndtr, ndtri

from bpl.program import Layout

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


class _Distribution(TorchDistribution):
    arg_constraints: ClassVar[dict[str, Any]] = {}

    def __init__(self, batch_shape: Any, event_shape: Any = ()) -> None:
        super().__init__(torch.Size(batch_shape), torch.Size(event_shape), validate_args=False)

    def _uniform(self, sample_shape: Any) -> Tensor:
        return torch.rand((*sample_shape, *self.batch_shape), dtype=torch.float64)


def choose(log_probs: Tensor, uniform: Tensor) -> Tensor:  # [..., options], [...] -> [...]
    """Turn uniform numbers into categorical draws; `log_probs` need not be normalised."""
    cumulative = log_probs.softmax(-1).cumsum(-1)
    return (cumulative < (1 - uniform)[..., None].to(cumulative) * cumulative[..., -1:]).sum(-1)


class Table(_Distribution):
    """A categorical choice, each batch member using its own row of a table of log-probabilities."""

    def __init__(self, log_probs: Tensor, rows: Tensor) -> None:
        self.log_probs, self.rows = log_probs, rows
        super().__init__(rows.shape)

    def sample(self, sample_shape: Any = ()) -> Tensor:
        return choose(self.log_probs[self.rows], self._uniform(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        return self.log_probs[self.rows, value]


class UniformIndex(_Distribution):
    """Each of 0 to `count` - 1 is equally likely."""

    def __init__(self, count: Tensor) -> None:
        self.count = count
        super().__init__(count.shape)

    def sample(self, sample_shape: Any = ()) -> Tensor:
        return (self._uniform(sample_shape) * self.count).long()

    def log_prob(self, value: Tensor) -> Tensor:
        return torch.where(
            (value >= 0) & (value < self.count), -self.count.double().log(), -math.inf
        )


class Interval(_Distribution):
    """`count` numbers, uniform from `low` to `high`, both included."""

    def __init__(self, low: float, high: float, count: int) -> None:
        self.low, self.high = low, high
        super().__init__([count])

    def sample(self, sample_shape: Any = ()) -> Tensor:
        return self.low + self._uniform(sample_shape) * (self.high - self.low)

    def log_prob(self, value: Tensor) -> Tensor:
        inside = (value >= self.low) & (value <= self.high)
        return inside.double().log() - math.log(self.high - self.low)


class TruncatedNormal(_Distribution):
    """A Gaussian kept between `low` and `high`."""

    def __init__(self, mean: Tensor, sd: Tensor, low: float, high: float | None = None) -> None:
        self.loc, self.sd, self.low, self.high = mean, sd, low, math.inf if high is None else high
        self.below = ndtr((low - mean) / sd)
        self.mass = (1 if high is None else ndtr((high - mean) / sd)) - self.below
        super().__init__(mean.shape)

    def sample(self, sample_shape: Any = ()) -> Tensor:
        standard = ndtri(self.below + self._uniform(sample_shape) * self.mass)
        return (self.loc + self.sd * standard).clamp(self.low, self.high)

    def log_prob(self, value: Tensor) -> Tensor:
        standard = (value - self.loc) / self.sd
        density = -0.5 * standard**2 - (self.sd * self.mass).log() - LOG_ROOT_TWO_PI
        return density.masked_fill((value < self.low) | (value > self.high), -math.inf)


class GaussianMixture(_Distribution):
    """Points in the plane: `weights` [batch, parts], `means` and `sds` [batch, parts, 2]."""

    def __init__(self, weights: Tensor, means: Tensor, sds: Tensor) -> None:
        self.weights, self.means, self.sds = weights, means, sds
        super().__init__(weights.shape[:1], [2])

    def sample(self, sample_shape: Any = ()) -> Tensor:
        at = torch.arange(len(self.means)), choose(self.weights.log(), self._uniform(sample_shape))
        return torch.normal(self.means[at], self.sds[at])

    def log_prob(self, value: Tensor) -> Tensor:
        x, y = ((value[..., None, :] - self.means) / self.sds).unbind(-1)
        heights = (self.weights / (self.sds[..., 0] * self.sds[..., 1])).log() - 2 * LOG_ROOT_TWO_PI
        return (heights - 0.5 * (x * x + y * y)).logsumexp(-1)


class PrimitiveChains(_Distribution):
    """A Markov chain of primitives for each stroke.

    The batch runs over sub-strokes, and each one's log-probability is conditional on the one
    before it: a stroke's sum is the probability of its chain.
    """

    def __init__(self, first_log_probs: Tensor, next_log_probs: Tensor, layout: Layout) -> None:
        self.first, self.next, self.rank = first_log_probs, next_log_probs, layout.sub_stroke_rank
        super().__init__(self.rank.shape)

    def sample(self, sample_shape: Any = ()) -> Tensor:
        uniform = self._uniform(sample_shape)
        chains = torch.zeros(uniform.shape, dtype=torch.long)
        for rank in range(int(self.rank.max()) + 1):
            (at,) = torch.where(self.rank == rank)
            log_probs = self.next[chains[..., at - 1]] if rank else self.first
            chains[..., at] = choose(log_probs, uniform[..., at])
        return chains

    def log_prob(self, value: Tensor) -> Tensor:
        return torch.where(self.rank == 0, self.first[value], self.next[value.roll(1, -1), value])
