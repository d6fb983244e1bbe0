"""Random walks that cover a skeleton graph, guided to go where a pen would."""

import math
import random
from collections import defaultdict

import numpy as np

from bpl import splines
from bpl.parsing.skeleton import Edge

LIFT, RETRACE = 45.0, 90.0  # lifting the pen, and going over a line again, as turns in degrees
TEMPERATURES = (8.0, 15.0, 30.0)  # degrees; each walk takes one, from careful to adventurous
OVERLAP = 14.0  # pixels; an edge this short may be where two lines cross, so both can use it
LOOK_AHEAD = 8.0  # pixels over which an edge's heading is measured

# Step 2n goes forward along edge n and step 2n + 1 goes back, so `step ^ 1` is a step's reverse.
Route = tuple[int, ...]  # one stroke
Walk = tuple[Route, ...]


def _step_path(edges: list[Edge], step: int) -> np.ndarray:
    return edges[step // 2].path[:: -1 if step % 2 else 1]


def route_path(edges: list[Edge], route: Route) -> tuple[np.ndarray, np.ndarray]:
    """A stroke's points [n, 2], and the distances along it [steps - 1] at which it meets nodes."""
    lengths = np.array([edges[step // 2].length for step in route])
    return np.concatenate([_step_path(edges, step) for step in route]), lengths.cumsum()[:-1]


def _heading(path: np.ndarray) -> float:
    x, y = splines.interpolate(path, splines.arc_lengths(path), np.array(LOOK_AHEAD)) - path[0]
    return math.degrees(math.atan2(y, x))


class _Walker:
    def __init__(self, edges: list[Edge], rng: random.Random) -> None:
        self.rng, self.count = rng, len(edges)
        self.lengths = [edge.length for edge in edges]
        self.origin = [node for edge in edges for node in edge.ends]
        self.heading = [_heading(_step_path(edges, step)) for step in range(2 * len(edges))]
        self.exits: dict[int, list[int]] = defaultdict(list)
        for step, node in enumerate(self.origin):
            self.exits[node].append(step)

    def _fresh(self, node: int, left: set[int]) -> list[int]:
        return [step for step in self.exits[node] if step // 2 in left]

    def _first_step(self, left: set[int], guided: bool) -> int:
        """A guided pen comes down where few lines that are still to be drawn meet."""
        steps = [2 * edge + back for edge in sorted(left) for back in (0, 1)]
        weights = [len(self._fresh(self.origin[step], left)) ** -3 for step in steps]
        return self.rng.choices(steps, weights if guided else None)[0]

    def _next_step(self, route: list[int], left: set[int], temperature: float) -> int | None:
        back = route[-1] ^ 1
        turns: dict[int | None, float] = {None: LIFT}
        for step in self.exits[self.origin[back]]:
            turn = abs((self.heading[step] - self.heading[back]) % 360 - 180)
            if step // 2 in left:
                turns[step] = turn
            elif self._fresh(self.origin[step ^ 1], left):
                crossing = self.lengths[step // 2] < OVERLAP and len(route) < 2 * self.count
                turns[step] = min(turn, RETRACE) if crossing else RETRACE
        weights = [math.exp(-turn / temperature) for turn in turns.values()]
        return self.rng.choices(list(turns), weights)[0]

    def walk(self, guided: bool = True) -> Walk:
        temperature = self.rng.choice(TEMPERATURES) if guided else math.inf
        left, routes = set(range(self.count)), []
        while left:
            route: list[int] = []
            step: int | None = self._first_step(left, guided)
            while step is not None:
                if step // 2 in left:
                    left.remove(step // 2)
                    needed = len(route) + 1
                route.append(step)
                step = self._next_step(route, left, temperature)
            del route[needed:]  # retracing that led to nothing new
            routes.append(tuple(route))
        return tuple(routes)


def _unordered(walk: Walk) -> Walk:
    return tuple(sorted(min(route, tuple(step ^ 1 for step in route[::-1])) for route in walk))


def random_walks(edges: list[Edge], count: int, seed: int) -> list[Walk]:
    """The distinct ones among `count` walks. Order and direction are left to the search."""
    walker = _Walker(edges, random.Random(seed))
    return list(dict.fromkeys(_unordered(walker.walk()) for _ in range(count)))


def unguided_walk(edges: list[Edge], seed: int) -> list[np.ndarray]:
    """Pen paths [points, 2] of a walk to which every start, turn and lift is equally likely."""
    walk = _Walker(edges, random.Random(seed)).walk(guided=False)
    return [route_path(edges, route)[0] for route in walk]
