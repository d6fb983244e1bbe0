"""A sub-stroke's path: a uniform cubic B-spline with five control points."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

CONTROL_POINTS = 5
FIRST_SPOT, LAST_SPOT = 2.0, 6.0  # the range of the spline's parameter
SHAPE_SIZE = 105.0  # a shape's longer side, before its scale is applied
FIT_POINTS = 24  # points of a path to which a spline is fitted
SMALLEST_SCALE = 0.005  # about half a pixel: a dot


def basis(spots: Tensor) -> Tensor:  # [...] -> [..., 5]
    """Weights of the control points at each spot. They sum to one."""
    distance = (spots[..., None] - torch.arange(2, 2 + CONTROL_POINTS)).abs()
    weights = (2 - distance).relu() ** 3 - 4 * (1 - distance).relu() ** 3
    return weights / weights.sum(-1, keepdim=True)


@cache
def even_basis(count: int) -> np.ndarray:  # [count, 5]
    """The weights at `count` evenly spaced spots, both ends included."""
    return basis(torch.linspace(FIRST_SPOT, LAST_SPOT, count, dtype=torch.float64)).numpy()


@cache
def _projection() -> np.ndarray:  # [5, FIT_POINTS]
    weights = np.ones(FIT_POINTS)
    weights[[0, -1]] = 1e3  # so that sub-strokes fitted one by one still meet
    return np.linalg.pinv(weights[:, None] * even_basis(FIT_POINTS)) * weights


def evaluate(controls: np.ndarray, count: int = FIT_POINTS) -> np.ndarray:
    """Points along splines: [..., 5, 2] -> [..., count, 2]."""
    return even_basis(count) @ controls


def arc_lengths(path: np.ndarray) -> np.ndarray:  # [n, 2] -> [n]
    """Distance travelled up to each point."""
    return np.concatenate([[0.0], np.hypot(*np.diff(path, axis=0).T).cumsum()])


def interpolate(path: np.ndarray, clock: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Where the path [n, 2] is when its clock [n] reads `at` [...]: [..., 2]."""
    return np.stack([np.interp(at, clock, path[:, 0]), np.interp(at, clock, path[:, 1])], -1)


def resample(path: np.ndarray, count: int = FIT_POINTS) -> np.ndarray:  # [n, 2] -> [count, 2]
    """Evenly spaced points along a path."""
    travelled = arc_lengths(path)
    return interpolate(path, travelled, np.linspace(0, travelled[-1], count))


def fit(points: np.ndarray) -> np.ndarray:  # [..., FIT_POINTS, 2] -> [..., 5, 2]
    """Least-squares control points for evenly spaced points, passing through both ends."""
    return _projection() @ points


def normalise(controls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split splines [n, 5, 2] into centred shapes [n, 5, 2] of standard size, and scales [n]."""
    points = np.tensordot(even_basis(FIT_POINTS), controls, (1, 1))  # [FIT_POINTS, n, 2]
    scales = np.maximum(np.ptp(points, axis=0).max(-1) / SHAPE_SIZE, SMALLEST_SCALE)
    return (controls - points.mean(0)[:, None]) / scales[:, None, None], scales
