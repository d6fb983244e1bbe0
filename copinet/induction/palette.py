"""The hues of an item's flat colours. All colours here are contrasts: the paper's less the ink's.

Blending with the paper keeps a hue, and so does the coarse colour of JPEG and AVIF files, which
greys a shape's edge. Brightness they keep sharp, so that it tells how much of a pixel is covered.
"""

import numpy as np
from scipy import ndimage

SHADE = 14  # grey levels that can just be told apart

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_SAME_HUE = np.cos(np.radians(13))
_GREY = 0.1  # chroma over contrast
_RARE = 0.004  # of the pixels: below this, a hue is a blend where two colours meet
_BRIGHT = 40  # with less contrast in brightness than this, as yellow has, only colour shows it
_MOST = 12


def pure_pixels(contrast: np.ndarray, ink: np.ndarray) -> np.ndarray:  # [pixels, 3]
    """Of `contrast` [height, width, 3], the ink that is least blended with the paper."""
    strength = np.einsum("ijk,ijk->ij", contrast, contrast)
    return contrast[ink & (strength >= 0.9 * ndimage.maximum_filter(strength, 5))]


def palette(pixels: np.ndarray) -> np.ndarray:  # [pixels, 3] -> [hues, 3]
    """The commonest colour of each hue."""
    bins = (np.rint(pixels / 12).astype(int) + 32) @ [4096, 64, 1]
    _, member, counts = np.unique(bins, return_inverse=True, return_counts=True)
    colours = np.column_stack([np.bincount(member, each) / counts for each in pixels.T])
    directions, hues = hue_directions(colours), list[np.ndarray]()
    for _ in range(_MOST):
        if not counts.any():
            break
        peak = counts.argmax()
        if counts[peak] > _RARE * len(pixels) or not hues:
            hues.append(colours[peak])
        counts = counts * (directions @ directions[peak] < _SAME_HUE)
    return np.reshape(hues, (-1, 3)).astype(np.float32)


def hue_directions(contrast: np.ndarray) -> np.ndarray:  # [colours, 3]
    """Unit vectors: in the plane of chroma, or along the axis of the greys."""
    chroma = contrast - contrast.mean(1, keepdims=True)
    grey = np.linalg.norm(chroma, axis=1) < _GREY * np.linalg.norm(contrast, axis=1)
    chroma[grey] = np.sign(contrast[grey].sum(1, keepdims=True))
    return chroma / np.linalg.norm(chroma, axis=1, keepdims=True)


def coverage(contrast: np.ndarray, colour: np.ndarray) -> np.ndarray:  # [..., 3], [3] -> [...]
    weights = _LUMA if abs(colour @ _LUMA) > _BRIGHT else colour
    return contrast @ (weights / (colour @ weights))


def same_colour(colours: np.ndarray) -> np.ndarray:  # [colours, 3] -> bool [colours, colours]
    difference = colours[:, None] - colours
    return (np.abs(difference.mean(-1)) < SHADE) & (np.ptp(difference, axis=-1) < 3 * SHADE)
