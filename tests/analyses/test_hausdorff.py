import numpy as np
from scipy.spatial.distance import cdist

from analyses.hausdorff import hausdorff_distances


def plain_distance(first, second):
    first, second = np.argwhere(first), np.argwhere(second)
    distances = cdist(first - first.mean(0), second - second.mean(0))
    return max(distances.min(0).mean(), distances.min(1).mean())


def test_distances_match_the_definition(bar_runs):
    images = np.random.default_rng(0).random((4, 105, 105)) < [[[0]], [[0.001]], [[0.01]], [[0.1]]]
    images[0, 104, 0] = True
    tests = np.concatenate([images[:2], bar_runs[0].test_images])
    expected = [[plain_distance(test, image) for image in images] for test in tests]
    np.testing.assert_allclose(hausdorff_distances(images, tests), expected, atol=1e-9)
