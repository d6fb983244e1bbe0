"""The fused stem's Triton kernels.

All read strips [panels, WIDTH + 2, 2 * HEIGHT + 10, 8], where HEIGHT x WIDTH is the size of the
convolution's map. A strip holds every padded row of pixels under one column of the map, as seven
pixels and a one. So a patch is 64 consecutive numbers, its taps: seven such rows and a spare one.
The strips reach one place beyond the map on every side, as the pool's windows do.

A program finds its first panel with 64-bit arithmetic, and the rest with 32-bit offsets from it.
"""

import triton
import triton.language as tl

TAPS = tl.constexpr(64)
CUT_OFF = tl.constexpr(9)  # the winner where the ReLU gives zero; a window's places are 0 to 8


@triton.jit
def _shift(down: tl.tensor, across: tl.tensor, HEIGHT: tl.constexpr) -> tl.tensor:
    """How far a patch lies from the one that is so many places above it and to its left."""
    return (across * (2 * HEIGHT + 10) + 2 * down) * 8


@triton.jit
def _locate(
    strips: tl.tensor,
    first: tl.tensor,  # int64; cells are counted through all panels, row by row
    HEIGHT: tl.constexpr,
    WIDTH: tl.constexpr,
    STRIDE: tl.constexpr,  # places of the map from one cell to the next
    CELLS: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """The taps [CELLS, TAPS] of each window's top left place, and its centre's row and column."""
    rows: tl.constexpr = (HEIGHT + STRIDE - 1) // STRIDE
    columns: tl.constexpr = (WIDTH + STRIDE - 1) // STRIDE
    strips += _shift(0, first // (rows * columns) * (WIDTH + 2), HEIGHT)
    cell = (first % (rows * columns)).to(tl.int32) + tl.arange(0, CELLS)[:, None]
    panel, y, x = cell // (rows * columns), cell // columns % rows * STRIDE, cell % columns * STRIDE
    return strips + _shift(y, panel * (WIDTH + 2) + x, HEIGHT) + tl.arange(0, TAPS)[None, :], y, x


@triton.jit
def products(
    strips: tl.tensor,
    sums: tl.tensor,  # out: int32 [programs, TAPS, TAPS]
    count: tl.tensor,  # of places in all maps
    HEIGHT: tl.constexpr,
    WIDTH: tl.constexpr,
    CELLS: tl.constexpr,
    TILES: tl.constexpr,
) -> None:
    """Sums the product of each pair of taps over the patches, without any rounding."""
    tl.static_assert(CELLS * 255 * 255 < 2**24, "a tile's sum must be exact in float32")
    tl.static_assert(TILES * CELLS * 255 * 255 < 2**31, "a program's sum must fit in int32")
    program = tl.program_id(0).to(tl.int64)
    total = tl.full((TAPS, TAPS), 0, tl.int32)
    for tile in range(TILES):
        first = (program * TILES + tile) * CELLS
        corners, _, _ = _locate(strips, first, HEIGHT, WIDTH, 1, CELLS)
        present = first + tl.arange(0, CELLS)[:, None] < count
        patches = tl.load(corners + _shift(1, 1, HEIGHT), present, 0.0)
        total += tl.dot(tl.trans(patches), patches).to(tl.int32)  # TF32 holds a byte exactly
    tap = tl.arange(0, TAPS)
    tl.store(sums + (program * TAPS + tap[:, None]) * TAPS + tap[None, :], total)


@triton.jit
def pool(
    strips: tl.tensor,
    weights: tl.tensor,  # [TAPS, CHANNELS], of the strips' type
    biases: tl.tensor,  # float32 [CHANNELS]
    pooled: tl.tensor,  # out: [count, CHANNELS]
    winners: tl.tensor,  # out: int8 [count, CHANNELS]
    count: tl.tensor,  # of cells in all pooled maps
    HEIGHT: tl.constexpr,
    WIDTH: tl.constexpr,
    CHANNELS: tl.constexpr,
    CELLS: tl.constexpr,
    GROUP: tl.constexpr,  # channels in a program
) -> None:
    """Convolves the nine places of each window, and keeps the greatest if it is positive."""
    first = tl.program_id(0).to(tl.int64) * CELLS
    cell = first + tl.arange(0, CELLS)[:, None]
    channel = tl.program_id(1) * GROUP + tl.arange(0, GROUP)[None, :]
    corners, y, x = _locate(strips, first, HEIGHT, WIDTH, 2, CELLS)
    tap = tl.arange(0, TAPS)[:, None]
    weight = tl.load(weights + tap * CHANNELS + channel, channel < CHANNELS, 0.0)
    bias = tl.load(biases + channel, channel < CHANNELS, 0.0)
    # Starting at what the bias turns into zero is the ReLU.
    best = tl.broadcast_to(-bias, (CELLS, GROUP))
    winner = tl.full((CELLS, GROUP), CUT_OFF, tl.int32)
    for place in range(9):
        down, across = place // 3, place % 3
        patches = tl.load(corners + _shift(down, across, HEIGHT), cell < count, 0.0)
        response = tl.dot(patches, weight, input_precision="tf32x3")
        inside = (y + down > 0) & (y + down <= HEIGHT) & (x + across > 0) & (x + across <= WIDTH)
        better = inside & (response > best)
        best, winner = tl.where(better, response, best), tl.where(better, place, winner)
    offsets, present = cell * CHANNELS + channel, (cell < count) & (channel < CHANNELS)
    tl.store(pooled + offsets, best + bias, present)
    tl.store(winners + offsets, winner.to(tl.int8), present)


@triton.jit
def pool_gradient(
    strips: tl.tensor,
    winners: tl.tensor,  # int8 [count, CHANNELS]
    upstream: tl.tensor,  # [count, CHANNELS], of the strips' type
    sums: tl.tensor,  # out: float32 [programs, TAPS, CHANNELS]
    count: tl.tensor,  # of cells in all pooled maps
    HEIGHT: tl.constexpr,
    WIDTH: tl.constexpr,
    CHANNELS: tl.constexpr,
    CELLS: tl.constexpr,
    GROUP: tl.constexpr,  # channels in a program
    TILES: tl.constexpr,
) -> None:
    """Sums the winning patches, each times its cell's gradient."""
    program = tl.program_id(0).to(tl.int64)
    channel = tl.program_id(1) * GROUP + tl.arange(0, GROUP)[None, :]
    total = tl.full((GROUP, TAPS), 0, tl.float32)
    for tile in range(TILES):
        first = (program * TILES + tile) * CELLS
        if first < count:
            cell = first + tl.arange(0, CELLS)[:, None]
            offsets, present = cell * CHANNELS + channel, (cell < count) & (channel < CHANNELS)
            winner = tl.trans(tl.load(winners + offsets, present, CUT_OFF))
            gradient = tl.trans(tl.load(upstream + offsets, present, 0.0))
            corners, _, _ = _locate(strips, first, HEIGHT, WIDTH, 2, CELLS)
            for place in range(9):
                shift = _shift(place // 3, place % 3, HEIGHT)
                patches = tl.load(corners + shift, cell < count, 0.0)
                won = tl.where(winner == place, gradient, tl.full((1, 1), 0, gradient.dtype))
                total = tl.dot(won, patches, total, input_precision="tf32x3")
    tap = program * TAPS + tl.arange(0, TAPS)[:, None]
    tl.store(sums + tap * CHANNELS + channel, tl.trans(total), channel < CHANNELS)
