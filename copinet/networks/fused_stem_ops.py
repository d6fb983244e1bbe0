"""The fused stem's kernels as torch operators, which autograd and `torch.compile` can use.

`fused_stem_kernels` describes the strips. It is imported on first use, because it needs Triton.
Each program writes its own partial sum: atomic additions would not give the same bits twice.
"""

from math import ceil
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

_SIZE = 7  # px, the side of a patch
_ROW = _SIZE + 1  # taps in a row of a patch, and rows in a patch
_MARGIN = 5  # px: the convolution's padding, and one more place of the map for the pool's
_GROUP = 64  # channels in a program
_PRODUCT_TILES, _GRADIENT_TILES = 32, 8  # in a program


def strips_of(
    panels: Tensor,  # uint8 [panels, 80, 80]
    dtype: torch.dtype,  # even bfloat16 holds a byte exactly
) -> Tensor:  # [panels, 42, 90, 8]
    _, height, width = panels.shape
    padded = pad(panels, (_MARGIN, _MARGIN + width % 2, _MARGIN, _MARGIN + height % 2))
    rows = padded.unfold(2, _SIZE, 2).transpose(1, 2)
    return pad(rows, (0, 1), value=1).to(dtype)


@torch.library.custom_op("copinet::stem_products", mutates_args=())
def products(
    strips: Tensor,  # [panels, 42, 90, 8]
) -> Tensor:  # int64 [50, 50]
    """The sum over patches of the outer product of 49 pixels and a one."""
    height, width = map_size(strips)
    count = len(strips) * height * width
    programs = ceil(count / (_cells(strips) * _PRODUCT_TILES))
    sums = strips.new_empty(programs, _ROW**2, _ROW**2, dtype=torch.int32)
    _launch("products", (programs,), strips, sums, count, TILES=_PRODUCT_TILES)
    return _used_taps(_used_taps(sums.sum(0)).T)


@products.register_fake
def _empty_products(strips: Tensor) -> Tensor:
    return strips.new_empty(_SIZE**2 + 1, _SIZE**2 + 1, dtype=torch.int64)


@torch.library.custom_op("copinet::stem_pool", mutates_args=())
def pool(
    strips: Tensor,  # [panels, 42, 90, 8]
    weights: Tensor,  # float32 [49, channels]
    biases: Tensor,  # float32 [channels]
) -> tuple[Tensor, Tensor]:  # maxima and int8 places in their windows, [panels, 20, 20, channels]
    """Convolution, ReLU and max pool."""
    pooled, winners = _empty_pool(strips, weights, biases)
    count, channels = pooled.shape[:3].numel(), len(biases)
    taps = pad(weights.unflatten(0, (_SIZE, _SIZE)), (0, 0, 0, 1, 0, 1)).to(strips.dtype)
    grid = ceil(count / _cells(strips)), ceil(channels / _GROUP)
    arguments = taps.contiguous(), biases.contiguous(), pooled, winners, count
    _launch("pool", grid, strips, *arguments, CHANNELS=channels, GROUP=_GROUP)
    return pooled, winners


@pool.register_fake
def _empty_pool(strips: Tensor, weights: Tensor, biases: Tensor) -> tuple[Tensor, Tensor]:
    height, width = map_size(strips)
    pooled = strips.new_empty(strips.shape[0], (height + 1) // 2, (width + 1) // 2, biases.shape[0])
    return pooled, torch.empty_like(pooled, dtype=torch.int8)


@torch.library.custom_op("copinet::stem_pool_gradient", mutates_args=())
def pool_gradient(
    strips: Tensor,  # [panels, 42, 90, 8]
    winners: Tensor,  # int8 [panels, 20, 20, channels]
    upstream: Tensor,  # [panels, 20, 20, channels]
) -> Tensor:  # float32 [50, channels]: the weights' gradient, then the biases'
    count, channels = winners.shape[:3].numel(), winners.shape[3]
    grid = ceil(count / (_cells(strips) * _GRADIENT_TILES)), ceil(channels / _GROUP)
    sums = strips.new_empty(grid[0], _ROW**2, channels, dtype=torch.float32)
    arguments = winners.contiguous(), upstream.contiguous(), sums, count
    sizes = {"CHANNELS": channels, "GROUP": _GROUP, "TILES": _GRADIENT_TILES}
    _launch("pool_gradient", grid, strips, *arguments, **sizes)
    return _used_taps(sums.sum(0))


@pool_gradient.register_fake
def _empty_gradient(strips: Tensor, winners: Tensor, upstream: Tensor) -> Tensor:
    return strips.new_empty(_SIZE**2 + 1, winners.shape[3], dtype=torch.float32)


def _remember(ctx: Any, inputs: tuple[Tensor, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.save_for_backward(inputs[0], output[1])
    ctx.set_materialize_grads(False)  # or the winners would get a gradient full of zeros


def _backward(ctx: Any, upstream: Tensor, _: None) -> tuple[None, Tensor, Tensor]:
    gradient = pool_gradient(*ctx.saved_tensors, upstream)
    return None, gradient[:-1], gradient[-1]


pool.register_autograd(_backward, setup_context=_remember)


def map_size(strips: Tensor) -> tuple[int, int]:
    """The height and width of the convolution's maps."""
    return strips.shape[2] // 2 - _MARGIN, strips.shape[1] - 2


def tiling(strips: Tensor) -> dict[str, int]:
    """The constants that every kernel is built with."""
    height, width = map_size(strips)
    return {"HEIGHT": height, "WIDTH": width, "CELLS": _cells(strips)}


def _cells(strips: Tensor) -> int:
    """In a tile: 64 fill a Hopper matrix instruction, but in float32 would spill registers."""
    return 32 if strips.dtype == torch.float32 else 64


def _used_taps(taps: Tensor) -> Tensor:  # [64, columns] -> [49 pixels and a one, columns]
    rows = taps.unflatten(0, (_ROW, _ROW))
    return torch.cat([rows[:_SIZE, :_SIZE].flatten(0, 1), rows[0, _SIZE:]])


def _launch(name: str, grid: tuple[int, ...], strips: Tensor, *rest: Any, **sizes: int) -> None:
    from copinet.networks import fused_stem_kernels

    kernel = getattr(fused_stem_kernels, name)[grid]
    with torch.cuda.device_of(strips):  # Triton launches on the current device
        kernel(strips.contiguous(), *rest, **tiling(strips), **sizes)
