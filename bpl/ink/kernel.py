"""The fused ink kernel: splines to log-likelihood and its gradient, a character at a time.

Only the window that ink can reach is filtered. Every pixel outside it is on with the probability
of noise alone, so those are counted instead.
"""

import math
from functools import partial

import numpy as np
from numba import prange

from bpl.ink import filters, pen
from bpl.ink.constants import BLUR_RADIUS, CANVAS, MOST_POINTS
from bpl.ink.filters import GUARD, LANES, LAYER_SIZE
from bpl.jit import compiled

# Scratch layers. The four Gaussian passes go from BLURRED + n to BLURRED + n + 1.
INSIDE, TARGET, WORK, CAPPED, BLURRED = range(5)
FINAL = BLURRED + 4

Window = tuple[int, int, int, int, int]  # top, left, height, width, length of a stored row


@compiled
def _scratch(most_sub_strokes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    layers = np.empty((FINAL + 1, LAYER_SIZE), np.float32)
    layers[:, :GUARD] = 0
    points = np.empty((most_sub_strokes * MOST_POINTS, pen.POINT_FIELDS))
    taps = np.empty((2, BLUR_RADIUS + 1), np.float32)
    return layers, points, np.empty(most_sub_strokes, np.int64), taps


@compiled
def _window(points: np.ndarray, margin: int) -> Window:
    top, bottom, left, right = CANVAS - 1, 0, CANVAS - 1, 0
    for i in range(len(points)):
        row, column = int(points[i, pen.ROW]), int(points[i, pen.COLUMN])
        top, bottom = min(top, row), max(bottom, row)
        left, right = min(left, column), max(right, column)
    top, left = max(min(top, bottom) - margin, 0), max(min(left, right) - margin, 0)
    height = min(bottom + margin + 2, CANVAS) - top
    width = min(right + margin + 2, CANVAS) - left
    return top, left, height, width, -(-(width + BLUR_RADIUS) // LANES) * LANES


@compiled
def _draw(points: np.ndarray, blur: float, layers: np.ndarray, taps: np.ndarray) -> Window:
    """Leave the blurred ink in layers[FINAL]."""
    window = _window(points, 2 + 2 * filters.gaussian_taps(blur, taps))
    top, left, height, width, row = window
    size, inside = height * row, layers[INSIDE]
    for layer in range(WORK, FINAL + 1):
        layers[layer][GUARD + size : 2 * GUARD + size] = 0
    inside[GUARD : GUARD + size] = 1
    for r in range(height):
        inside[GUARD + r * row + width : GUARD + (r + 1) * row] = 0

    layers[FINAL][GUARD : GUARD + size] = 0
    pen.splat(points, layers[FINAL], GUARD - top * row - left, row)
    filters.broaden(layers[FINAL], layers[WORK], inside, size, row, np.inf)
    filters.broaden(layers[WORK], layers[BLURRED], inside, size, row, 1.0)
    for n in range(4):
        step = 1 if n < 2 else row
        filters.smooth(layers[BLURRED + n], layers[BLURRED + n + 1], inside, size, step, taps)
    return window


@compiled
def _draw_backward(points: np.ndarray, layers: np.ndarray, taps: np.ndarray, at: Window) -> float:
    """From the gradient in layers[FINAL], fill in the points' and return the blur's."""
    top, left, height, _, row = at
    size, inside = height * row, layers[INSIDE]
    capped, kept = layers[BLURRED][GUARD : GUARD + size], layers[CAPPED][GUARD : GUARD + size]
    for i in range(size):
        kept[i] = capped[i]
    layers[WORK][GUARD : GUARD + size] = 0
    for n in range(3, -1, -1):
        step = 1 if n < 2 else row
        later, earlier = layers[BLURRED + n + 1], layers[BLURRED + n]
        filters.smooth_backward(later, earlier, layers[WORK], inside, size, step, taps)
    by_blur = filters.fold(layers[WORK], size)
    filters.stop_at_cap(layers[BLURRED], layers[CAPPED], size)
    filters.broaden(layers[BLURRED], layers[WORK], inside, size, row, np.inf)
    filters.broaden(layers[WORK], layers[FINAL], inside, size, row, np.inf)
    pen.splat_backward(points, layers[FINAL], GUARD - top * row - left, row)
    return by_blur


@compiled
def _score(image: np.ndarray, noise: float, layers: np.ndarray, at: Window) -> tuple[float, float]:
    """The whole image's log-likelihood, and its gradient for the pixel noise."""
    top, left, height, width, row = at
    size, target = height * row, layers[TARGET]
    target[GUARD : GUARD + size] = 0
    for r in range(height):
        pixels, copy = image[top + r, left : left + width], target[GUARD + r * row :]
        for i in range(width):
            copy[i] = pixels[i]
    pixels, window = image.ravel(), target[GUARD : GUARD + size]
    everywhere, within = np.uint16(0), np.uint16(0)
    for i in range(CANVAS * CANVAS):
        everywhere = np.uint16(everywhere + pixels[i])
    for i in range(size):
        within = np.uint16(within + (window[i] > 0))
    missed = np.int64(everywhere) - np.int64(within)
    blank = CANVAS * CANVAS - size - missed  # the rows' padding is scored as blank pixels
    total, by_noise = filters.compare(
        layers[FINAL], target, layers[WORK], layers[INSIDE], size, noise
    )
    total += missed * math.log(noise) + blank * math.log1p(-noise)
    return total, by_noise + missed / noise - blank / (1 - noise)


@compiled
def run_share(
    share: np.int64,
    shares: int,
    table: np.ndarray,
    controls: np.ndarray,
    bounds: np.ndarray,
    blur: np.ndarray,
    noise: np.ndarray,
    images: np.ndarray,
    scores: np.ndarray,
    by_controls: np.ndarray,
    canvases: np.ndarray,
) -> None:
    """One thread's share of `run`."""
    most = 0
    for b in range(len(blur)):
        most = max(most, bounds[b + 1] - bounds[b])
    layers, room, ends, taps = _scratch(most)
    for b in range(share, len(blur), shares):
        points = room[: pen.trace(table, controls[bounds[b] : bounds[b + 1]], room, ends)]
        window = _draw(points, blur[b], layers, taps)
        if len(canvases):
            top, left, height, width, row = window
            for r in range(height):
                for i in range(width):
                    canvases[b, top + r, left + i] = layers[FINAL, GUARD + r * row + i]
        if len(images):
            scores[0, b], scores[2, b] = _score(images[b], noise[b], layers, window)
        if len(by_controls):
            scores[1, b] = _draw_backward(points, layers, taps, window)
            pen.trace_backward(table, points, ends, by_controls[bounds[b] : bounds[b + 1]])


@partial(compiled, parallel=True)
def run(
    threads: int,
    table: np.ndarray,  # pen.basis_table()
    controls: np.ndarray,  # [sub-strokes, 5, 2]
    bounds: np.ndarray,  # [characters + 1]: where each character's sub-strokes begin
    blur: np.ndarray,  # [characters]
    noise: np.ndarray,  # [characters]
    images: np.ndarray,  # [characters or 0, 105, 105] uint8
    scores: np.ndarray,  # out [3, characters]: log-likelihood, its gradient for blur and for noise
    by_controls: np.ndarray,  # out [sub-strokes or 0, 5, 2]
    canvases: np.ndarray,  # out [characters or 0, 105, 105]: blurred ink; zero on entry
) -> None:
    """Draw, score and differentiate a batch. An array of length 0 switches its part off."""
    for share in prange(threads):
        run_share(
            np.int64(share), threads, table, controls, bounds, blur, noise,
            images, scores, by_controls, canvases,
        )  # fmt: skip
