import numpy as np
from scipy.optimize import lsq_linear, rosen, rosen_der

from bpl.inference.lbfgs import minimise


def rosenbrocks(owner):
    def objective(x):
        gradient = np.empty_like(x)
        for n in np.unique(owner):
            gradient[owner == n] = rosen_der(x[owner == n])
        return np.array([rosen(x[owner == n]) for n in np.unique(owner)]), gradient

    return objective


def test_interleaved_problems_are_solved_each_as_if_alone():
    owner, start = np.array([1, 0, 1, 2, 0, 1, 2]), np.array([0.5, -1.2, 0, 2, 1, 0.3, -1])
    free = np.full(7, np.inf)
    np.testing.assert_allclose(
        minimise(rosenbrocks(owner), start, owner, -free, free, 200), 1, atol=1e-3
    )
    together = minimise(rosenbrocks(owner), start, owner, -free, free, 15)
    own = np.zeros(3, int)
    alone = minimise(rosenbrocks(own), start[owner == 1], own, -free[:3], free[:3], 15)
    assert (alone == together[owner == 1]).all()


def test_bounded_least_squares_match_scipy():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        a, b, limit = rng.normal(size=(20, 8)), 3 * rng.normal(size=20), np.full(8, 0.5)

        def objective(x, a=a, b=b):
            return np.array([0.5 * ((a @ x - b) ** 2).sum()]), a.T @ (a @ x - b)

        found = minimise(objective, np.zeros(8), np.zeros(8, int), -limit, limit, 80)
        np.testing.assert_allclose(found, lsq_linear(a, b, (-0.5, 0.5), "bvls").x, atol=1e-3)


def test_steps_to_where_the_objective_is_undefined_are_taken_back():
    def objective(x):
        with np.errstate(invalid="ignore"):
            return 10 * x - np.log(x), 10 - 1 / x

    free = np.array([np.inf])
    assert abs(minimise(objective, np.ones(1), np.zeros(1, int), -free, free, 60)[0] - 0.1) < 1e-3
