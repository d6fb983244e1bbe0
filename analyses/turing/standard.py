"""One form for every drawing, whatever its resolution, pen, size and place."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage.measure import perimeter

from bpl import splines
from bpl.parsing.skeleton import Edge, skeleton_graph
from omniglot import IMAGE_SIZE

FINE = 2  # ink is measured and redrawn at this many times the canvas's resolution
# Lengths in pixels of the canvas.
WIDEST_PEN = 6.5  # every line is grown to this, so that all pens close the same gaps
ROUNDING = 1.2  # blurs away the steps of coarse pixels
SMOOTHING = 1.5  # along the skeleton
SIDE = 70.0  # the longer side of a standard drawing
PEN = 4.5  # of a redrawn one


def standard_lines(image: np.ndarray) -> list[Edge]:  # bool [side, side]: a whole frame
    """The smoothed skeleton, centred on (0, 0) and scaled to a longer side of `SIDE`."""
    edges = skeleton_graph(_same_ink(image))
    points = np.concatenate([edge.path for edge in edges])
    centre = (points.max(0) + points.min(0)) / 2
    scale = SIDE / max(np.ptp(points, axis=0).max(), WIDEST_PEN)
    return [Edge(edge.ends, evenly(scale * (smooth(edge.path) - centre))) for edge in edges]


def redraw(lines: list[Edge]) -> np.ndarray:  # bool [105, 105]
    canvas = Image.new("L", (FINE * IMAGE_SIZE,) * 2)
    pen = ImageDraw.Draw(canvas)
    for x, y in np.concatenate([line.path for line in lines]):
        pen.circle((FINE * (IMAGE_SIZE / 2 + x), FINE * (IMAGE_SIZE / 2 - y)), FINE * PEN / 2, 255)
    return np.asarray(canvas.reduce(FINE)) > 127


def _same_ink(image: np.ndarray) -> np.ndarray:  # bool [side, side] -> [105, 105]
    grey = Image.fromarray(image).convert("L")
    ink = np.asarray(grey.resize((FINE * IMAGE_SIZE,) * 2, Image.Resampling.BILINEAR)) > 127
    width = 2 * ink.sum() / max(perimeter(ink), 1)
    growth = max(FINE * WIDEST_PEN - width, 0) / 2
    cover = np.clip(growth + 1 - ndimage.distance_transform_edt(~ink), 0, 1)
    coarse = cover.reshape(IMAGE_SIZE, FINE, IMAGE_SIZE, FINE).mean((1, 3))
    return ndimage.gaussian_filter(coarse, ROUNDING) > 0.5


def evenly(path: np.ndarray) -> np.ndarray:
    """A point about every pixel."""
    return splines.resample(path, round(splines.arc_lengths(path)[-1]) + 1)


def smooth(path: np.ndarray) -> np.ndarray:  # [points, 2], with the same ends
    even = evenly(path)
    even[1:-1] = ndimage.gaussian_filter1d(even, SMOOTHING, axis=0, mode="nearest")[1:-1]
    return even
