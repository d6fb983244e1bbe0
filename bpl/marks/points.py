"""An image as marks: evenly spaced points on its skeleton, in a frame of standard size."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from bpl import splines
from bpl.parsing.skeleton import Edge, degrees, skeleton_graph

SPACING = 3.5  # between marks, in the standard frame
SPREAD = 16.0  # of a typical character's ink about its centre, in pixels
SPREAD_FLOOR = 4.0  # pixels; a dot is not blown up to a character's size
SIZE_KEPT = 0.4  # the power of a character's size that the frame leaves
ASPECT_KEPT = 0.5  # the share of each axis's variance that is taken from both
CROWD = 4.0  # marks this close share their weight, so that a dot counts as much as a scribble
SMALL_PIECE = 20.0  # length of line below which a separate piece is more dot than line

END, JUNCTION, SMALL, THICKNESS, LOOP = range(5)


class Marks(NamedTuple):
    """All is float32 but `links`."""

    points: np.ndarray  # [2, marks] x and y in the standard frame
    links: np.ndarray  # [2, marks] the marks before and after on its line, or itself
    lengths: np.ndarray  # [marks] of the line that each stands for
    weights: np.ndarray  # [marks] how much each counts
    traits: np.ndarray  # [5, marks] from END to LOOP: what no movement changes


@dataclass(frozen=True, eq=False)
class Frame:
    """Where a character lies on the canvas, in pixels."""

    centre: np.ndarray  # [2]
    spread: np.ndarray  # [2]

    @property
    def unit(self) -> np.ndarray:  # [2] pixels in one unit of the standard frame
        variance = (1 - ASPECT_KEPT) * self.spread**2 + ASPECT_KEPT * (self.spread**2).mean()
        unit = np.sqrt(variance) / SPREAD
        return unit / unit.prod() ** (SIZE_KEPT / 2)


def _along(edges: list[Edge], spacing: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points [marks, 2], the length that each stands for, and its edge."""
    counts = np.array([max(round(edge.length / spacing), 1) for edge in edges])
    lengths = np.array([edge.length for edge in edges]) / counts
    points = [
        splines.interpolate(edge.path, splines.arc_lengths(edge.path), (np.arange(n) + 0.5) * step)
        for edge, n, step in zip(edges, counts, lengths, strict=True)
    ]
    owner = np.arange(len(edges)).repeat(counts)
    return np.concatenate(points), lengths.clip(min=1)[owner], owner


def _shares(points: np.ndarray, lengths: np.ndarray) -> np.ndarray:  # [marks]
    squared = ((points[:, None] - points) ** 2).sum(-1)
    return lengths * CROWD / (np.exp(-0.5 * squared / CROWD**2) @ lengths)


def _frame(edges: list[Edge]) -> Frame:
    points, lengths, _ = _along(edges, SPACING)
    weights = _shares(points, lengths)
    centre = np.average(points, 0, weights)
    return Frame(centre, np.sqrt(np.average((points - centre) ** 2, 0, weights) + SPREAD_FLOOR**2))


def read_marks(image: np.ndarray) -> tuple[Marks, Frame]:  # bool [105, 105]
    edges = skeleton_graph(image)
    frame = _frame(edges)
    unit = np.sqrt(frame.unit.prod())
    on_canvas, lengths, edge = _along(edges, SPACING * unit)
    points, lengths = (on_canvas - frame.centre) / frame.unit, lengths / unit

    own = np.arange(len(edge))
    outermost = np.stack([np.diff(edge, prepend=-1), np.diff(edge, append=-1)]) != 0
    links = np.where(outermost, own, [own - 1, own + 1])
    degree = degrees(edges)
    meeting = outermost * np.array([[degree[node] for node in one.ends] for one in edges])[edge].T

    at = tuple(np.rint([-on_canvas[:, 1], on_canvas[:, 0]]).astype(int))
    piece = ndimage.maximum_filter(ndimage.label(image, np.ones((3, 3)))[0], 3)[at]
    holes = ndimage.binary_fill_holes(image) & ~image
    traits = np.empty((5, len(edge)))
    traits[END], traits[JUNCTION] = (meeting == 1).sum(0), (meeting > 2).sum(0)
    traits[SMALL] = 1 / (1 + (np.bincount(piece, lengths)[piece] / SMALL_PIECE) ** 2)
    traits[THICKNESS] = np.log(ndimage.uniform_filter(image * 2.0, 9)[at].clip(min=0.1))
    traits[LOOP] = ndimage.maximum_filter(holes, 9)[at]
    weights = _shares(points, lengths)
    single = [np.array(a, np.float32, order="C") for a in (points.T, lengths, weights, traits)]
    return Marks(single[0], links, *single[1:]), frame
