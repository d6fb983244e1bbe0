"""Find the token of one character whose marks best cover another's.

It maximises the token's Gaussian density times a match of the two sets of marks. In that match,
each mark should have near it a mark of the other set that has similar surroundings.
"""

import numpy as np
from numba import float32

from bpl.jit import compiled
from bpl.marks.points import SMALL, Marks
from bpl.marks.surroundings import LIES, RUNS, TOWARDS, WINDOW, squared_distances, surroundings

EFFECTIVE_MARKS = 25.0  # how many independent marks each set counts as
FIRST_REACH, LAST_REACH = 6.0, 2.5  # of a mark, in the standard frame
STRAY = 0.002  # a mark's cover where nothing is near; on a like line it is about 1
MOMENTUM, STIFFNESS = 0.6, 1.2

# The rows of `surroundings` that tell marks apart, and their weights. A dot has no direction.
_LOOKS = (RUNS, TOWARDS, 2 * WINDOW + LIES, 2 * WINDOW + TOWARDS)
_WEIGHTS = (0.65, 1.1, 0.4, 1.1)


@compiled
def _looks(marks: Marks, seen: np.ndarray) -> np.ndarray:  # [ROWS, marks] -> [8, marks]
    looks = np.empty((2 * len(_LOOKS), seen.shape[1]), np.float32)
    for row in range(len(looks)):
        for m in range(seen.shape[1]):
            weight = _WEIGHTS[row // 2] * (1 - 0.8 * (row < 4) * marks.traits[SMALL, m])
            looks[row, m] = weight * seen[_LOOKS[row // 2] + row % 2, m]
    return looks


@compiled
def mismatch(
    source: Marks, moved: np.ndarray, target: Marks, unlike: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How well each source mark and each target mark is covered, and the gradient [2, marks] of
    the cost, which is minus the weighted mean log cover of each set, summed.

    `unlike` [source marks, target marks] is the squared distance between their surroundings.
    """
    near, slope = np.empty_like(unlike), np.empty_like(unlike)
    x, y, narrowness = target.points[0], target.points[1], float32(0.125 / reach**2)
    for m in range(len(near)):
        a, b, looks, heights, slopes = moved[0, m], moved[1, m], unlike[m], near[m], slope[m]
        for n in range(len(x)):  # Student's t, whose tails let far marks pull
            apart = float32(0.125) * looks[n] + narrowness * ((a - x[n]) ** 2 + (b - y[n]) ** 2)
            root = float32(1) / (float32(1) + apart)
            heights[n] = root**4
            slopes[n] = heights[n] * root
    of_source = float32(STRAY) + np.dot(near, target.weights) / float32(reach)
    of_target = float32(STRAY) + np.dot(source.weights, near) / float32(reach)

    needs, target_total = np.empty((len(x), 6), np.float32), target.weights.sum()
    for n in range(len(x)):
        for k, weight in enumerate((target.weights[n], target.weights[n] / of_target[n])):
            needs[n, 3 * k], needs[n, 3 * k + 1], needs[n, 3 * k + 2] = (
                weight * x[n],
                weight * y[n],
                weight,
            )
    pulls, gradient, source_total = np.dot(slope, needs), np.empty_like(moved), source.weights.sum()
    for m in range(len(near)):
        for axis in range(2):
            own = moved[axis, m] * pulls[m, 2] - pulls[m, axis]
            others = moved[axis, m] * pulls[m, 5] - pulls[m, 3 + axis]
            pull = own / (of_source[m] * source_total) + others / target_total
            gradient[axis, m] = pull * source.weights[m] * (1 / reach**3)
    return of_source, of_target, gradient


@compiled
def align(
    source: Marks,
    source_seen: np.ndarray,  # [ROWS, marks] its own surroundings
    modes: np.ndarray,  # [modes, 2 * marks] movements, each of one standard deviation
    variances: np.ndarray,  # [modes] the mean squared movement of a mark in each
    target: Marks,
    target_seen: np.ndarray,
    steps: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The token in standard deviations [modes], its marks [2, marks] and their surroundings, and
    the cover of the source's marks and of the target's."""
    token, velocity = np.zeros(len(modes), np.float32), np.zeros(len(modes), np.float32)
    moved, seen, wanted = source.points.copy(), source_seen, _looks(target, target_seen)
    unlike = squared_distances(_looks(source, seen), wanted)
    for step in range(1, steps + 1):
        reach = LAST_REACH * (FIRST_REACH / LAST_REACH) ** max(1 - (step - 1) / (0.75 * steps), 0)
        pull = np.dot(modes, mismatch(source, moved, target, unlike, reach)[2].ravel())
        for d in range(len(token)):  # the modes are orthogonal, so the curvature is near diagonal
            curvature = 1 + STIFFNESS * EFFECTIVE_MARKS * variances[d] / reach**2
            velocity[d] = (
                MOMENTUM * velocity[d] - (token[d] + EFFECTIVE_MARKS * pull[d]) / curvature
            )
            token[d] += velocity[d]
        moved = source.points + np.dot(token, modes).reshape(2, -1)
        if step in (steps // 2, steps):  # moving has changed what the marks look like
            seen = surroundings(source, moved, moved)
            unlike = squared_distances(_looks(source, seen), wanted)
    of_source, of_target, _ = mismatch(source, moved, target, unlike, LAST_REACH)
    return token, moved, seen, of_source, of_target
