"""Keep the marks that make up the drawing, or say why the page holds none."""

import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from cogmodels.errors import UserError
from omniglot.intake.paper import BLANK, NOISE, SIDES, Page
from omniglot.intake.style import EIGHT_WAYS, line_width

CROWDED = "has too many marks, as a photograph, text or noise does. Give one drawn character."
_PHOTOGRAPH = (
    "looks like a photograph, not lines on plain paper. Give a drawing of one character, with "
    "paper all around it and no deep shadow."
)
_RULED = "has lines from edge to edge, as ruled paper or a texture does. Crop it to one character."
_MOST_PIECES = 25
# Darkness: what clean paper stays below, what continues a line, and what makes a mark.
_CLUTTER, _FAINT, _FIRM = 0.15, 0.28, 0.6


def drawing_on(page: Page) -> np.ndarray:  # float [height, width], ink above 0.5
    page = _without_strays(page)
    nearby = ndimage.maximum_filter(page.darkness, 2 * (max(page.darkness.shape) // 100) + 3)
    cover = page.darkness / nearby.clip(2 * _faintest(page.darkness))  # a pencil's pressure varies
    ink = cover > 0.5
    labels, count = ndimage.label(ink, EIGHT_WAYS)
    firm = np.bincount(labels[ink & (page.darkness > _FIRM)], minlength=count + 1) > 0
    areas = np.bincount(labels[ink], minlength=count + 1) * firm
    if not areas.any():
        raise UserError(BLANK)
    kept = _belongs(labels, _clear_of_the_desk(page, labels, areas))
    ink = kept[labels]
    _check_paper(page, ink)
    _check_ink(ink, nearby)
    _check_lines(ink)
    if areas[kept].sum() < 0.5 * areas.sum():
        raise UserError(NOISE)
    return cover * ndimage.maximum_filter(ink, 5)


def bounds(ink: np.ndarray, margin: int = 0) -> tuple[slice, ...]:  # bool [height, width]
    lines = (np.flatnonzero(ink.any(axis)) for axis in (1, 0))
    return tuple(slice(max(inked[0] - margin, 0), inked[-1] + 1 + margin) for inked in lines)


def extent(ink: np.ndarray) -> int:  # bool [height, width]
    return max(ink[bounds(ink)].shape)


def _without_strays(page: Page) -> Page:
    """Erase a scanner's edges and streaks, a margin's line and punched holes, beside a drawing."""
    labels, count = ndimage.label(page.darkness > 0.5, EIGHT_WAYS)
    if count < 2:
        return page
    spans = [[(s.start, s.stop) for s in piece] for piece in ndimage.find_objects(labels)]
    first, last = np.array(spans).transpose(2, 0, 1) / labels.shape  # [marks, 2] shares of a side
    sizes, areas = last - first, np.bincount(labels.ravel())[1:]
    reach = np.minimum(last, 1 - first)  # inwards from the nearer edge
    edges = ((reach < 0.04) & (sizes[:, ::-1] > 0.25)).any(1)
    streaks = ((sizes < 0.08) & (sizes[:, ::-1] > 0.98)).any(1)
    widths = (sizes * labels.shape).max(1)
    holes = (reach < 0.12).any(1) & (areas > 0.6 * widths**2) & (widths > 0.015 * min(labels.shape))
    stray = edges | streaks | holes
    if stray.all() or not stray.any():
        return page
    rest = ~stray & (areas > 0.05 * areas[~stray].max())
    low, high = first[rest].min(0), last[rest].max(0)
    drawn = np.append(False, rest)[labels]
    apart = (np.maximum(low - last, first - high) * labels.shape).max(1) > extent(drawn) / 2
    stray = edges | streaks | (holes & apart & (widths > 2.5 * line_width(drawn)))
    # A character that is cropped closely has lines and dots in those places too.
    if not stray.any() or (high - low).max() > 0.75 or min(*low, *(1 - high)) < 0.04:
        return page
    erased = ndimage.maximum_filter(np.append(False, stray)[labels], 7)
    darkness = page.darkness * ~erased
    return Page(darkness / darkness.max(), page.desk)


def _faintest(darkness: np.ndarray) -> float:
    """Faint lines that run off the picture, while the firm ones do not, are the paper's ruling."""
    ruling = 1.15 * max(darkness[side].max() for side in SIDES)
    return ruling if _FAINT < ruling < _FIRM else _FAINT


def _clear_of_the_desk(page: Page, labels: np.ndarray, areas: np.ndarray) -> np.ndarray:  # [labels]
    """The marks' areas, without those that touch it."""
    clear = areas.copy()
    if page.desk.any():
        clear[labels[ndimage.maximum_filter(page.desk, 3)]] = 0
    if clear.sum() < 0.7 * areas.sum():
        raise UserError(_PHOTOGRAPH)
    return clear


def _belongs(labels: np.ndarray, areas: np.ndarray) -> np.ndarray:  # bool [labels]
    """All but specks, which are finer than the pen, and small marks far from the large ones."""
    large = areas >= 0.1 * areas.max()
    body = large[labels]
    near = np.zeros(len(areas), bool)
    near[labels[bounds(body, extent(body) * 2 // 3)]] = True
    return large | (near & (areas > max(0.4 * line_width(body) ** 2, 0.002 * areas.sum())))


def _check_paper(page: Page, ink: np.ndarray) -> None:
    """Between and around a drawing's lines, paper is clean but for narrow ruling."""
    around = bounds(ink, extent(ink) // 4)
    fringe = 2 * max(round(line_width(ink) / 3), extent(ink) // 80, 2) + 1
    paper = ~ndimage.maximum_filter(ink[around], fringe) & ~page.desk[around]
    clutter = (page.darkness[around] > _CLUTTER) & paper
    narrow = ndimage.minimum_filter(clutter, fringe).sum() < 0.002 * paper.sum()
    ruled = narrow and not any(ink[side].any() for side in SIDES)
    if (
        clutter.sum() > (0.15 if ruled else 0.04) * paper.sum()
        or page.desk[bounds(ink)].mean() > 0.1
    ):
        raise UserError(_PHOTOGRAPH)


def _check_ink(ink: np.ndarray, nearby: np.ndarray) -> None:
    """A pen's lines may vary in darkness or in width, but things in a scene vary in both."""
    if np.percentile(nearby[ink], 15) < 0.7:
        depths = np.asarray(ndimage.distance_transform_edt(ink))[skeletonize(ink)]
        if depths.max() > 3.2 * np.median(depths):
            raise UserError(_PHOTOGRAPH)


def _check_lines(ink: np.ndarray) -> None:
    joined = ndimage.maximum_filter(ink[bounds(ink)], extent(ink) // 80 + 1)  # a pencil skips
    if ndimage.label(joined, EIGHT_WAYS)[1] > _MOST_PIECES:
        raise UserError(CROWDED)
    top, bottom, left, right = (ndimage.label(ink[side])[1] for side in SIDES)
    fewer, more = sorted([min(top, bottom), min(left, right)])
    if fewer > 2 or (more > 2 and extent(ink) > 25 * line_width(ink)):
        raise UserError(_RULED)
