"""Learn how much characters are sheared and smoothly warped, from pairs of drawings.

The displacement from one drawing to the other is regressed on the warp's features, with a Gaussian
prior on the coefficients. Expectation-maximisation finds the prior's variances.
"""

import numpy as np
import torch

from bpl.motor import BUMPS, bumps
from cogmodels.storage import Arrays

MOST_PAIRS = 2000  # more would not change the result
STEPS = 40
STRETCH, SHEAR, SHIFT, WARP = range(4)
GROUPS = np.array([STRETCH, SHEAR, SHIFT, *[WARP] * BUMPS])


def _sums(here: np.ndarray, there: np.ndarray) -> np.ndarray:  # 2 x [points, 2] -> [2, 20, 20]
    """For x and for y, the products of the features and the displacement, summed over points."""
    middle = (here + there) / 2
    heights, moved = bumps(torch.from_numpy(middle)).numpy(), (there - here) / np.sqrt(2)
    tables = np.stack(
        [
            np.column_stack([middle[:, [n, 1 - n]], np.ones(len(middle)), heights, moved[:, n]])
            for n in range(2)
        ]
    )
    return tables.transpose(0, 2, 1) @ tables


def learn_warp(pairs: list[tuple[np.ndarray, np.ndarray]]) -> Arrays:
    """From corresponding points [points, 2] of two tokens, measured from their centres."""
    pairs = pairs[:: -(-len(pairs) // MOST_PAIRS)]
    sums = np.stack([_sums(*pair) for pair in pairs])
    gram, cross, squares = sums[..., :-1, :-1], sums[..., :-1, -1], sums[..., -1, -1]
    observations = 2 * sum(len(here) for here, _ in pairs)
    variances, residual = np.tile([0.01, 0.01, 4.0, 4.0], (2, 1)), 4.0
    for _ in range(STEPS):
        precision = np.eye(len(GROUPS)) / variances[:, GROUPS, None]
        covariance = np.linalg.inv(gram / residual + precision)
        mean = np.einsum("...ij,...j->...i", covariance, cross) / residual
        second = covariance + mean[..., None] * mean[..., None, :]
        residual = (squares.sum() - 2 * (mean * cross).sum() + (second * gram).sum()) / observations
        expected = np.einsum("pnii->ni", second) / len(pairs)
        variances = np.column_stack([expected[:, :WARP], np.full(2, expected[:, WARP:].mean())])
    return {"shear_sds": np.sqrt(variances[:, SHEAR]), "warp_sd": np.sqrt(variances[0, WARP])}
