"""Many small, independent, bounded minimisations that share each call of their objective.

Every problem runs its own L-BFGS with its own backtracking, so one that has to shorten a step
holds up no other, and none is affected by the rest.
"""

from collections.abc import Callable

import numpy as np

from bpl.jit import compiled

MEMORY = 10
LONGEST_MOVE = 3.0  # of any one variable in one step
SUFFICIENT = 1e-4  # share of the promised decrease that a step must deliver
SHORTEST_STEP = 0.02  # below this share of a full step, the remembered curvature is not trusted

# Rows of the table of variables, then of the table of problems.
TRIAL, BEST, GRADIENT, DIRECTION, LOW, HIGH = range(6)
VALUE, STEP, REMEMBERED, SCALE = range(4)


@compiled
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    """Four running totals, so that each addition need not wait for the last."""
    p = q = r = s = 0.0
    whole = len(a) // 4 * 4
    for i in range(0, whole, 4):
        p, q = p + a[i] * b[i], q + a[i + 1] * b[i + 1]
        r, s = r + a[i + 2] * b[i + 2], s + a[i + 3] * b[i + 3]
    for i in range(whole, len(a)):
        p += a[i] * b[i]
    return (p + q) + (r + s)


@compiled
def _add(to: np.ndarray, times: float, other: np.ndarray) -> None:
    for i in range(len(to)):
        to[i] += times * other[i]


@compiled
def _remember(x: np.ndarray, state: np.ndarray, pairs: np.ndarray, gradient: np.ndarray) -> None:
    """Keep the last move and change of gradient, scaled so that their dot product is one."""
    curvature, squared = 0.0, 0.0
    for i in range(len(gradient)):
        change = gradient[i] - x[GRADIENT, i]
        curvature += change * (x[TRIAL, i] - x[BEST, i])
        squared += change * change
    if curvature > 1e-10:
        slot, root = int(state[REMEMBERED]) % MEMORY, curvature**-0.5
        for i in range(len(gradient)):
            pairs[slot, 0, i] = root * (x[TRIAL, i] - x[BEST, i])
            pairs[slot, 1, i] = root * (gradient[i] - x[GRADIENT, i])
        state[REMEMBERED] += 1
        state[SCALE] = curvature / squared


@compiled
def _aim(x: np.ndarray, state: np.ndarray, pairs: np.ndarray) -> None:
    """The two-loop recursion."""
    direction, newest = x[DIRECTION], int(state[REMEMBERED]) - 1
    for i in range(len(direction)):
        direction[i] = -x[GRADIENT, i]
    alphas = np.empty(min(newest + 1, MEMORY))
    for age in range(len(alphas)):
        pair = pairs[(newest - age) % MEMORY]
        alphas[age] = _dot(pair[0], direction)
        _add(direction, -alphas[age], pair[1])
    _add(direction, state[SCALE] - 1, direction)
    for age in range(len(alphas) - 1, -1, -1):
        pair = pairs[(newest - age) % MEMORY]
        _add(direction, alphas[age] - _dot(pair[1], direction), pair[0])
    longest = LONGEST_MOVE
    for i in range(len(direction)):
        if x[GRADIENT, i] == 0 and x[BEST, i] in (x[LOW, i], x[HIGH, i]):
            direction[i] = 0  # held at its bound
        longest = max(longest, abs(direction[i]))
    _add(direction, LONGEST_MOVE / longest - 1, direction)
    state[STEP] = 1


@compiled
def _advance(
    x: np.ndarray, state: np.ndarray, pairs: np.ndarray, value: float, gradient: np.ndarray
) -> None:
    """Take or refuse one problem's trial point, and set the next."""
    promised = 0.0
    for i in range(len(gradient)):
        promised += x[GRADIENT, i] * (x[TRIAL, i] - x[BEST, i])
        if x[TRIAL, i] == (x[LOW, i] if gradient[i] > 0 else x[HIGH, i]):
            gradient[i] = 0  # it pushes against its bound
    if value < state[VALUE] + SUFFICIENT * min(promised, 0) and np.isfinite(
        _dot(gradient, gradient)
    ):
        _remember(x, state, pairs, gradient)
        for i in range(len(gradient)):
            x[BEST, i], x[GRADIENT, i] = x[TRIAL, i], gradient[i]
        state[VALUE] = value
        _aim(x, state, pairs)
    elif state[STEP] < SHORTEST_STEP and state[REMEMBERED]:
        state[REMEMBERED] = 0
        _aim(x, state, pairs)
    else:
        # The lowest point of the parabola through what is known.
        share = -0.5 * promised / (value - state[VALUE] - promised)
        state[STEP] *= min(share, 0.5) if share > 0.1 else 0.1
    for i in range(len(gradient)):
        x[TRIAL, i] = min(max(x[BEST, i] + state[STEP] * x[DIRECTION, i], x[LOW, i]), x[HIGH, i])


@compiled
def _advance_all(
    bounds: np.ndarray,
    variables: np.ndarray,
    states: np.ndarray,
    history: np.ndarray,
    values: np.ndarray,
    gradient: np.ndarray,
) -> None:
    for n in range(len(values)):
        first, last = bounds[n], bounds[n + 1]
        x = variables[6 * first : 6 * last].reshape(6, last - first)
        pairs = history[2 * MEMORY * first : 2 * MEMORY * last].reshape(MEMORY, 2, last - first)
        _advance(x, states[n], pairs, values[n], gradient[first:last])


def minimise(
    objective: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    start: np.ndarray,
    owner: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    evaluations: int,
) -> np.ndarray:
    """The best point [variables] found for all problems; `owner` says whose each variable is.

    `objective` maps a point to each problem's value [problems] and the gradient [variables].
    Variables should be in units in which the curvature is about one.
    """
    order, sizes = np.argsort(owner, kind="stable"), np.bincount(owner)
    bounds = np.concatenate([[0], sizes.cumsum()])
    # Each problem's table is contiguous: variable i's entry in row r is at `cell + r * width`.
    cell, width = np.empty_like(order), sizes[owner]
    cell[order] = np.arange(len(order)) + 5 * bounds[owner[order]]
    variables = np.zeros(6 * len(start))
    start = start.clip(low, high)
    for row, values in ((TRIAL, start), (BEST, start), (LOW, low), (HIGH, high)):
        variables[cell + row * width] = values
    states = np.tile([np.inf, 1.0, 0.0, 1.0], (len(sizes), 1))
    history = np.empty(2 * MEMORY * len(start))
    for _ in range(evaluations):
        values, gradient = objective(variables[cell])
        _advance_all(bounds, variables, states, history, values, gradient[order])
    return variables[cell + BEST * width]
