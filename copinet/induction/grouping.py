"""Parts of one colour that may be seen as one figure, by proximity or by symmetry."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from copinet.induction import shapes
from copinet.induction.palette import same_colour
from copinet.induction.parts import Part

MAX_GROUPS = 24  # of a panel

# Lengths are in panel sides.
_GAPS = 0.024, 0.05  # between parts that all but touch, and that are close
_PAIR = 0.34  # the farthest apart that two parts make a pair
_SMALL = 0.075  # the largest radius of a pair's parts
_SYMMETRY = 0.02  # by which a ring's parts may be out of place
_CONGRUENT = 0.08  # as `shapes.distances`
_CHAIN, _RING = 4, 6  # so many parts that all but touch, or lie in a ring, are never seen apart

Group = tuple[int, ...]


def group_parts(parts: list[Part], extents: np.ndarray) -> tuple[list[Group], list[Group]]:
    """Groups that divide the parts among them, and other groups, the likeliest first."""
    centres, radii = shapes.enclosing_circle(extents)
    apart = np.abs(centres[:, None] - centres)
    coloured = same_colour(np.array([part.colour for part in parts]))
    gaps = _gaps(parts, coloured & (apart - radii[:, None] - radii < _GAPS[-1]))
    touching, close = (_clusters(gaps < gap) for gap in _GAPS)
    symmetric = sorted(
        _symmetric(parts, centres, radii, coloured),
        key=lambda group: (-len(group), apart[np.ix_(group, group)].max(), group),
    )
    wholes: list[Group] = []
    firm = [each for each in symmetric if len(each) >= _RING]
    firm += [each for each in touching if len(each) >= _CHAIN]
    bound: set[int] = set()
    for group in sorted(firm, key=len, reverse=True):
        if bound.isdisjoint(group):
            wholes.append(group)
            bound.update(group)
    wholes += [(place,) for place in range(len(parts)) if place not in bound]
    others = [each for each in symmetric if len(each) >= _RING or bound.isdisjoint(each)]
    return wholes, (touching + close + others)[:MAX_GROUPS]


def _gaps(parts: list[Part], near: np.ndarray) -> np.ndarray:  # [parts, parts]
    gaps = np.full(near.shape, np.inf)
    samples = [part.solid[:: 1 + len(part.solid) // 300] for part in parts]
    for first, second in zip(*np.nonzero(np.triu(near, 1)), strict=True):
        gaps[first, second] = np.abs(samples[first][:, None] - samples[second]).min()
    return gaps


def _clusters(linked: np.ndarray) -> list[Group]:
    if not linked.any():
        return []
    count, cluster = connected_components(linked, directed=False)
    groups = (tuple(np.flatnonzero(cluster == each).tolist()) for each in range(count))
    return [group for group in groups if len(group) > 1]


def _symmetric(
    parts: list[Part], centres: np.ndarray, radii: np.ndarray, coloured: np.ndarray
) -> set[Group]:
    """Congruent parts that face each other across one centre: pairs and rings."""
    areas = np.log([part.cover.sum() for part in parts])
    unlike = shapes.distances(np.array([part.spectrum for part in parts]), np.ones(len(parts)))[2]
    alike = coloured & (np.abs(areas[:, None] - areas) < 0.5) & (unlike < _CONGRUENT)
    found: set[Group] = set()
    for first, second in combinations(range(len(parts)), 2):
        if not alike[first, second]:
            continue
        width = abs(centres[first] - centres[second])
        if width < _PAIR and max(radii[first], radii[second]) < _SMALL:
            found.add((first, second))
        offsets = centres - (centres[first] + centres[second]) / 2
        ring = np.flatnonzero(alike[first] & (np.abs(np.abs(offsets) - width / 2) < _SYMMETRY))
        if len(ring) > 3:
            ring = ring[(np.abs(offsets[ring, None] + offsets[ring]) < 2 * _SYMMETRY).any(1)]
            if len(ring) >= _RING or (len(ring) > 3 and width < 1.4 * _PAIR):
                found.add(tuple(ring.tolist()))
    return found
