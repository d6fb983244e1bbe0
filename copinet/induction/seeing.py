"""From pixels to parts."""

import numpy as np
from scipy import ndimage

from copinet.induction.outlines import outlined_parts
from copinet.induction.palette import palette, pure_pixels
from copinet.induction.parts import CHROMA, INK, Part, largest
from copinet.induction.patches import flat_parts
from copinet.pictures.images import paper_colour, resized

SIDES = 128, 160  # px: panels are brought into this range, for which all lengths in px hold
MAX_PARTS = 40  # of a panel; the smallest are dropped
_DARK = 110  # no channel of an outline is brighter


def find_parts(panels: np.ndarray) -> list[list[Part]]:  # uint8 [panels, height, width, 3]
    factor = np.clip(max(panels.shape[1:3]), *SIDES) / max(panels.shape[1:3])
    height, width = (max(1, round(factor * each)) for each in panels.shape[1:3])
    panels = np.stack([resized(each, height, width) for each in panels])
    paper = paper_colour(_margins(panels)).astype(np.float32)
    if paper.max() < _DARK:  # light on dark is seen as its negative
        panels, paper = 255 - panels, 255 - paper
    contrasts = paper - panels
    inks = largest(np.abs(contrasts)) > INK
    inks &= ~_rulings(inks)
    parts, flats = [], []
    for panel, ink in zip(panels, inks, strict=True):
        brightest, darkest = largest(panel), 255 - largest(255 - panel)
        dark = ink & (brightest < _DARK) & (brightest - darkest < CHROMA)
        outlined, covered = outlined_parts(panel, dark, paper)
        parts.append(outlined)
        flats.append(ink & ~covered)
    pure = [pure_pixels(*pair) for pair in zip(contrasts, flats, strict=True) if pair[1].any()]
    hues = palette(np.concatenate([np.empty((0, 3)), *pure]))
    for found, contrast, flat in zip(parts, contrasts, flats, strict=True):
        if len(hues) and flat.any():
            found += flat_parts(contrast, flat, hues, paper)
    return [sorted(each, key=lambda part: -part.cover.sum())[:MAX_PARTS] for each in parts]


def _margins(panels: np.ndarray) -> np.ndarray:
    """Strips just inside any frame, where paper shows even if a shape fills the panel."""
    inset = panels.shape[1] // 20
    return panels[:, [inset, -1 - inset], ::2]


def _rulings(inks: np.ndarray) -> np.ndarray:  # bool [panels, height, width]
    """Thin lines across a whole panel that are at its edge, or in every panel."""
    lines = []
    for axis in 2, 1:
        full = inks.mean(axis) > 0.93
        place = np.linspace(-1, 1, full.shape[1])
        full &= (np.abs(place) > 0.9) | full.all(0)
        lines.append(full & ~ndimage.binary_opening(full, np.ones((1, 8), bool)))
    return lines[0][:, :, None] | lines[1][:, None, :]
