"""The stem on an NVIDIA GPU, without ever making the 40 x 40 maps.

One kernel sums the products of the patches' pixels, which give the batch statistics. With those
folded into the weights, a second convolves, rectifies and pools, and notes where each maximum was.
A third sums the patches at those places, and autograd does the rest on 49 x 64 numbers.
"""

import os
from importlib.util import find_spec
from shutil import which

import torch
from torch import Tensor, nn

from copinet.networks.fused_stem_norm import Moments, fold_norm
from copinet.networks.fused_stem_ops import map_size, pool, products, strips_of

# Triton builds its launchers with a C compiler. A constant, as torch.compile cannot trace a search.
TRITON_BUILDS = bool(find_spec("triton") and (os.getenv("CC") or which("gcc") or which("clang")))


def can_fuse(weight: Tensor) -> bool:
    """Whether the kernels run where this weight is. Their matrix instructions came with Ampere."""
    return (
        TRITON_BUILDS
        and weight.is_cuda
        and weight.dtype != torch.float64
        and torch.version.hip is None
        and torch.cuda.get_device_properties(weight.device).major >= 8
    )


def fused_stem(
    panels: Tensor,  # uint8 [panels, 80, 80]
    conv: nn.Conv2d,
    norm: nn.BatchNorm2d,
) -> Tensor:  # [panels, 20, 20, channels]
    kind = panels.device.type
    dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else conv.weight.dtype
    strips = strips_of(panels, dtype)
    moments = _moments(strips) if norm.training else None
    # On pale panels a variance is a small difference of large sums. Autocast leaves float64 alone.
    weights, biases = fold_norm(conv.weight.flatten(1).double(), norm, moments)
    return pool(strips, weights.float(), biases.float())[0]


def _moments(strips: Tensor) -> Moments:  # [panels, 42, 90, 8]
    height, width = map_size(strips)
    total = strips.shape[0] * height * width
    means = products(strips).double() / total
    centre = means[-1, :-1]
    return Moments(total, centre, means[:-1, :-1] - centre.outer(centre))
