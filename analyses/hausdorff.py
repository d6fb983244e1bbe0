"""The pixel baseline: Modified Hausdorff distance between mean-centred ink coordinates.

The distance is the larger of two means: from each ink pixel of one image to the nearest ink of
the other, and back. Both sets lie on a grid, so the nearest ink in each row can be tabled once
for each column, and a pixel then searches rows, not all other pixels. The result is exact.
"""

from functools import partial

import numpy as np

from cogmodels.kernels import kernel

_FAR = 1e9  # pixels; finite, so that the search below can be vectorised


def hausdorff_distances(
    class_images: np.ndarray,  # bool [classes, height, width]
    test_images: np.ndarray,  # bool [tests, height, width]
) -> np.ndarray:  # [tests, classes], in pixels
    """The distance from each test image to each class's image. Every image must hold ink."""
    classes, tests = ([_ink(image) for image in images] for images in (class_images, test_images))
    width = class_images.shape[2]
    return np.array(
        [
            [max(_mean_distance(a, b, width), _mean_distance(b, a, width)) for b in classes]
            for a in tests
        ]
    )


def _ink(image: np.ndarray) -> np.ndarray:  # int [2, pixels]: rows and columns, row by row
    if not image.any():
        raise ValueError("a blank image has no Hausdorff distance")
    return np.array(np.nonzero(image))


@partial(kernel, fastmath=True)
def _mean_distance(source: np.ndarray, target: np.ndarray, width: int) -> float:
    """The mean distance from `source` to the nearest of `target`, once their centres coincide."""
    down = target[0].mean() - source[0].mean()
    right = target[1].mean() - source[1].mean()
    top, rows = target[0, 0], target[0, -1] - target[0, 0] + 1

    across = np.full((rows, width), _FAR)  # from each source column to a target row's nearest ink
    for i in range(target.shape[1]):
        gaps, position = across[target[0, i] - top], target[1, i] - right
        for column in range(width):
            gaps[column] = min(gaps[column], abs(column - position))

    nearest = np.empty(width)  # squared, for the ink in one source row
    total, first = 0.0, 0
    while first < source.shape[1]:
        row = source[0, first]
        nearest[:] = _FAR**2
        for other in range(rows):
            gaps, rise = across[other], (top + other - row - down) ** 2
            for column in range(width):
                nearest[column] = min(nearest[column], rise + gaps[column] ** 2)
        while first < source.shape[1] and source[0, first] == row:
            total += np.sqrt(nearest[source[1, first]])
            first += 1
    return total / source.shape[1]
