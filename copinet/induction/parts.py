"""A connected piece of ink, and what the two ways of finding one share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from copinet.induction import shapes

INK = 70  # contrast in some channel; paler marks are guides
CHROMA = 45  # a grey's channels differ by less
SPECK = 12  # px of area


@dataclass(frozen=True, eq=False)
class Part:
    points: np.ndarray  # complex [pixels]: column + row * 1j, in panel sides from the centre
    cover: np.ndarray  # [pixels]: how much of each it fills
    colour: np.ndarray  # [3]
    pixel: float  # a pixel's side
    pen: float = 0.0  # the width of its outline
    framed: bool = False  # whether the outline has another colour than the inside

    @cached_property
    def solid(self) -> np.ndarray:
        return self.points[self.cover >= self.cover.max() / 2]

    @cached_property
    def spectrum(self) -> np.ndarray:
        return shapes.spectrum(self.points, self.cover)


def part_in(
    cover: np.ndarray,
    box: tuple[slice, ...],
    shape: tuple[int, ...],
    colour: np.ndarray,
    pen: float = 0.0,
    framed: bool = False,
) -> Part:
    rows, columns = np.nonzero(cover > 0.15)
    centre = (shape[1] - 1 + 1j * (shape[0] - 1)) / 2
    points = columns + box[1].start + 1j * (rows + box[0].start) - centre
    pixel = 1 / max(shape)
    return Part(points * pixel, cover[rows, columns], colour, pixel, pen * pixel, framed)


def grown(box: tuple[slice, ...]) -> tuple[slice, ...]:
    return tuple(slice(max(0, each.start - 1), each.stop + 1) for each in box)


def largest(colours: np.ndarray) -> np.ndarray:  # [..., 3] -> [...]
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
