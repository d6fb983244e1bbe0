"""The kernel's image filters, forward and backward.

Each works on a window of the canvas stored as one flat float32 array, with zeros before it, after
it and at the end of each row. A filter is then a single loop that the compiler vectorises; its
indices are unsigned because numba's check for negative ones would prevent that. `inside` is 1 on
the window and 0 on the rows' padding.
"""

import math

import numpy as np
from numba import float32, njit, uint64

from bpl.ink.constants import BLUR_RADIUS, CANVAS, CENTRE, CORNER, SIDE
from bpl.jit import compiled

LANES = 16  # rows are padded to whole vectors
WIDEST_ROW = -(-(CANVAS + BLUR_RADIUS) // LANES) * LANES
GUARD = BLUR_RADIUS * WIDEST_ROW + LANES  # zeros on either side of a window
LAYER_SIZE = CANVAS * WIDEST_ROW + 2 * GUARD
NEGLIGIBLE_TAP = 1e-7  # smaller ones only make denormal numbers, which are slow


@compiled
def gaussian_taps(blur: float, taps: np.ndarray) -> int:
    """Fill taps[0] with half a Gaussian and taps[1] with its slope in blur; return its reach."""
    total, moment, reach = 0.0, 0.0, 0
    for i in range(BLUR_RADIUS + 1):
        weight = math.exp(-0.5 * (i / blur) ** 2)
        if weight > NEGLIGIBLE_TAP:
            reach = i
        else:
            weight = 0.0
        taps[0, i] = weight
        total += 2 * weight if i else weight
        moment += 2 * weight * i * i
    for i in range(BLUR_RADIUS + 1):
        taps[0, i] /= total
        taps[1, i] = taps[0, i] * (i * i - moment / total) / blur**3
    return reach


@compiled
def broaden(
    source: np.ndarray, out: np.ndarray, inside: np.ndarray, size: int, row: int, cap: float
) -> None:
    """The 3 x 3 filter, capped. It is symmetric, so it is also its own backward pass."""
    one, down, most = uint64(1), uint64(row), float32(cap)
    for k in range(size):
        i = uint64(GUARD + k)
        above, below = i - down, i + down
        corners = source[above - one] + source[above + one]
        corners += source[below - one] + source[below + one]
        sides = source[above] + source[below] + source[i - one] + source[i + one]
        value = float32(CORNER) * corners + float32(SIDE) * sides + float32(CENTRE) * source[i]
        out[i] = (most if value > most else value) * inside[i]


@njit(inline="always")
def _neighbours(layer: np.ndarray, i: np.uint64, step: int) -> tuple[float, ...]:
    """A pixel, then the sums of the pairs at each distance from it."""
    a, b, c = uint64(step), uint64(2 * step), uint64(3 * step)
    d, e = uint64(4 * step), uint64(5 * step)
    return (
        layer[i],
        layer[i - a] + layer[i + a],
        layer[i - b] + layer[i + b],
        layer[i - c] + layer[i + c],
        layer[i - d] + layer[i + d],
        layer[i - e] + layer[i + e],
    )


@njit(inline="always")
def _dot(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5]


@njit(inline="always")
def _in_registers(a: np.ndarray) -> tuple[float, ...]:
    return a[0], a[1], a[2], a[3], a[4], a[5]


@compiled
def smooth(
    source: np.ndarray, out: np.ndarray, inside: np.ndarray, size: int, step: int, taps: np.ndarray
) -> None:
    """One Gaussian pass: across if `step` is 1, down if it is a row's length."""
    weights = _in_registers(taps[0])
    for k in range(size):
        i = uint64(GUARD + k)
        out[i] = _dot(weights, _neighbours(source, i, step)) * inside[i]


@compiled
def smooth_backward(
    gradient: np.ndarray,
    source: np.ndarray,
    by_blur: np.ndarray,
    inside: np.ndarray,
    size: int,
    step: int,
    taps: np.ndarray,
) -> None:
    """Overwrite the pass's `source` with its gradient; add each pixel's share to `by_blur`."""
    weights, slopes = _in_registers(taps[0]), _in_registers(taps[1])
    for k in range(size):
        i = uint64(GUARD + k)
        near = _neighbours(gradient, i, step)
        by_blur[i] += _dot(slopes, near) * source[i]
        source[i] = _dot(weights, near) * inside[i]


@compiled
def fold(layer: np.ndarray, size: int) -> float:
    """Sum a layer, destroying it. Adding halves vectorises where a running total would not."""
    while size % 2 == 0:
        size //= 2
        first, second = layer[GUARD : GUARD + size], layer[GUARD + size : GUARD + 2 * size]
        for k in range(size):
            first[k] += second[k]
    total = 0.0
    for k in range(size):
        total += layer[GUARD + k]
    return total


@compiled
def stop_at_cap(gradient: np.ndarray, capped: np.ndarray, size: int) -> None:
    """More ink changes nothing where a pixel is already full."""
    for k in range(size):
        i = uint64(GUARD + k)
        gradient[i] = gradient[i] if capped[i] < float32(1) else float32(0)


@compiled
def compare(
    ink: np.ndarray,
    target: np.ndarray,
    work: np.ndarray,
    inside: np.ndarray,
    size: int,
    pixel_noise: float,
) -> tuple[float, float]:
    """The window's log-likelihood, padding included, and its gradient for the pixel noise.

    Overwrites `ink` with its gradient, and `target` and `work` with working values.
    """
    floor, gain, one = float32(pixel_noise), float32(1 - 2 * pixel_noise), float32(1)
    for k in range(size):
        i = uint64(GUARD + k)
        agreement = ink[i] if target[i] > 0 else one - ink[i]
        probability = floor + gain * agreement
        inverse = one / probability
        work[i] = (one - agreement - agreement) * inverse
        ink[i] = (gain if target[i] > 0 else -gain) * inverse * inside[i]
        target[i] = probability
    by_noise = fold(work, size)

    # Logarithms would dominate, so multiply first. A probability is at least 1e-4: eight fit
    # in a float32 and sixty-four in a float64.
    for _ in range(3):
        size //= 2
        first, second = target[GUARD : GUARD + size], target[GUARD + size : GUARD + 2 * size]
        for k in range(size):
            first[k] *= second[k]
    total, product = 0.0, 1.0
    for k in range(size):
        product *= target[GUARD + k]
        if k % 8 == 7:
            total += math.log(product)
            product = 1.0
    return total + math.log(product), by_noise
