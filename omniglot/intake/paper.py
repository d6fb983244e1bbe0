"""Tell ink from paper, whatever their colours and the light."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import convex_hull_image

from cogmodels.errors import UserError
from omniglot.intake.style import EIGHT_WAYS, line_length, line_width

BLANK = "is blank, or its ink is too faint to tell from the paper. Give a picture of a drawing."
NOISE = "is noise or blank paper: no lines stand out. Give a picture of a drawing."
SIDES = np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]
_CORNERS = [0, 0, -1, -1], [0, -1, 0, -1]
_FAINTEST = 0.05  # of the paper's brightness
_COARSE = 64  # pixels along the longer side, for what needs no detail


@dataclass(frozen=True, eq=False)
class Page:
    darkness: np.ndarray  # float [height, width]: 0 is paper, 1 is the drawing's strongest ink
    desk: np.ndarray  # bool [height, width]: what lies around the paper


def separate(picture: Image.Image) -> Page:
    grey = _grey(picture)
    darkest, lightest = -_peak(-grey), _peak(grey)
    if lightest - darkest <= _FAINTEST * lightest:
        raise UserError(BLANK)
    if _is_grain(grey, lightest - darkest):
        raise UserError(NOISE)
    levels = ((grey - darkest) / (lightest - darkest)).clip(0, 1)
    plain = _has_two_tones(levels)
    if _plain_ink_is_light(levels) if plain else _ink_is_light(levels):
        levels, grey = 1 - levels, lightest + darkest - grey
        grey += lightest - darkest  # light ink does not dim with the ground, as dark ink does
    return _on_plain_paper(1 - levels) if plain else _in_any_light(grey)


def resized(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:  # [height, width]
    """Averaged when shrunk, and smooth when enlarged."""
    how = Image.Resampling.BOX if shape[0] <= len(values) else Image.Resampling.BICUBIC
    return np.asarray(Image.fromarray(values.astype(np.float32)).resize((shape[1], shape[0]), how))


def scaled(values: np.ndarray, factor: float) -> np.ndarray:  # [height, width]
    return resized(values, tuple(max(round(side * factor), 1) for side in values.shape))


def _grey(picture: Image.Image) -> np.ndarray:  # float [height, width]
    """Brightness or, where that would miss a pen, how far each pixel is from the paper's colour."""
    grey = np.asarray(picture.convert("L"), np.float32)
    if picture.mode == "L":
        return grey
    paper = np.median(grey[::4, ::4])
    bands = np.array(picture.split(), np.float32)  # [3, height, width]
    bands -= np.median(bands[:, ::4, ::4], (1, 2), keepdims=True)
    darker, lighter = -bands.min(0), bands.max(0)
    darkest, lightest = _peak(darker), _peak(lighter)
    sign, away = (-1, darker) if darkest >= lightest else (1, lighter)
    shown, strongest = sign * (grey - paper), max(darkest, lightest)
    missed, on_screen = _peak(away - shown), np.median(abs(away)) < 2
    several = False  # pens of unequal brightness, on a screen, where a pale one is no smudge
    if on_screen and missed > 0.1 * strongest:
        pens = ndimage.maximum_filter(shown, 7)[away > 0.35 * strongest]
        several = (pens < 0.75 * _peak(shown)).mean() > 0.02
    if not several and missed <= (0.7 if on_screen else 0.3) * strongest:
        return grey
    coloured = away - shown > 0.5 * missed
    if _is_sheet(coloured) or _is_ground(coloured, shown > 0.5 * _peak(shown), on_screen):
        return grey
    return (paper + sign * away.clip(max=0.65 * strongest if several else None)).clip(0)


def _is_ground(coloured: np.ndarray, shown: np.ndarray, on_screen: bool) -> bool:  # bool [h, w]
    """Whether the colour is of a highlighter, ruling or a desk, beside what brightness shows."""
    top, bottom, left, right = (coloured[side].any() for side in SIDES)
    cropped = on_screen and any(shown[side].any() for side in SIDES)
    crosses = (top and bottom) or (left and right)
    return bool((crosses and not cropped) or line_width(coloured) > 3 * line_width(shown) + 4)


