"""Which primitives could have made a sub-stroke, and which type goes best with a token.

Comparing every sub-stroke with every primitive is one matrix product, because a Gaussian's and a
Gamma's log-densities are linear in a few statistics of the data.
"""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from bpl import splines
from bpl.distributions import LOG_ROOT_TWO_PI
from bpl.jit import compiled
from bpl.library import Library
from bpl.program import Layout

BEAM = 6  # primitives considered for each sub-stroke when choosing a chain


def _gaussian_weights(means: Tensor, variances: Tensor) -> Tensor:  # 2 x [P, d] -> [P, 2d + 1]
    constant = -(0.5 * means**2 / variances + 0.5 * variances.log() + LOG_ROOT_TWO_PI).sum(1)
    return torch.cat([-0.5 / variances, means / variances, constant[:, None]], 1)


def _gaussian_statistics(values: Tensor) -> Tensor:  # [n, d] -> [n, 2d + 1]
    return torch.cat([values**2, values, torch.ones_like(values[:, :1])], 1)


@lru_cache(maxsize=4)
def _type_weights(library: Library) -> Tensor:
    k, rate = library.scale_concentrations, library.scale_rates
    gamma = torch.stack([k - 1, -rate, k * rate.log() - k.lgamma()], 1)
    gaussian = _gaussian_weights(library.shape_means.flatten(1), library.shape_sds.flatten(1) ** 2)
    return torch.cat([gaussian, gamma], 1).T.contiguous()


def type_log_likelihoods(library: Library, shapes: Tensor, scales: Tensor) -> Tensor:
    """log P(a type's shape [n, 5, 2] and scale [n] | primitive), exactly: [n, primitives]."""
    gamma = torch.stack([scales.log(), scales, torch.ones_like(scales)], 1)
    return torch.cat([_gaussian_statistics(shapes.flatten(1)), gamma], 1) @ _type_weights(library)


def _scale_moments(library: Library) -> tuple[Tensor, Tensor]:
    mean = library.scale_concentrations / library.scale_rates
    return mean, mean / library.scale_rates


@lru_cache(maxsize=4)
def _token_weights(library: Library) -> Tensor:
    mean, variance = _scale_moments(library)
    means = torch.cat([library.shape_means.flatten(1), mean[:, None]], 1)
    of_shape = library.shape_sds.flatten(1) ** 2 + library.shape_noise**2
    variances = torch.cat([of_shape, (variance + library.scale_noise**2)[:, None]], 1)
    return _gaussian_weights(means, variances).T.float().contiguous()


def token_log_likelihoods(library: Library, shapes: Tensor, scales: Tensor) -> Tensor:
    """The same for a token, whatever its type, with the scale taken as Gaussian."""
    values = torch.cat([shapes.flatten(1), scales[:, None]], 1).float()
    return _gaussian_statistics(values) @ _token_weights(library)


def sub_stroke_evidence(library: Library, controls: np.ndarray) -> np.ndarray:  # [n, 5, 2] -> [n]
    """About how likely each spline is, under the primitive that suits it best."""
    shapes, scales = map(torch.from_numpy, splines.normalise(controls))
    scores = token_log_likelihoods(library, shapes, scales) + library.primitive_probs.log().float()
    return scores.amax(1).numpy()


@compiled
def _viterbi(
    likelihoods: np.ndarray, rank: np.ndarray, first: np.ndarray, following: np.ndarray
) -> np.ndarray:
    count, beam = len(rank), min(BEAM, len(first))
    options = np.zeros((count, beam), np.int64)
    scores, came_from = np.full((count, beam), -np.inf), np.zeros((count, beam), np.int64)
    for s in range(count):
        score, option = scores[s], options[s]
        for primitive in range(len(first)):  # keep the best few, sorted
            value, at = likelihoods[s, primitive], beam - 1
            if rank[s] == 0:
                value += first[primitive]
            if value > score[at]:
                while at > 0 and value > score[at - 1]:
                    score[at], option[at] = score[at - 1], option[at - 1]
                    at -= 1
                score[at], option[at] = value, primitive
        for j in range(beam if rank[s] else 0):
            best = -np.inf
            for i in range(beam):
                value = scores[s - 1, i] + following[options[s - 1, i], option[j]]
                if value > best:
                    best, came_from[s, j] = value, i
            score[j] += best

    chosen, at = np.empty(count, np.int64), 0
    for s in range(count - 1, -1, -1):
        if s == count - 1 or rank[s + 1] == 0:
            at = scores[s].argmax()
        chosen[s], at = options[s, at], came_from[s, at]
    return chosen


def best_primitives(library: Library, layout: Layout, shapes: Tensor, scales: Tensor) -> Tensor:
    """The likeliest chain of primitives [sub-strokes] for each stroke of these tokens."""
    likelihoods = token_log_likelihoods(library, shapes, scales)
    tables = (layout.sub_stroke_rank, library.first_log_probs, library.next_log_probs)
    return torch.from_numpy(_viterbi(likelihoods.numpy(), *(table.numpy() for table in tables)))


def _combine(mean: Tensor, variance: Tensor, seen: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    trust = variance / (variance + noise**2)
    return mean + trust * (seen - mean), trust.sqrt() * noise


def shapes_given_token(library: Library, primitives: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
    """Mean and standard deviation [n, 5, 2] of a type's shapes, given its token's."""
    prior = library.shape_means[primitives], library.shape_sds[primitives] ** 2
    return _combine(*prior, seen, library.shape_noise)


def scales_given_token(library: Library, primitives: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
    """About the mean and standard deviation [n] of a type's scales, given its token's."""
    mean, variance = _scale_moments(library)
    return _combine(mean[primitives], variance[primitives], seen, library.scale_noise)
