"""What a set of marks looks like from a point: its moments in three windows."""

import numpy as np
from numba import float32

from bpl.jit import compiled
from bpl.marks.points import END, JUNCTION, Marks

RADII = (2.5, 5.0, 10.0)
# A window's rows. Three scalars: the amount of line, of ends and of junctions. A vector, towards
# the line. Two axes, each as a doubled angle: along which the line lies, and along which it runs.
AMOUNT, ENDS, JUNCTIONS, TOWARDS, LIES, RUNS = 0, 1, 2, 3, 5, 7
WINDOW = 9
ROWS = WINDOW * len(RADII)


@compiled
def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:  # [d, m], [d, n] -> [m, n]
    table = np.zeros((a.shape[1], b.shape[1]), np.float32)
    for m in range(a.shape[1]):
        row = table[m]
        for d in range(len(a)):
            here, there = a[d, m], b[d]
            for n in range(len(row)):
                row[n] += (here - there[n]) ** 2
    return table


@compiled
def stretches(marks: Marks, moved: np.ndarray) -> np.ndarray:  # [2, marks] -> [marks]
    """By what factor the line at each mark is longer once the marks have moved."""
    factors = np.empty(moved.shape[1], np.float32)
    for m in range(len(factors)):
        before, after = marks.links[0, m], marks.links[1, m]
        new = old = 1.0
        for axis in range(2):
            new += (moved[axis, after] - moved[axis, before]) ** 2
            old += (marks.points[axis, after] - marks.points[axis, before]) ** 2
        factors[m] = np.sqrt(new / old)
    return factors


@compiled
def _powers(marks: Marks, moved: np.ndarray) -> np.ndarray:  # [WINDOW, marks]
    """What each mark adds to a window that is centred on the origin."""
    table, lengths = np.empty((WINDOW, moved.shape[1]), np.float32), stretches(marks, moved)
    for m in range(len(lengths)):
        x, y, length = moved[0, m], moved[1, m], lengths[m] * marks.lengths[m]
        before, after = marks.links[0, m], marks.links[1, m]
        across, up = moved[0, after] - moved[0, before], moved[1, after] - moved[1, before]
        share = length / (across**2 + up**2 + 1)
        table[AMOUNT, m] = length
        table[ENDS, m], table[JUNCTIONS, m] = marks.traits[END, m], marks.traits[JUNCTION, m]
        table[TOWARDS, m], table[TOWARDS + 1, m] = length * x, length * y
        table[LIES, m], table[LIES + 1, m] = length * (x * x - y * y), length * 2 * x * y
        table[RUNS, m], table[RUNS + 1, m] = share * (across**2 - up**2), share * 2 * across * up
    return table


@compiled
def surroundings(marks: Marks, moved: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The marks, lying at `moved` [2, marks], seen from each of `at` [2, n]: [ROWS, n], near 1."""
    squared, powers = squared_distances(moved, at), _powers(marks, moved)
    seen, window = np.empty((ROWS, at.shape[1]), np.float32), np.empty_like(squared)
    for r, radius in enumerate(RADII):
        narrowness, heights, distances = float32(0.125 / radius**2), window.ravel(), squared.ravel()
        for i in range(len(heights)):  # close to a Gaussian, and much cheaper
            heights[i] = max(float32(1) - narrowness * distances[i], float32(0)) ** 4
        sums = seen[WINDOW * r : WINDOW * (r + 1)]
        np.dot(powers, window, sums)
        for n in range(at.shape[1]):
            x, y, amount = at[0, n], at[1, n], sums[AMOUNT, n]
            sum_x, sum_y, share = sums[TOWARDS, n], sums[TOWARDS + 1, n], 2 / (amount + radius)
            sums[LIES, n] -= 2 * (x * sum_x - y * sum_y) - (x * x - y * y) * amount
            sums[LIES + 1, n] -= 2 * (x * sum_y + y * sum_x - x * y * amount)
            sums[AMOUNT, n], sums[JUNCTIONS, n] = 2 * amount * share - 2.5, sums[JUNCTIONS, n] / 3
            for axis in range(2):
                towards = sums[TOWARDS + axis, n] - at[axis, n] * amount
                sums[TOWARDS + axis, n] = towards * share * (1.5 / radius)
                sums[LIES + axis, n] *= share * (1 / radius**2)
                sums[RUNS + axis, n] *= share
    return seen
