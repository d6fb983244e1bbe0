"""Everything about one image that its comparisons share, worked out once."""

from typing import NamedTuple

import numpy as np

from bpl.library import Library
from bpl.marks.points import SMALL, Marks, read_marks
from bpl.marks.surroundings import TOWARDS, WINDOW, surroundings
from bpl.marks.variation import modes_of
from bpl.program import Programs
from bpl.seeding import seeded
from cogmodels.storage import Arrays


class Outline(NamedTuple):
    marks: Marks
    seen: np.ndarray  # [ROWS, marks] the surroundings of each
    modes: np.ndarray  # [modes, 2 * marks] movements, each of one standard deviation
    variances: np.ndarray  # [modes] the mean squared movement of a mark in each
    log_spread: np.ndarray  # [2] of the ink, on the canvas

    def to_arrays(self) -> Arrays:
        return self.marks._asdict() | {name: getattr(self, name) for name in self._fields[1:]}

    @staticmethod
    def from_arrays(arrays: Arrays) -> "Outline":
        marks = Marks(*(arrays[name] for name in Marks._fields))
        return Outline(marks, *(arrays[name] for name in Outline._fields[1:]))


def outline(library: Library, image: np.ndarray, programs: Programs, seed: int) -> Outline:
    """Of a boolean image [105, 105], given programs that draw it."""
    marks, frame = read_marks(image)
    seen = surroundings(marks, marks.points, marks.points)
    # Tips, corners and dots tell characters apart better than the middle of a line does.
    outlying = np.hypot(*seen[2 * WINDOW + TOWARDS :][:2])
    marks = marks._replace(weights=marks.weights * (1 + 1.5 * outlying + marks.traits[SMALL]))
    with seeded(seed):
        modes = modes_of(library, programs, marks, frame)
    return Outline(marks, seen, *modes, np.log(frame.spread))
