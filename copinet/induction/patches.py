"""Connected patches of one flat colour, as MaRs-IB draws them."""

import numpy as np
from scipy import ndimage

from copinet.induction.palette import coverage, hue_directions
from copinet.induction.parts import CHROMA, SPECK, Part, grown, part_in

_SHADE = 0.2  # relative contrast within which a patch has its hue's usual colour
_BLOB = 3.5  # px: the least radius of a blob on a line
_PIECES = 100, 800  # px of area, between which a patch may be blobs on a line
_EIGHT = np.ones((3, 3), bool)


def flat_parts(
    contrast: np.ndarray, ink: np.ndarray, hues: np.ndarray, paper: np.ndarray
) -> list[Part]:
    nearest, parts = np.full(ink.shape, -1), []
    nearest[ink] = (hue_directions(contrast[ink]) @ hue_directions(hues).T).argmax(1)
    for index in np.unique(nearest[ink]):
        hue = hues[index]
        share = coverage(contrast, hue) * (nearest == index)
        solid = share > 0.45 * ndimage.maximum_filter(share, 5)
        labels, _ = ndimage.label(solid, _EIGHT)
        for label, box in enumerate(ndimage.find_objects(labels), start=1):
            box = grown(box)
            inside = labels[box] == label
            if inside.sum() < SPECK:
                continue
            core = ndimage.binary_erosion(inside, iterations=2)
            shade = np.median(contrast[box][core], axis=0) if core.sum() > SPECK else hue
            shade = (
                hue if abs(coverage(shade, hue) - 1) < _SHADE and np.ptp(hue) > CHROMA else shade
            )
            edge = ndimage.binary_dilation(inside) & (~ink[box] | (share[box] > 0) & ~solid[box])
            cover = coverage(contrast[box], shade).clip(0, 1) * (inside | edge)
            for piece in _pieces(cover):
                parts.append(part_in(cover * piece, box, ink.shape, paper - shade))
    return parts


def _pieces(cover: np.ndarray) -> list[np.ndarray]:
    """Masks of the blobs that thin lines join, and of those lines; or one mask of everything."""
    everything = [np.ones(cover.shape, bool)]
    if not _PIECES[0] < cover.sum() < _PIECES[1]:
        return everything
    depth = ndimage.distance_transform_edt(cover > 0.5)
    cores, count = ndimage.label(depth > 0.85 * depth.max(), _EIGHT)
    if count < 2 or depth.max() < _BLOB or np.count_nonzero(cores) > SPECK * count:
        return everything
    away, nearest = ndimage.distance_transform_edt(cores == 0, return_indices=True)
    blobs = np.where(away <= depth.max(), cores[tuple(nearest)], 0)
    lines, _ = ndimage.label((blobs == 0) & (cover > 0.3), _EIGHT)
    thin = [lines == each for each in np.flatnonzero(np.bincount(lines.ravel()) > SPECK)[1:]]
    if not thin or depth[blobs == 0].max() > 0.7 * depth.max():
        return everything
    return thin + [blobs == each for each in range(1, count + 1)]
