"""Correspondence: which figure of each panel is the same object.

A beam search proposes the tracks that are shortest to describe by repetition alone. The model's
evidence then decides how many of them to keep.
"""

import numpy as np

from copinet.induction.figures import Figures
from copinet.induction.language import COPIES, SYMBOL
from copinet.induction.likeness import Likeness
from copinet.induction.readings import ATTRIBUTES, FRESH, SLIP, UNREAD
from copinet.problems.settings import CONTEXT

MAX_TRACKS = 5
MISSING = -1  # in place of a figure

_BEAM = 200
_PART = 5.0, 1.0  # nats saved for each part that a track explains: one search with each
_GROWTH = 2.0  # nats for a figure e times as large as the track's first

_WEIGHTS = np.stack([rule.weights for rule in COPIES]).astype(np.float32)  # [rules, cells, cells]
_PRIOR = SYMBOL * np.array([rule.length for rule in COPIES], np.float32)


def propose_tracks(figures: Figures, alike: Likeness) -> list[np.ndarray]:  # [tracks, panels]
    """Each track's figure in each panel: eight of context, then the options."""
    grouped = (np.bitwise_count(figures.parts) > 1).any()
    return [_tracks(_Search(figures, alike, part), figures.panels) for part in _PART[: 1 + grouped]]


def _tracks(search: "_Search", panels: int) -> np.ndarray:
    used, tracks, states = np.zeros(CONTEXT, int), list[np.ndarray](), []
    while len(tracks) < MAX_TRACKS:
        paths, costs = np.zeros((1, 0), int), search.start
        for cell in range(CONTEXT):
            paths, costs, _ = search.extend(paths, costs, search.free(cell, used[cell]))
        if (paths[0] == MISSING).sum() > 2:
            break
        used |= search.parts[paths[0]]
        tracks.append(paths[0])
        states.append(costs[:1])
    options = range(CONTEXT, panels)
    endings = [search.endings(tracks, states, panel) for panel in options]
    return np.column_stack([np.reshape(tracks, (-1, CONTEXT)), *endings]).astype(int)


class _Search:
    def __init__(self, figures: Figures, alike: Likeness, part: float) -> None:
        self.panel, self.names = figures.panel, list(alike)
        # A last row and column stand for MISSING, which is like nothing.
        self.same = np.pad(np.stack(list(alike.values()), -1), ((0, 1), (0, 1), (0, 0)))
        self.parts = np.append(figures.parts, 0)
        self.gain = part * np.bitwise_count(self.parts)
        self.size = np.append(np.log(figures.radius), np.nan)
        self.unread = np.array([UNREAD.get(name, 0) for name in self.names], np.float32)[:, None]
        self.start = np.tile(_PRIOR, (1, len(self.names), 1))  # [paths, readings, rules]

    def free(self, panel: int, used: int) -> np.ndarray:
        (own,) = np.nonzero((self.panel == panel) & (self.parts[:-1] & used == 0))
        return np.append(own, MISSING)

    def extend(
        self, paths: np.ndarray, costs: np.ndarray, choices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The best paths with one of `choices` added, their costs by rule, and their totals."""
        cell = paths.shape[1]
        weights = _WEIGHTS[:, cell, :cell]
        same = self.same[paths[:, None], choices[:, None]].astype(np.float32)
        repeated = np.tensordot(same, weights, (2, 1))  # [paths, choices, readings, rules]
        chance = (1 - SLIP) * repeated + (1 - (1 - SLIP) * weights.sum(1)) * np.float32(FRESH)
        costs = (costs[:, None] - np.log(chance) + self.unread).reshape(-1, *costs.shape[1:])
        paths = np.column_stack([paths.repeat(len(choices), 0), np.tile(choices, len(paths))])
        best = dict(zip(self.names, costs.min(2).T, strict=True))
        totals = sum(
            np.min([sum(best[name] for name in way) for way in ways if way[0] in best], axis=0)
            for ways in ATTRIBUTES.values()
        )
        growth = np.nan_to_num(np.abs(self.size[paths] - self.size[paths[:, :1]]), nan=1)
        totals = totals + (_GROWTH * growth - self.gain[paths]).sum(1)
        kept = np.argsort(totals, kind="stable")[:_BEAM]
        return paths[kept], costs[kept], totals[kept]

    def endings(self, tracks: list[np.ndarray], states: list[np.ndarray], panel: int) -> np.ndarray:
        """The best way to share an option's parts among the tracks."""
        chosen, used, totals = np.zeros((1, 0), int), np.zeros(1, int), np.zeros(1)
        for track, state in zip(tracks, states, strict=True):
            paths, _, costs = self.extend(track[None], state, self.free(panel, 0))
            ends = paths[:, -1]
            joint = np.where(used[:, None] & self.parts[ends], np.inf, totals[:, None] + costs)
            kept = np.argsort(joint, axis=None, kind="stable")[:_BEAM]
            before, end = np.divmod(kept, len(ends))
            chosen = np.column_stack([chosen[before], ends[end]])
            used, totals = used[before] | self.parts[ends[end]], joint.ravel()[kept]
        return chosen[0]
