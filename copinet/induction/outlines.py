"""Shapes with a dark outline and any fill, as RAVEN draws them."""

import numpy as np
from scipy import ndimage

from copinet.induction.parts import INK, SPECK, Part, grown, largest, part_in

_PEN = 3.0  # px: the width of an outline


def outlined_parts(
    panel: np.ndarray, dark: np.ndarray, paper: np.ndarray
) -> tuple[list[Part], np.ndarray]:
    """The shapes that dark lines enclose, with those inside them, and the pixels that they take."""
    parts, covered = [], np.zeros_like(dark)
    if not dark.any():
        return [], covered
    labels, _ = ndimage.label(_filled(dark))
    for label, box in enumerate(ndimage.find_objects(labels), start=1):
        box = grown(box)
        inside, pixels = labels[box] == label, panel[box]
        if inside.sum() < SPECK:
            continue
        depth = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1]
        band = (depth >= min(_PEN + 1.5, depth.max() - 0.3)) & (depth < _PEN + 4)
        colour = np.median(pixels[band], axis=0)
        rim = ndimage.binary_dilation(inside) & (depth < 1.2)
        cover = np.where(rim, 1 - largest(pixels) / paper.max(), inside).clip(0, 1)
        parts.append(part_in(cover, box, dark.shape, colour, _PEN, framed=colour.max() > 20))
        other = np.zeros_like(dark)
        other[box] = (depth > _PEN + 1) & (largest(np.abs(pixels - colour)) > INK)
        covered[box] |= inside | rim
        if other.sum() >= SPECK:
            nested, taken = outlined_parts(panel, other & dark, paper)
            parts += nested
            covered &= ~other | taken
    return parts, covered


def _filled(mask: np.ndarray) -> np.ndarray:
    gaps, _ = ndimage.label(np.pad(~mask, 1, constant_values=True))
    return (gaps != gaps[0, 0])[1:-1, 1:-1]
