"""Learn where strokes begin: the relations' frequencies, their noise, and free positions.

Nobody says which relation they used, so it is a hidden variable, fitted by expectation-maximisation
to the points at which people put the pen down.
"""

import numpy as np
from sklearn.mixture import GaussianMixture

from bpl import splines
from bpl.learning.segmentation import PenStroke
from bpl.program import Relation
from cogmodels.storage import Arrays

POSITION_COMPONENTS = 6
LEAST_POSITION_VARIANCE = 16.0  # square pixels
LEAST_START_NOISE = 0.25  # pixels
SPOTS = 32  # points that stand for a spot anywhere along a sub-stroke
ROUNDS, STEPS = 3, 25  # refits of the positions, and EM steps after each


def _anchors(earlier: list[PenStroke]) -> np.ndarray:  # [anchors, 4]
    """x, y, relation and probability given that relation, of each place to attach a stroke."""
    rows = []
    for stroke in earlier:
        along = splines.evaluate(stroke.controls, SPOTS).reshape(-1, 2)
        for relation, points in (
            (Relation.START, stroke.path[:1]),
            (Relation.END, stroke.path[-1:]),
            (Relation.ALONG, along),
        ):
            rest = [relation, 1 / len(earlier) / len(points)]
            rows.append(np.column_stack([points, np.tile(rest, (len(points), 1))]))
    return np.concatenate(rows)


def _fit_positions(starts: np.ndarray, seed: int) -> GaussianMixture:
    """A smooth density; a few points spread over the canvas keep every start possible."""
    grid = np.stack(np.meshgrid(np.linspace(10, 95, 4), np.linspace(-95, -10, 4)), -1)
    mixture = GaussianMixture(
        POSITION_COMPONENTS,
        covariance_type="diag",
        reg_covar=LEAST_POSITION_VARIANCE,
        random_state=seed,
    )
    return mixture.fit(np.concatenate([starts, grid.reshape(-1, 2)]))


def learn_relations(drawings: list[list[PenStroke]], seed: int) -> Arrays:
    """The library's relation frequencies, start noise and start positions."""
    starts = np.array([stroke.path[0] for strokes in drawings for stroke in strokes])
    ranks = np.concatenate([np.arange(len(strokes)) for strokes in drawings]).clip(max=2)
    later = np.flatnonzero(ranks > 0)
    anchors = [_anchors(strokes[:n]) for strokes in drawings for n in range(1, len(strokes))]
    owner = np.repeat(later, [len(rows) for rows in anchors])
    table = np.concatenate([np.empty((0, 4)), *anchors])
    squares = (starts[owner] - table[:, :2]) ** 2
    near = squares.sum(1) < 20**2  # the rest carry no weight, only cost
    owner, squares, relation, share = owner[near], squares[near], table[near, 2], table[near, 3]
    relation = relation.astype(int)

    rng = np.random.default_rng(seed)
    probs, variance, free = np.full(len(Relation), 0.25), np.full(2, 4.0), np.ones(len(starts))
    density = np.empty(len(starts))
    for _ in range(ROUNDS):
        chosen = rng.random(len(starts)) < free
        mixtures = [_fit_positions(starts[chosen & (ranks == n)], seed) for n in range(3)]
        for n in np.unique(ranks):
            density[ranks == n] = np.exp(mixtures[n].score_samples(starts[ranks == n]))
        for _ in range(STEPS):
            gaussian = np.exp(-0.5 * squares @ (1 / variance)) / (
                2 * np.pi * variance.prod() ** 0.5
            )
            attached = probs[relation] * share * gaussian
            independent = probs[Relation.INDEPENDENT] * density + np.finfo(float).tiny
            evidence = independent + np.bincount(owner, attached, len(starts))
            free, attached = independent / evidence, attached / evidence[owner]
            counts = np.bincount(relation, attached, len(Relation)) + 1.0
            counts[Relation.INDEPENDENT] += free[later].sum()
            probs = counts / counts.sum()
            variance = (attached @ squares + 1) / (attached.sum() + 1)
            variance = variance.clip(min=LEAST_START_NOISE**2)
    return {
        "relation_probs": probs,
        "start_noise": np.sqrt(variance),
        "position_weights": np.stack([one.weights_ for one in mixtures]),
        "position_means": np.stack([one.means_ for one in mixtures]),
        "position_sds": np.sqrt([one.covariances_ for one in mixtures]),
    }
