"""Thin an image and trace its skeleton as an undirected graph."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import ndimage
from skimage.morphology import thin

from bpl.splines import arc_lengths

LARGEST_FLAW = 2  # pixels: a hole this small is filled, not a loop
SPUR = 1.5  # a dead end shorter than this many half-widths of the line is a thinning artefact

Pixel = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Edge:
    """A line between two nodes, which may be the same. A dot is an edge of one point."""

    ends: tuple[int, int]
    path: np.ndarray  # [points, 2] x and y, from ends[0] to ends[1]

    @cached_property
    def length(self) -> float:
        return float(arc_lengths(self.path)[-1])


def _neighbours(skeleton: np.ndarray) -> dict[Pixel, list[Pixel]]:
    """Touching pixels. A diagonal counts only where no right-angled step joins the two."""
    pixels = dict.fromkeys(map(tuple, np.argwhere(skeleton).tolist()))
    return {
        (r, c): [
            (r + down, c + right)
            for down in (-1, 0, 1)
            for right in (-1, 0, 1)
            if (down or right)
            and (r + down, c + right) in pixels
            and not (down and right and ((r + down, c) in pixels or (r, c + right) in pixels))
        ]
        for r, c in pixels
    }


def _trace(skeleton: np.ndarray) -> list[list[Pixel]]:
    """Chains of pixels from one end or junction to the next, then rings and dots."""
    neighbours = _neighbours(skeleton)
    chains = [[pixel] for pixel, near in neighbours.items() if not near]
    walked: set[tuple[Pixel, Pixel]] = set()
    for first in sorted(neighbours, key=lambda pixel: len(neighbours[pixel]) == 2):
        for second in neighbours[first]:
            if (first, second) in walked:
                continue
            chain = [first, second]
            while len(near := neighbours[chain[-1]]) == 2 and chain[-1] != first:
                chain.append(near[near[0] == chain[-2]])
            walked.update(pairwise(chain), pairwise(chain[::-1]))
            chains.append(chain)
    return chains


def degrees(edges: list[Edge]) -> Counter[int]:
    return Counter(node for edge in edges for node in edge.ends)


def _drop_spurs(edges: list[Edge], radius: np.ndarray) -> list[Edge]:
    degree, kept = degrees(edges), []
    for edge in sorted(edges, key=lambda edge: edge.length):
        tip, root = sorted(edge.ends, key=degree.__getitem__)
        if degree[tip] == 1 and degree[root] > 2 and edge.length < SPUR * radius[root]:
            degree[root] -= 1
        else:
            kept.append(edge)
    return kept


def _merge_junctions(edges: list[Edge], nodes: np.ndarray, radius: np.ndarray) -> list[Edge]:
    """Thinning splits a crossing in two. Junctions whose inscribed discs overlap are one."""
    degree, group, kept = degrees(edges), np.arange(len(nodes)), []
    for edge in edges:
        a, b = edge.ends
        if (
            group[a] != group[b]
            and min(degree[a], degree[b]) > 2
            and edge.length <= radius[a] + radius[b]
        ):
            group[group == group[b]] = group[a]
        else:
            kept.append(edge)

    def reconnect(edge: Edge) -> Edge:
        a, b = (int(group[node]) for node in edge.ends)
        if len(edge.path) == 1:
            return edge
        first, last = nodes[group == a].mean(0), nodes[group == b].mean(0)
        return Edge((a, b), np.vstack([first, edge.path[1:-1], last]))

    return [reconnect(edge) for edge in kept]


def skeleton_graph(image: np.ndarray) -> list[Edge]:  # bool [105, 105]
    """The edges of an image's skeleton. Every blot of ink has at least one."""
    holes, _ = ndimage.label(~image)
    filled = image | (np.bincount(holes.ravel())[holes] <= LARGEST_FLAW)
    chains = _trace(thin(filled))
    ends = sorted({pixel for chain in chains for pixel in (chain[0], chain[-1])})
    number = {pixel: n for n, pixel in enumerate(ends)}
    depth = np.asarray(ndimage.distance_transform_edt(filled))
    radius = np.array([depth[pixel] for pixel in ends])

    def points(pixels: list[Pixel]) -> np.ndarray:
        return np.array(pixels, float)[:, ::-1] * [1, -1]

    edges = [Edge((number[chain[0]], number[chain[-1]]), points(chain)) for chain in chains]
    return _merge_junctions(_drop_spurs(edges, radius), points(ends), radius)
