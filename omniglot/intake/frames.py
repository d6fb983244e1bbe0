"""Find the rectangle that a drawing was put in: a picture on a margin, or a ruled box."""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.segmentation import clear_border

from omniglot.intake.paper import SIDES, Page
from omniglot.intake.style import EIGHT_WAYS

IN_A_BOX = (
    "has a ruled box that is empty, or that the drawing reaches. Erase the box or, if it belongs "
    "to the character, draw it thicker."
)
_SMALLEST = 48  # pixels along a side
_THIN = 30  # a box is over this many times as wide as its line; printed letters are bolder
_CORNERWARDS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])  # clockwise from the top left


def inside_margin(picture: Image.Image) -> np.ndarray:  # [4] left, top, right, bottom
    """All of a picture or, if it lies on a margin of one colour as a saved plot does, that part."""
    whole, step = np.array([0, 0, *picture.size]), max(picture.size) // 700 + 1
    if min(picture.size) < _SMALLEST * step:
        return whole
    sample = picture.resize([side // step for side in picture.size], Image.Resampling.NEAREST)
    grey = np.asarray(sample.convert("L"), np.int16)
    other = abs(grey - grey[0, 0]) > 12
    if np.ptp(np.concatenate([grey[side] for side in SIDES])) > 4 or other.mean() < 0.15:
        return whole
    rows, columns = (
        np.flatnonzero(counts > 0.2 * counts.max()) for counts in (other.sum(1), other.sum(0))
    )
    box = np.array([columns[0] + 2, rows[0] + 2, columns[-1] - 1, rows[-1] - 1])
    inside = np.s_[box[1] : box[3], box[0] : box[2]]
    if min(box[2:] - box[:2]) < _SMALLEST or other[inside].mean() < 0.7:
        return whole
    square = np.concatenate([other[inside][side] for side in SIDES]).mean() > 0.97
    return box * step if square and np.ptp(grey[inside]) > 64 else whole  # not a bar, such as an l


def inside_box(page: Page) -> np.ndarray | None:  # [4] left, top, right, bottom
    """The upright rectangle within four thin lines, straighter than a hand draws them."""
    box = _inside_lines(page.darkness > 0.35)
    # Fainter lines that run off the picture are the paper's ruling.
    return _inside_lines(clear_border(page.darkness > 0.12)) if box is None else box


def _inside_lines(ink: np.ndarray) -> np.ndarray | None:  # bool [height, width] -> [4]
    labels, count = ndimage.label(ink, EIGHT_WAYS)
    if not count:
        return None
    sizes = [min(labels[piece].shape) for piece in ndimage.find_objects(labels)]
    if (side := max(sizes)) < max(_SMALLEST, min(labels.shape) // 4):
        return None
    line = labels == 1 + np.argmax(sizes)
    paper = ndimage.label(np.pad(~line, 1, constant_values=True))[0]
    enclosed = paper[1:-1, 1:-1] != paper[0, 0]
    if enclosed.sum() < 0.6 * side**2:
        return None
    # Opening takes off what sticks out, such as the ticks of a plot.
    points = np.argwhere(ndimage.grey_opening(enclosed, side // _THIN | 3))[:, ::-1]
    corners = points[(points @ _CORNERWARDS.T).argmax(0)]
    along = np.roll(corners, -1, 0) - corners
    inwards = along[:, ::-1] * [-1, 1] / np.hypot(*along.T)[:, None].clip(1)
    # [sides, places along each, depths]: the line's pixels, from outside the corners' edges inwards
    depths = np.arange(-side // 16, side // 16)
    places = corners[:, None] + np.linspace(0.1, 0.9, 40)[:, None] * along[:, None]
    across = places[:, :, None] + depths[:, None] * inwards[:, None, None]
    inked = ndimage.map_coordinates(line, np.moveaxis(across, -1, 0)[::-1], order=0)
    bend = np.percentile(abs(depths[inked.argmax(2)]), 75, axis=1).max()
    width = np.median(inked.sum(2), axis=1).max()
    if bend > 1 + side / 200 or width * _THIN > side:
        return None
    (x, y), inset = corners.T, int(width + bend) + 3
    box = np.array([x[[0, 3]].max(), y[:2].max(), x[1:3].min() + 1, y[2:].min() + 1])
    box += [inset, inset, -inset, -inset]
    return box if np.prod((box[2:] - box[:2]).clip(0)) > 0.6 * len(points) else None
