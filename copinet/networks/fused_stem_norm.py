"""The stem's batch normalisation, folded into its convolution.

A convolution is linear, so the mean and variance of its maps follow from the mean and covariance
of the patches that it sees.
"""

from typing import NamedTuple

from torch import Tensor, nn


class Moments(NamedTuple):
    """Of all the patches in a batch."""

    total: int
    centre: Tensor  # [49]
    covariance: Tensor  # [49, 49], divided by `total`


def fold_norm(
    weight: Tensor,  # [channels, 49]
    norm: nn.BatchNorm2d,
    moments: Moments | None,  # None takes the running statistics; otherwise they are updated
) -> tuple[Tensor, Tensor]:  # weights [49, channels] and biases [channels]
    running_mean, running_var, seen = norm.buffers()
    mean, variance = running_mean, running_var
    if moments is not None:
        total, centre, covariance = moments
        mean, variance = weight @ centre, (weight @ covariance * weight).sum(1)
        unbiased = variance.detach() * total / (total - 1)
        assert norm.momentum is not None
        running_mean.lerp_(mean.detach().to(running_mean.dtype), norm.momentum)
        running_var.lerp_(unbiased.to(running_var.dtype), norm.momentum)
        seen.add_(1)
    scale = norm.weight * (variance + norm.eps).rsqrt()
    return (weight.T * scale).contiguous(), norm.bias - mean * scale
