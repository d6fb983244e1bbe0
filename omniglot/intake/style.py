"""Whether an image on the canvas is in Omniglot's style already."""

import numpy as np
from scipy import ndimage

IMAGE_SIZE = 105
PEN = 5  # pixels: Omniglot's is a square

# Each is past all 19,280 background drawings, whose extremes are in brackets.
_MOST_INK = 0.3  # of the canvas [0.22]
_LONGEST = 800  # pixels of line [492]
_WIDEST = 16  # pixels, on average [11]
EIGHT_WAYS = np.ones((3, 3), bool)


def line_length(ink: np.ndarray) -> float:  # bool [height, width]
    """Half of the outline, in pixels."""
    across = np.count_nonzero(ink[:, 1:] != ink[:, :-1]) + ink[:, 0].sum() + ink[:, -1].sum()
    down = np.count_nonzero(ink[1:] != ink[:-1]) + ink[0].sum() + ink[-1].sum()
    return float(across + down) / 2


def line_width(ink: np.ndarray) -> float:  # bool [height, width]
    return np.count_nonzero(ink) / max(line_length(ink), 1)


def in_style(ink: np.ndarray, *, resized: bool = False) -> bool:  # bool [105, 105]
    """Whether the lines are about as wide as Omniglot's; more nearly so if they were resized."""
    area, length = np.count_nonzero(ink), line_length(ink)
    if not 0 < area <= min(_MOST_INK * ink.size, _WIDEST * length) or length > _LONGEST:
        return False
    core = ink
    for _ in range(PEN - 2 if resized else PEN - 3):
        core = core[1:, 1:] & core[1:, :-1] & core[:-1, 1:] & core[:-1, :-1]
    if np.count_nonzero(core) < 0.05 * area:
        return False
    width = area / length
    if width < PEN + 0.5 or length < 6 * width * ndimage.label(ink, EIGHT_WAYS)[1]:
        return True  # people fill in dots
    # They also go over parts of a line, but only a marker is wide all along.
    wide = ndimage.binary_opening(ink, np.hypot(*np.ogrid[-3:4, -3:4]) < 3.7)
    return not resized and wide.sum() < (0.99 if width < PEN + 3 else 0.95) * area
