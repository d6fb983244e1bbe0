"""Put a picture's drawing on the canvas: as it is framed, or centred and drawn again."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from cogmodels.errors import UserError
from omniglot.intake.frames import IN_A_BOX, inside_box, inside_margin
from omniglot.intake.marks import CROWDED, bounds, drawing_on, extent
from omniglot.intake.paper import BLANK, NOISE, SIDES, resized, scaled, separate
from omniglot.intake.seen import Seen
from omniglot.intake.style import IMAGE_SIZE, in_style, line_length, line_width

SIDE = 64  # pixels that a redrawn pen spans, which is the median of Omniglot's
_WORKING = 5 * IMAGE_SIZE  # pixels along a picture's longer side, at most
_FEWEST_BLOCKS = 24  # along a side; in a coarser picture they are the lines themselves
_FINE = 3  # lines are thinned at this many times the canvas's resolution
_PEN_RADIUS = 2.6  # pixels: a round pen that lays as much ink as Omniglot's
_MOST_LINES = 60  # between ends and junctions


@dataclass(frozen=True, eq=False)
class _Part:
    """The drawing in a part of the picture."""

    cover: np.ndarray  # float [height, width], ink above 0.5
    corner: np.ndarray  # [2] the picture's column and row at the top left
    step: np.ndarray  # [2] its pixels to one of these


def to_canvas(picture: Image.Image) -> Seen:
    part = _within_frames(picture)
    width, height = size = part.step * part.cover.shape[::-1]
    if abs(width / height - 1) < 0.02:
        image = resized(part.cover, (IMAGE_SIZE, IMAGE_SIZE)) > 0.5
        if in_style(image, resized=True) and image.mean() > 0.8 * (part.cover > 0.5).mean():
            return Seen.of(picture, image, "resized", part.corner, size / IMAGE_SIZE)
    return _redrawn(picture, _closer(picture, part))


def check_simple(image: np.ndarray) -> None:  # bool [105, 105]
    """Refuse what has too many parts for a character."""
    skeleton = skeletonize(image)
    padded = np.pad(skeleton, 1)
    steps = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]
    rows, columns = np.nonzero(skeleton)
    ring = np.array([padded[rows + down, columns + right] for down, right in steps])
    branches = (ring & ~np.roll(ring, 1, axis=0)).sum(0)
    if branches[branches != 2].sum() / 2 + (branches == 0).sum() > _MOST_LINES:
        raise UserError(CROWDED)


def _pitch(picture: Image.Image) -> float | None:
    """The side of the blocks, if this is a small image that was enlarged without smoothing."""
    grey = np.asarray(picture.convert("L"))
    gaps = np.concatenate(
        [np.diff(np.flatnonzero(np.diff(grey, axis=axis).any(1 - axis))) for axis in (0, 1)]
    )
    if len(gaps) < 12 or gaps.min() < 3:
        return None
    single = gaps <= gaps.min() + 1
    return float(gaps[single].mean()) if single.mean() > 0.7 else None


def _view(picture: Image.Image, box: np.ndarray) -> tuple[Image.Image, np.ndarray]:
    """A box [4] (left, top, right, bottom), and the picture's pixels [2] to one of its own."""
    size = box[2:] - box[:2]
    working = np.rint(size * min(_WORKING / size.max(), 1)).clip(1).astype(int)
    corners, how = tuple(box.tolist()), Image.Resampling.BOX
    pitch = _pitch(picture.crop(corners)) if IMAGE_SIZE < size.max() < 3 * _WORKING else None
    if pitch and min(picture.size) > _FEWEST_BLOCKS * pitch:
        # A pixel from each block. Those at the edges may have been trimmed.
        working, how = np.ceil(size / pitch - 0.25).astype(int), Image.Resampling.NEAREST
    return picture.resize(working.tolist(), how, corners), size / working


def _look(picture: Image.Image, box: np.ndarray) -> _Part:
    view, step = _view(picture, box)
    return _Part(drawing_on(separate(view)), box[:2], step)


def _in_picture(box: np.ndarray, corner: np.ndarray, step: np.ndarray) -> np.ndarray:  # [4]
    return (corner + step * box.reshape(2, 2)).round().astype(int).ravel()


def _within_frames(picture: Image.Image) -> _Part:
    """The first look, which leaves out a margin, a ruled box and whatever is outside them."""
    view, step = _view(picture, box := inside_margin(picture))
    if (inner := inside_box(page := separate(view))) is None:
        return _Part(drawing_on(page), box[:2], step)
    try:
        part = _look(picture, _in_picture(inner, box[:2], step))
    except UserError as error:
        if str(error) in (BLANK, NOISE):
            raise UserError(IN_A_BOX) from error
        raise
    if any((part.cover[side] > 0.5).any() for side in SIDES):
        raise UserError(IN_A_BOX)
    return part


def _closer(picture: Image.Image, part: _Part) -> _Part:
    """A second look at a small drawing on a large page, whose detail the first one lost."""
    ink = part.cover > 0.5
    side = extent(ink)
    if part.step.max() < 1.5 or side > _FINE * SIDE * 2 // 3:
        return part
    rows, columns = bounds(ink, side // 4 + 2)
    box = np.minimum([[columns.start, rows.start], [columns.stop, rows.stop]], ink.shape[::-1])
    return _look(picture, _in_picture(box, part.corner, part.step))


def _redrawn(picture: Image.Image, part: _Part) -> Seen:
    ink = part.cover > 0.5
    box = bounds(ink, 2)
    side, length, width = extent(ink), line_length(ink), line_width(ink)
    if side < 5 <= 0.05 * max(ink.shape):
        raise UserError(BLANK)
    if length < 5.5 * width:  # a disc's is 5.1 times
        raise UserError("is one solid blot, with no lines to follow. Give a drawing of lines.")
    cover = part.cover[box]
    fine = scaled(cover, _FINE * SIDE / side)
    zoom = np.divide(fine.shape, cover.shape)[::-1]
    points = np.argwhere(_skeleton(fine, width * zoom.mean()))[:, ::-1] - 2 * _FINE + 0.5
    points = part.corner + part.step * ([box[1].start, box[0].start] + points / zoom)
    step = max(np.ptp(points, axis=0).max(), 2 * width * part.step.mean()) / SIDE
    corner = (points.min(0) + points.max(0)) / 2 - step * IMAGE_SIZE / 2
    image = _inked((points - corner) / step)
    solid = line_length(ndimage.grey_closing(ink[box], 3)) * part.step.mean() / step  # no grain
    if (length > 100 * width and line_length(image) < 0.6 * solid) or not in_style(image):
        raise UserError(CROWDED)
    return Seen.of(picture, image, "redrawn", corner, np.array([step, step]))


def _skeleton(cover: np.ndarray, width: float) -> np.ndarray:  # bool, with a margin of 2 * _FINE
    """Thin lines are widened and all are smoothed, so that grain makes no loops or spurs."""
    ink = np.pad(cover > 0.5 * min(width, 1), 2 * _FINE)
    if width < 2 * _FINE:
        ink = ndimage.maximum_filter(ink, _FINE + 2)
    smooth = ndimage.gaussian_filter(ink.astype(np.float32), _FINE / 2) > 0.4
    return skeletonize(smooth, method="lee")


def _inked(points: np.ndarray) -> np.ndarray:  # [points, 2] from the corner -> bool [105, 105]
    pixels = np.indices((IMAGE_SIZE, IMAGE_SIZE)).T + 0.5
    return np.isfinite(KDTree(points).query(pixels, distance_upper_bound=_PEN_RADIUS)[0])
