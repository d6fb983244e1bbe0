"""The stem on a CPU when no gradient is wanted.

As in `cpu_stem`, distinct patches are convolved and the pool looks them up. But no statistics or
winners are needed, so the threads divide the panels, and all of it can be in bfloat16.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numba
import numpy as np
import torch
from numba import prange
from torch import Tensor, nn
from torch.nn.functional import pad

from cogmodels.kernels import kernel
from copinet.networks import cpu_stem
from copinet.networks.cpu_stem import SIZE, distinct_patches, window_at
from copinet.networks.fused_stem_norm import fold_norm
from copinet.problems.sprites import WHITE

_GROUP = 8  # panels searched together; with more, the hash table falls out of a core's cache
_STEP = 2048  # patches come in multiples of this, as oneDNN compiles a product for each new size
_INTEGERS = {2: torch.int16, 4: torch.int32, 8: torch.int64}  # by size in bytes
# These kernels hold code from that file.
_compiled = partial(kernel, version=Path(cpu_stem.__file__).read_bytes(), parallel=True)


def inference_stem(
    panels: Tensor,  # uint8 [panels, 80, 80]
    conv: nn.Conv2d,
    norm: nn.BatchNorm2d,
) -> Tensor:  # [panels, 20, 20, channels]
    weights, biases = fold_norm(conv.weight.flatten(1), norm, None)
    # Ink is white minus the pixel. On pale panels, pixels would give large terms that cancel.
    biases = biases + WHITE * weights.sum(0)
    weights = pad(-weights.unflatten(0, (SIZE, SIZE)), (0, 0, 0, 1)).flatten(0, 1)  # rows of 8
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else weights.dtype
    side = (panels.shape[1] + 3) // 4
    pooled = torch.empty(len(panels), side, side, len(biases), dtype=dtype)
    with _torchs_threads():
        words, places = _distinct_ink(panels.contiguous().numpy())
        ink = torch.from_numpy(words.view(np.uint8)).to(dtype)
        _pool(_bits(torch.addmm(biases, ink, weights)), places, _bits(pooled))
    return pooled


def _bits(floats: Tensor) -> np.ndarray:
    """Numba lacks bfloat16, but as integers, positive floats keep their order and the rest < 0."""
    return floats.view(_INTEGERS[floats.itemsize]).numpy()


@contextmanager
def _torchs_threads() -> Iterator[None]:
    """Give numba as many threads as torch has, and leave both as they were."""
    wanted, before = torch.get_num_threads(), numba.get_num_threads()
    if torch.get_num_threads() != wanted:  # numba's first answer starts its threads, and resets it
        torch.set_num_threads(wanted)
    numba.set_num_threads(min(wanted, before))
    try:
        yield
    finally:
        numba.set_num_threads(before)


@_compiled
def _distinct_ink(panels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Patches of ink as words [distinct or more, 7], and which is where [panels, 40, 40]."""
    groups, half = -(-len(panels) // _GROUP), (panels.shape[1] + 1) // 2
    found = [distinct_patches(panels[:1])] * groups
    for group in prange(groups):
        found[group] = distinct_patches(panels[group * _GROUP : (group + 1) * _GROUP])
    starts = [0]
    for each in found:
        starts.append(starts[-1] + len(each[0]))
    words = np.zeros((-(-starts[-1] // _STEP) * _STEP, SIZE), np.uint64)
    places = np.empty((len(panels), half, half), np.int32)
    for group in prange(groups):
        own_words, _, own_places = found[group]
        np.invert(own_words, words[starts[group] : starts[group + 1]])
        np.add(own_places, starts[group], places[group * _GROUP : (group + 1) * _GROUP])
    return words, places


@_compiled
def _pool(responses: np.ndarray, places: np.ndarray, pooled: np.ndarray) -> None:
    count, height, width, channels = pooled.shape
    zero = pooled.dtype.type(0)
    for panel in prange(count):
        for y in range(height):
            for x in range(width):
                window = window_at(places, panel, y, x)
                for channel in range(channels):
                    best = zero
                    for place in range(9):
                        best = max(best, responses[window[place], channel])
                    pooled[panel, y, x, channel] = best
