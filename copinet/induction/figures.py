"""Everything in the panels that could be one object: a part, or parts that belong together."""

from dataclasses import dataclass

import numpy as np

from copinet.induction import shapes
from copinet.induction.grouping import Group, group_parts
from copinet.induction.parts import Part


@dataclass(frozen=True, eq=False)
class Figures:
    """Each array has a row for each figure."""

    panels: int

    panel: np.ndarray
    parts: np.ndarray  # a bit for each of its panel's parts
    whole: np.ndarray  # bool: these divide each panel's ink among them
    colour: np.ndarray  # [figures, 3]
    centre: np.ndarray  # complex, in panel sides from the panel's centre
    radius: np.ndarray
    corners: np.ndarray
    spectrum: np.ndarray  # complex [figures, rings, harmonics]


def find_figures(panels: list[list[Part]]) -> Figures:
    # Where shapes have outlines, these say what is one object.
    framed = any(part.framed for parts in panels for part in parts)
    rows = []
    for panel, parts in enumerate(panels):
        if not parts:
            continue
        extents = np.array([shapes.reach(part.solid) + part.pixel / 2 for part in parts])
        wholes: list[Group] = [(place,) for place in range(len(parts))]
        others: list[Group] = []
        if len(parts) > 1 and not framed:
            wholes, others = group_parts(parts, extents)
        for group in dict.fromkeys(wholes + others):
            described = _describe([parts[place] for place in group], extents[list(group)].max(0))
            rows.append((panel, sum(1 << place for place in group), group in wholes, *described))
    if not rows:  # one figure in no panel, which gives the arrays their shapes
        dot = Part(np.array([0j, 0.01]), np.ones(2), np.zeros(3), 0.01)
        rows.append((-1, 0, False, *_describe([dot], shapes.reach(dot.points) + 0.01)))
    panel_of, bits, whole, colour, extent, exact, corners, spectra = map(
        np.array, zip(*rows, strict=True)
    )
    centre, radius = shapes.enclosing_circle(extent)
    radius = np.where(exact > 0, exact, radius)
    return Figures(len(panels), panel_of, bits, whole, colour, centre, radius, corners, spectra)


def _describe(parts: list[Part], extents: np.ndarray) -> tuple:
    points = np.concatenate([part.points for part in parts])
    cover = np.concatenate([part.cover for part in parts])
    first, corners = parts[0], 0
    area = cover.sum() * first.pixel**2
    if len(parts) == 1:
        filled = area / shapes.hull_area(extents)
        corners = shapes.corners(points, cover, filled, 0.8 if first.pen else 0.91)
    exact = shapes.polygon_radius(area, corners, first.pen) if corners else 0.0
    spectrum = first.spectrum if len(parts) == 1 else shapes.spectrum(points, cover)
    return first.colour, extents, exact, corners, spectrum
