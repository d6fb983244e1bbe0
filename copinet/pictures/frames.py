"""Takes each option out of its frame, and brings all to one scale."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_closing

from copinet.pictures.images import CutError
from copinet.pictures.ink import FRAME, extents, find_ink, within
from copinet.pictures.tilt import upright

_SAME = 0.03  # by which sizes may differ and count as one
_NESTED = 0.75  # of a frame's extent, below which a square within it is a shape
_SLACK = 0.06  # by which a picture cropped by hand may differ from its cell


@dataclass(frozen=True, eq=False)
class _View:
    """What may be an option's cell: its whole picture, or the inside of a frame."""

    pixels: np.ndarray  # uint8 [height, width, 3]
    closed: np.ndarray  # bool [2, 2]: whether a line ends it at (top, bottom), (left, right)
    share: float = 1  # of the extent of the view round it

    @property
    def size(self) -> np.ndarray:  # int [2]
        return np.array(self.pixels.shape[:2])

    def fits(self, size: np.ndarray) -> bool:
        slack = np.where(self.closed.all(1), _SAME, _SLACK)
        return bool((abs(self.size / size - 1) <= slack).all())


def option_cells(
    options: list[np.ndarray], context: list[np.ndarray], paper: np.ndarray, *, ruled: bool
) -> list[np.ndarray]:
    """Each option's cell. The `context` is exact only if the matrix is `ruled`.

    A square may be a frame or a shape. A frame has a size that the options agree on, and is as
    large as the matrix's cells, or else unlike the squares within those.
    """
    cell = np.array(context[0].shape[:2]) if ruled else None
    inner = (_views(each, paper) for each in context)
    squares = np.array([each.share for views in inner for each in views if each.closed.all()])
    choices = [_candidates(each, paper, cell) for each in options]

    def is_shape(view: _View) -> bool:
        usual = any(abs(squares - view.share) < _SAME)
        return bool(view.closed.all()) and usual and not _at(view, cell)

    one_size = len({each.shape for each in options}) == 1
    if not one_size and all(len(views) > 1 and not is_shape(views[1]) for views in choices):
        choices = [views[1:] for views in choices]

    def merit(view: _View) -> tuple[bool, int, int, int]:
        votes = sum(any(each.fits(view.size) for each in views) for views in choices)
        to_scale = _at(view, cell) and 2 * votes > len(options)
        return to_scale, votes, view.closed.sum(), -view.size.sum()

    best = max((each for views in choices for each in views if not is_shape(each)), key=merit)
    chosen = [_choice(views, best, place) for place, views in enumerate(choices)]
    alike = [each for each in chosen if each.fits(best.size)]
    size = best.size if best.closed.any() else np.median([each.size for each in alike], axis=0)
    shape = size if cell is None else cell
    if not _proportioned(size, shape, _SAME if best.closed.all() else _SAME / 3):
        size = shape * (size / shape).max()
    return [_fitted(each, size, paper, place) for place, each in enumerate(chosen)]


def _candidates(option: np.ndarray, paper: np.ndarray, cell: np.ndarray | None) -> list[_View]:
    """An option is turned only by its frame: its shapes may be meant to lean."""
    whole, *framed = _views(option, paper)
    if (turned := upright(option)) is not option:
        framed = _views(turned, paper)[1:] or framed
    nested = [each for each in framed[1:] if each.share > _NESTED or _at(each, cell)]
    return [whole, *framed[:1], *nested]


def _at(view: _View, cell: np.ndarray | None) -> bool:
    return cell is not None and view.fits(cell)


def _proportioned(size: np.ndarray, other: np.ndarray, slack: float) -> bool:
    return bool(np.ptp(np.log(size / other)) <= slack)


def _views(picture: np.ndarray, paper: np.ndarray) -> list[_View]:
    """The whole picture, and what lies within each frame, from the outside in."""
    views, ink = [_View(picture, np.zeros((2, 2), bool))], find_ink(picture, paper)
    while len(views) < 4:
        for box in extents(ink, 1 / 3):
            lines = (ink[box].mean(axis) > FRAME for axis in (1, 0))
            # A ripple of JPEG's may part a frame from the page round it.
            inner = tuple(within(each | binary_closing(each)) for each in lines)
            outer, ends = (np.array([[at.start, at.stop] for at in each]) for each in (box, inner))
            closed = ends != (outer - outer[:, :1])
            cropped = abs(outer - np.outer(ink.shape, [0, 1])) <= 0.02 * max(ink.shape)
            large = (np.diff(outer)[:, 0] / ink.shape > 0.5).all()
            if large and closed.any() and (closed | cropped).all():
                break
        else:
            break
        around, ink = views[-1], ink[box][inner]
        share = (ink.shape / around.size).max()
        views.append(_View(around.pixels[box][inner], closed | around.closed, share))
    return views


def _choice(views: list[_View], best: _View, place: int) -> _View:
    """The innermost view of the agreed size, or else its counterpart at another zoom."""
    if fitting := [each for each in views if each.fits(best.size)]:
        return fitting[-1]
    if not best.closed.any():
        return views[0]
    if framed := [each for each in views if each.closed.all()]:
        return framed[0]
    raise CutError("lacks the whole frame that other options have. Crop it wider.", place)


def _fitted(view: _View, size: np.ndarray, paper: np.ndarray, place: int) -> np.ndarray:
    """With paper added, or taken away, where the picture's edge rather than a frame ends it."""
    if view.closed.all() or not view.fits(size):
        if _proportioned(view.size, size, _SAME):
            return view.pixels
        raise CutError(
            "has other proportions than the matrix's cells. Give the option's whole cell, with no "
            "label unless a frame parts them, and a picture of the 3 x 3 matrix alone.",
            place,
        )
    wanted = np.rint(size).astype(int)
    before = np.rint((wanted - view.size) * (1 + view.closed @ [-1, 1]) / 2).astype(int)
    fitted = np.full((*wanted, 3), paper)
    (top, left), (y, x) = np.maximum(before, 0), np.maximum(-before, 0)
    part = view.pixels[y : y + wanted[0] - top, x : x + wanted[1] - left]
    fitted[top : top + len(part), left : left + part.shape[1]] = part
    return fitted