def _peak(values: np.ndarray) -> float:
    """The greatest value but for specks."""
    rank = values.size - 1 - min(max(values.shape) // 25, values.size - 1)
    return float(np.partition(values, rank, axis=None)[rank])


def _is_grain(grey: np.ndarray, span: float) -> bool:
    """Whether neighbours differ about as much as any two pixels, with nothing standing out."""
    steps = [np.abs(np.diff(grey, axis=axis)) for axis in (0, 1) if grey.shape[axis] > 1]
    spread = np.abs(grey - grey.mean()).mean()
    return min(step.mean() for step in steps) > max(0.7 * spread, 0.06 * span)


def _ink_is_light(levels: np.ndarray) -> bool:
    """Around a line, most is paper. A slope of light or a shadow's edge favours neither side."""
    coarse = scaled(levels, min(2 * _COARSE / max(levels.shape), 1))
    window = max(coarse.shape) // 2 | 1
    high, low = ndimage.maximum_filter(coarse, window), ndimage.minimum_filter(coarse, window)
    nearer_low = (high - coarse).sum() > 1.25 * (coarse - low).sum()  # dark ink is the commoner
    return bool(nearer_low) and not _is_sheet(coarse > 0.5)


def _is_sheet(light: np.ndarray) -> bool:  # bool [height, width]
    """Whether this is a sheet on a dark desk: large, convex and not slender."""
    light = ndimage.grey_closing(light, max(light.shape) // 24 | 1)  # over the lines on it
    labels, count = ndimage.label(light)
    if not count or max(light.shape) < _COARSE:
        return False
    sheet = labels == np.bincount(labels[light]).argmax()
    hull = convex_hull_image(sheet)
    depth = ndimage.distance_transform_edt(np.pad(hull, 1)).max()
    return 0.05 * light.size < hull.sum() < min(sheet.sum() / 0.85, 9 * depth**2)


def _plain_ink_is_light(levels: np.ndarray) -> bool:
    """The same for two tones, where a drawing that is cropped to its ink can outweigh the paper."""
    light = levels > 0.5
    if _fills_the_frame(light):
        return True
    return _hangs_together(light) if _is_cropped_bold(light) else _ink_is_light(levels)


def _fills_the_frame(light: np.ndarray) -> bool:  # bool [height, width]
    """Whether this is a letter that reaches every side, with gaps at the corners and elsewhere."""
    # A smoothed edge can leave the outermost pixels dim.
    reaches = light[:2].any() and light[-2:].any() and light[:, :2].any() and light[:, -2:].any()
    if not reaches or light.mean() > 0.85:
        return False
    light = light[ndimage.find_objects(light.astype(np.uint8))[0]]
    pieces, gaps = (ndimage.label(tone, EIGHT_WAYS)[1] for tone in (light, ~light))
    return gaps > pieces + 1 and not light[_CORNERS].all() and not _is_sheet(light)


def _is_cropped_bold(light: np.ndarray) -> bool:  # bool [height, width]
    """Whether neither tone has most of the picture, or its edge, to itself."""
    return bool(0.2 < light.mean() < 0.55 and sum(light[side].any() for side in SIDES) > 1)


def _hangs_together(light: np.ndarray) -> bool:  # bool [height, width]
    """Whether this tone is the likelier letter: it cuts the other up, or leaves it a mere block."""
    pieces, gaps = (ndimage.label(tone, EIGHT_WAYS)[1] for tone in (light, ~light))
    needed = 1 if light.mean() < 0.4 else 2
    block = pieces == 1 and line_length(~light) < 8 * line_width(~light)
    return gaps - pieces >= needed or block


def _has_two_tones(levels: np.ndarray) -> bool:
    """Whether other tones occur only along edges, as in a drawing made on a screen."""
    between = (levels > 0.08) & (levels < 0.92)
    reach = 2 * (max(levels.shape) // 70 + 1) + 1
    dark, light = (ndimage.maximum_filter(tone, reach) for tone in (levels < 0.5, levels > 0.5))
    stray = (between & ~(dark & light))[1:-1, 1:-1]  # a crop can cut an edge off from one tone
    return between.mean() < 0.3 and stray.sum() < 8 + 0.0003 * levels.size


def _on_plain_paper(darkness: np.ndarray) -> Page:
    """Ink along a whole side is a scanner's border, unless the drawing is cropped that tightly."""
    ink = darkness > 0.5
    lined = [side for side in SIDES if ink[side].mean() > 0.95]
    desk = np.zeros_like(ink)
    if lined:
        labels, _ = ndimage.label(ink, EIGHT_WAYS)
        border = ink & np.isin(labels, np.concatenate([labels[side] for side in lined]))
        rest = ink & ~border
        if len(lined) == len(SIDES) or (rest.any() and not any(rest[s].any() for s in SIDES)):
            desk = ndimage.maximum_filter(border, 5)
    elif ink[_CORNERS].all():  # as when a page is turned on a black ground
        labels, _ = ndimage.label(ink, EIGHT_WAYS)
        border = np.isin(labels, labels[_CORNERS])
        if len(set(labels[_CORNERS])) == 4 and _is_sheet(~border):
            desk = ndimage.maximum_filter(border, 5)
    return Page(darkness * ~desk, desk)


def _in_any_light(grey: np.ndarray) -> Page:
    """The paper is what remains when everything narrow and dark is closed over."""
    if max(grey.shape) > 4 * _COARSE:
        grey = ndimage.gaussian_filter(grey, 0.7)
    reach = max(grey.shape) // 6 + 1
    wider = np.pad(grey, reach, mode="edge")  # so that a strip of desk is not narrow
    paper = ndimage.grey_closing(wider, 2 * reach + 1)[reach:-reach, reach:-reach]
    desk = ndimage.maximum_filter(paper < 0.4 * paper.max(), 2 * (reach // 16) + 3)
    if desk.all():
        raise UserError(BLANK)
    darkness = 1 - grey / paper.clip(1e-6)
    darkness = (darkness - np.median(darkness[~desk][::7])) * ~desk
    if (strongest := _peak(darkness)) < _FAINTEST:
        raise UserError(BLANK)
    return Page((darkness / strongest).clip(0, 1), desk)
