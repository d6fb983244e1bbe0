"""Where a patch of ink is, how large, and what shape."""

import numpy as np

ROUND = 99  # a disc's corners; 0 is for whatever is neither a disc nor a regular polygon

_AROUND = np.exp(2j * np.pi * np.arange(48) / 48)
_NEARBY = (np.arange(-3, 4)[:, None] + 1j * np.arange(-3, 4)).ravel()
_RINGS = np.linspace(0, 1.9, 14)  # in root-mean-square radii
_BLUR = 0.13
_HARMONICS = np.arange(17)
_CORNERS = np.arange(3, 9)
# Blurs round each ring as much as across it, and makes sums of squares into areas.
_WEIGHTS = np.exp(-0.5 * (_BLUR * _HARMONICS / (_RINGS[:, None] + _BLUR / 2)) ** 2) * np.sqrt(
    np.where(_HARMONICS, 2, 1) / (_RINGS[:, None] + _BLUR)
)
_PHASES = 2 * np.pi * np.outer(_HARMONICS, np.arange(120)) / 120
# From the real and imaginary part of each harmonic to the correlation at each turn.
_TURNS = np.stack([np.cos(_PHASES), np.sin(_PHASES)], 1).reshape(-1, 120).astype(np.float32)
_BLOCK = 32  # figures compared with all others at a time, to bound the memory


def reach(points: np.ndarray) -> np.ndarray:  # complex [pixels] -> [48]
    """How far the points extend in each direction. That of a union is the maximum."""
    return (points.view(float).reshape(-1, 2) @ [_AROUND.real, _AROUND.imag]).max(0)


def enclosing_circle(extents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:  # [figures, 48]
    """The centre and radius of the smallest circle round each figure."""
    centres = 2 * (extents * _AROUND).mean(1)
    for step in np.array([[1 / 8], [1 / 24], [1 / 72]]) * np.abs(extents.mean(1)):
        tried = centres[:, None] + step[:, None] * _NEARBY
        radii = (extents[:, None] - (tried[..., None] * _AROUND.conj()).real).max(2)
        centres = tried[np.arange(len(tried)), radii.argmin(1)]
    return centres, radii.min(1)


def spectrum(points: np.ndarray, cover: np.ndarray) -> np.ndarray:  # complex [rings, harmonics]
    """The blurred ink in rings about its centroid, at unit size and energy. A turn is a phase."""
    offsets = (points - cover @ points / cover.sum()).astype(np.complex64)
    radii = np.abs(offsets) + np.float32(1e-6)
    scaled = radii / np.sqrt(cover @ radii**2 / cover.sum())
    rings = np.exp(-0.5 * ((_RINGS[:, None].astype(np.float32) - scaled) / _BLUR) ** 2) * cover
    waves = np.vander(offsets / radii, len(_HARMONICS), increasing=True).astype(np.complex64)
    rays = (rings.astype(np.float32) @ waves.view(np.float32)).view(np.complex64) * _WEIGHTS
    return (rays / np.linalg.norm(rays)).astype(np.complex64)


def distances(spectra: np.ndarray, bearings: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each [figures, figures]: as they stand, turned back by their bearings, and at best."""
    flat = spectra.reshape(len(spectra), -1)
    turned = (spectra * (bearings[:, None] ** -_HARMONICS)[:, None]).reshape(flat.shape)
    others, best = spectra.conj().transpose(2, 1, 0), np.empty((len(flat),) * 2, np.float32)
    for rows in (slice(start, start + _BLOCK) for start in range(0, len(flat), _BLOCK)):
        products = (spectra[rows].transpose(2, 0, 1) @ others).transpose(1, 2, 0)
        best[rows] = (np.ascontiguousarray(products).view(np.float32) @ _TURNS).max(2)
    return 1 - (flat @ flat.conj().T).real, 1 - (turned @ turned.conj().T).real, 1 - best


def corners(points: np.ndarray, cover: np.ndarray, filled: float, needed: float) -> int:
    """Of a regular polygon, which must have `filled` at least `needed` of its convex hull."""
    offsets = points - cover @ points / cover.sum()
    powers = np.vander(offsets, _CORNERS[-1] + 1, increasing=True)
    moments = np.abs(cover @ powers) / (cover @ np.abs(powers) + 1e-30)
    if filled < needed or moments[2] > 0.12:
        return 0
    strongest = moments[_CORNERS].max()  # may be an overtone, as a triangle's sixth is
    return (
        int(_CORNERS[(moments[_CORNERS] > 0.6 * strongest).argmax()]) if strongest > 0.13 else ROUND
    )


def hull_area(extents: np.ndarray) -> float:  # [48]
    turn = 2 * np.pi / len(extents)
    sides = (np.roll(extents, 1) + np.roll(extents, -1) - 2 * np.cos(turn) * extents) / np.sin(turn)
    return float(extents @ sides / 2)


def polygon_radius(area: float, corners: int, pen: float) -> float:
    """To the corners of the outline's middle. The area gives it to a fraction of a pixel."""
    half_turn = np.pi / corners
    return float((np.sqrt(area / (corners * np.tan(half_turn))) - pen / 2) / np.cos(half_turn))
