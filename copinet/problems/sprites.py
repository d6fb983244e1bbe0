"""Pictures of single objects, drawn at the published size and then resized as files are."""

import math

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import grid_sample

from copinet.problems.layouts import ANGLES, COLOURS, CORNERS, SIZES
from copinet.problems.settings import PUBLISHED_SIDE

WHITE = 255
_MARGIN = 6  # px beyond the largest object: its outline, and the reach of the bicubic filter


def resize(image: np.ndarray, side: int) -> np.ndarray:  # uint8 [rows, columns] -> [side, side]
    return np.array(Image.fromarray(image).resize((side, side), Image.Resampling.BICUBIC))


def reach(corners: int, size: float, side: float) -> int:
    """An object's circumradius, or half a square's side, in whole pixels of a published panel."""
    radius = side * PUBLISHED_SIDE / 2 * size
    return int(radius / math.sqrt(2) if corners == 4 else radius)


def half_window(side: float) -> int:
    """How far a sprite extends from its centre, in published pixels; an even number."""
    return (reach(0, max(SIZES), side) + _MARGIN + 1) // 2 * 2


def sprites(side: float, offset: tuple[int, int], shrink: int) -> np.ndarray:
    """uint8 [types, sizes, colours, angles, rows, columns]: every object of a slot of this side.

    The centre lies `offset` published pixels beyond the window's, which matters when shrinking.
    """
    half = half_window(side)
    width = 2 * half // shrink
    rows, columns = np.mgrid[-half:half, -half:half] - np.reshape(offset, (2, 1, 1))
    table = np.empty((len(CORNERS), len(SIZES), len(COLOURS), len(ANGLES), width, width), np.uint8)
    darkness = WHITE - np.array(COLOURS, np.float32).reshape(-1, 1, 1, 1)
    for kind, level in np.ndindex(table.shape[:2]):
        radius = reach(CORNERS[kind], SIZES[level], side)
        outline, inside = _upright(CORNERS[kind], radius, rows, columns)
        outline, fill = _rotate(np.stack([outline, inside & ~outline]), rows, columns)
        pictures = (WHITE - np.rint(WHITE * outline + darkness * fill)).astype(np.uint8)
        for look in np.ndindex(pictures.shape[:2]):
            table[kind, level][look] = resize(pictures[look], width)
    return table


def _upright(
    corners: int, radius: int, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which pixels are on the outline, and which inside. Places are complex: column + row * 1j."""
    pixels = columns + 1j * rows
    if corners == 0:
        distance = np.abs(pixels)
        pen = 1 + np.maximum(np.abs(rows), np.abs(columns)) / np.maximum(distance, 1) / 2
        return np.abs(distance - radius) <= pen, distance < radius
    if corners == 4:
        vertices = radius * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    else:
        exact = radius * -1j * np.exp(2j * np.pi * np.arange(corners) / corners) * (1 + 1e-9)
        vertices = np.trunc(exact.real) + 1j * np.trunc(exact.imag)
    outline, inside = np.zeros(pixels.shape, bool), np.ones(pixels.shape, bool)
    for start, end in zip(vertices, np.roll(vertices, -1), strict=True):
        direction = (end - start) / abs(end - start)
        local = (pixels - start) / direction  # along the edge, and inwards from it
        beside = (local.real >= 0) & (local.real <= abs(end - start))
        outline |= beside & (np.abs(local.imag) <= _pen(direction)) | (np.abs(pixels - start) <= 1)
        inside &= local.imag >= 0
    return outline, inside


def _pen(direction: complex) -> float:
    """Half the width of a straight outline in px, as measured on published panels.

    The two edges of a 2 px line are snapped to whole pixels along it, and are themselves inked.
    """
    minor, major = sorted([abs(direction.real), abs(direction.imag)])
    return major**2 + round(minor) * minor + major / 2


def _rotate(layers: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """[layers, rows, columns] -> [layers, angles, rows, columns], bilinear, about place 0."""
    turns = np.exp(1j * np.radians(ANGLES)).reshape(-1, 1, 1)
    source = (columns + 1j * rows) * turns - (columns[0, 0] + 1j * rows[0, 0])
    grid = np.stack([source.real, source.imag], -1) * 2 / (len(rows) - 1) - 1
    images = torch.from_numpy(layers).float().expand(len(ANGLES), -1, -1, -1)
    rotated = grid_sample(images, torch.from_numpy(grid).float(), align_corners=True)
    return rotated.transpose(0, 1).numpy()
