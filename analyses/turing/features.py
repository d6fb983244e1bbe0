"""What the judge sees of a drawing: its joints, bends, slants, near misses and layout."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from analyses.turing.standard import SIDE
from bpl.parsing.skeleton import Edge, degrees

REACHES = (3, 7, 15)  # pixels on either side over which a bend is measured
BENDS = np.radians([0, 2, 6, 12, 25, 45, 75, 181])
OFF_AXIS = np.radians([0, 1, 4, 10, 20, 46])
LENGTHS = (0, 6, 12, 25, 50, np.inf)  # pixels
GAPS = (0, 9, 13, 20, np.inf)
SLANTS, CELLS = 8, 3


def features(lines: list[Edge]) -> np.ndarray:  # [features], from `standard_lines`
    paths = [line.path @ np.array([1, 1j]) for line in lines]  # points as complex numbers
    return np.concatenate([_joints(lines), *(_bends(paths, r) for r in REACHES), _layout(paths)])


def _joints(lines: list[Edge]) -> np.ndarray:
    degree = degrees(lines)
    nodes, ends = np.unique([line.ends for line in lines], return_inverse=True)
    graph = coo_array((np.ones(len(lines)), ends.reshape(-1, 2).T), (len(nodes),) * 2)
    pieces = connected_components(graph, directed=False)[0]
    loose = np.array([min(degree[node] for node in line.ends) == 1 for line in lines])
    lengths = np.array([line.length for line in lines])
    points = np.concatenate([line.path for line in lines])
    owner = np.repeat(np.arange(len(lines)), [len(line.path) for line in lines])
    gaps = [
        cdist(line.path[[end]], points[owner != n]).min(initial=SIDE)
        for n, line in enumerate(lines)
        for end in (0, -1)
        if degree[line.ends[end]] == 1
    ]
    crowding = [(cdist(points[::3], points) < radius).sum(1).mean() for radius in (10, 20)]
    counts: list[ArrayLike] = [
        [pieces, len(lines) - len(nodes) + pieces, lengths.sum(), *crowding],
        np.bincount(np.minimum(list(degree.values()), 4), minlength=5)[1:],
        np.histogram(lengths[loose], LENGTHS)[0],
        np.histogram(lengths[~loose], LENGTHS)[0],
        np.histogram(gaps, GAPS)[0],
    ]
    return np.log1p(np.concatenate(counts))


def _bends(paths: list[np.ndarray], reach: int) -> np.ndarray:
    chords = [path[reach:] - path[:-reach] for path in paths]
    turns = [np.angle(chord[reach:] * chord[:-reach].conj()) for chord in chords]
    # Positive where a line keeps turning the same way, negative where it wavers.
    wavering = np.concatenate([turn[reach:] * turn[:-reach] for turn in turns])
    slants = np.abs((np.angle(np.concatenate(chords)) + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    return np.concatenate(
        [
            _shares(np.abs(np.concatenate(turns)), BENDS),
            _shares(slants, OFF_AXIS),
            _shares(wavering, np.array([-10, -0.05, -0.005, 0.005, 0.05, 10])),
        ]
    )


def _layout(paths: list[np.ndarray]) -> np.ndarray:
    points = np.concatenate(paths)
    steps = np.concatenate([path[4:] - path[:-4] for path in paths])
    slants = (np.angle(steps) + np.pi / SLANTS / 2) % np.pi
    cells = np.linspace(-SIDE / 2, SIDE / 2, CELLS + 1)
    spread = np.histogram2d(points.real, points.imag, [cells, cells])[0].ravel() / len(points)
    return np.concatenate(
        [
            _shares(slants, np.linspace(0, np.pi, SLANTS + 1)),
            np.sqrt(spread),
            [np.ptp(points.real), np.ptp(points.imag), points.real.mean(), points.imag.mean()],
        ]
    )


def _shares(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Square roots, which vary about as much in a rare bin as in a common one."""
    return np.sqrt(np.histogram(values, bounds)[0] / max(len(values), 1))
