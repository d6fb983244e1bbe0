"""The stem on a CPU, without ever making the 40 x 40 maps.

Panels are flat areas and repeated outlines, so few of a batch's 7 x 7 patches are distinct. Each
distinct patch is convolved once, with the normalisation folded into the weights, and the max pool
looks its inputs up. The batch statistics follow from the mean and covariance of the patches.
"""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cogmodels.kernels import kernel
from copinet.networks.fused_stem_norm import Moments, fold_norm

SIZE = 7  # px; a row of a patch fits in one 64-bit word
_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, for Fibonacci hashing
_OFF = -1  # no patch: an empty slot of the hash table, or a maximum that the ReLU cut off


def cpu_stem(
    panels: Tensor,  # uint8 [panels, 80, 80]
    conv: nn.Conv2d,
    norm: nn.BatchNorm2d,
) -> Tensor:  # [panels, 20, 20, channels]
    weight = conv.weight.flatten(1)
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else weight.dtype
    words, counts, places = distinct_patches(panels.contiguous().numpy())
    pixels = words.view(np.uint8).reshape(-1, SIZE, 8)[..., :SIZE]
    patches = torch.from_numpy(pixels).to(weight.dtype).flatten(1)
    with torch.autocast("cpu", enabled=False):
        moments = _moments(patches, torch.from_numpy(counts)) if norm.training else None
        weights, biases = fold_norm(weight, norm, moments)
        responses = (patches @ weights).add_(biases)
    return _Pool.apply(responses, places).to(dtype)


def _moments(
    patches: Tensor,  # [distinct, 49]
    counts: Tensor,  # [distinct]
) -> Moments:
    total = int(counts.sum())
    shares = counts.to(patches.dtype) / total
    centre = shares @ patches
    spread = (patches - centre).mul_(shares.sqrt()[:, None])
    return Moments(total, centre, spread.T @ spread)


class _Pool(torch.autograd.Function):
    """ReLU and max pool of the maps `responses[places]`."""

    @staticmethod
    def forward(ctx: Any, responses: Tensor, places: np.ndarray) -> Tensor:
        count, height, width = places.shape
        pooled = responses.new_empty(count, (height + 1) // 2, (width + 1) // 2, responses.shape[1])
        ctx.winners, ctx.shape = torch.empty_like(pooled, dtype=torch.int32), responses.shape
        _pool(responses.detach().numpy(), places, pooled.numpy(), ctx.winners.numpy())
        return pooled

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None]:
        distinct, channels = ctx.shape
        gradient = upstream.new_zeros(distinct + 1, channels)  # row 0 takes what was cut off
        values, winners = (each.reshape(-1, channels).numpy() for each in (upstream, ctx.winners))
        _scatter(values, winners, gradient.numpy())
        return gradient[1:], None


@kernel
def distinct_patches(panels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Patches as words [distinct, 7], their counts, and which is where [panels, 40, 40]."""
    count, side, _ = panels.shape
    half = (side + 1) // 2
    places = np.empty((count, half, half), np.int32)
    words, counts = np.empty((places.size, SIZE), np.uint64), np.empty(places.size, np.int64)
    bits = int(np.log2(places.size)) + 2
    table = np.full(1 << bits, _OFF, np.int32)
    rows = np.zeros((half, side + SIZE), np.uint64)  # [column, padded row]
    distinct = 0
    for panel in range(count):
        for y in range(side):
            word = np.uint64(0)
            for x in range(side + 3):
                pixel = np.uint64(panels[panel, y, x]) if x < side else np.uint64(0)
                word = word >> np.uint64(8) | pixel << np.uint64(48)
                if x >= 3 and x & 1:
                    rows[(x - 3) >> 1, y + 3] = word
        for x in range(half):
            changed = SIZE - 1  # the last row so far that differs from the one two above it
            for y in range(half):
                for row in range(2 * y + SIZE - 2, 2 * y + SIZE):
                    changed = row if rows[x, row] != rows[x, row - 2] else changed
                if changed < 2 * y:  # most patches are the same as the one above
                    places[panel, y, x] = places[panel, y - 1, x]
                    counts[places[panel, y, x]] += 1
                    continue
                code = np.uint64(0)
                for row in range(SIZE):
                    code = (code ^ code >> np.uint64(32) ^ rows[x, 2 * y + row]) * _MIX
                slot = np.int64(code >> np.uint64(64 - bits))
                while table[slot] != _OFF:
                    difference = np.uint64(0)
                    for row in range(SIZE):
                        difference |= words[table[slot], row] ^ rows[x, 2 * y + row]
                    if not difference:
                        break
                    slot = (slot + 1) & (len(table) - 1)
                if table[slot] == _OFF:
                    for row in range(SIZE):
                        words[distinct, row] = rows[x, 2 * y + row]
                    table[slot], counts[distinct] = distinct, 0
                    distinct += 1
                counts[table[slot]] += 1
                places[panel, y, x] = table[slot]
    return words[:distinct], counts[:distinct], places


@kernel
def _pool(
    responses: np.ndarray, places: np.ndarray, pooled: np.ndarray, winners: np.ndarray
) -> None:
    count, height, width, channels = pooled.shape
    zero = responses.dtype.type(0)
    for panel in range(count):
        for y in range(height):
            for x in range(width):
                window = window_at(places, panel, y, x)
                for channel in range(channels):
                    best, winner = zero, np.int32(_OFF)
                    for place in range(9):
                        value = responses[window[place], channel]
                        winner = np.int32(window[place]) if value > best else winner
                        best = value if value > best else best
                    pooled[panel, y, x, channel], winners[panel, y, x, channel] = best, winner


@partial(kernel, inline="always")
def window_at(places: np.ndarray, panel: int, y: int, x: int) -> tuple[Any, ...]:
    """The nine patches of a pooled cell. At an edge one repeats, which leaves the maximum as is."""
    last = places.shape[1] - 1
    left, middle, right = max(2 * x - 1, 0), 2 * x, min(2 * x + 1, last)
    return (
        *_three(places, panel, max(2 * y - 1, 0), left, middle, right),
        *_three(places, panel, 2 * y, left, middle, right),
        *_three(places, panel, min(2 * y + 1, last), left, middle, right),
    )


@partial(kernel, inline="always")
def _three(places: np.ndarray, panel: int, y: int, a: int, b: int, c: int) -> tuple[Any, Any, Any]:
    """Unsigned, because checks for negative indices would keep the pool from being vectorised."""
    return (
        np.uint32(places[panel, y, a]),
        np.uint32(places[panel, y, b]),
        np.uint32(places[panel, y, c]),
    )


@kernel
def _scatter(upstream: np.ndarray, winners: np.ndarray, gradient: np.ndarray) -> None:
    for cell in range(len(upstream)):
        for channel in range(upstream.shape[1]):
            gradient[np.uint32(winners[cell, channel] + 1), channel] += upstream[cell, channel]
