"""The look that all figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from cogmodels.storage import atomic_path

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
MEASURED, PEOPLE, RIGHT, WRONG = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PUBLISHED = "#777777"
# The order of strokes: that palette, and one more.
STROKE_COLOURS = (WRONG, MEASURED, RIGHT, "#CC79A7", PEOPLE, "#56B4E9", "#000000", "#7B3294")
FAINT_INK = "#D9D9D9"


@contextmanager
def figure_at(path: Path, width: float, height: float) -> Iterator[Figure]:
    """Yield an empty figure, sized in inches, and save it. Needs no screen.

    A path without a suffix gets both a PDF and a PNG.
    """
    style: dict[Any, Any] = {
        "font.size": 8,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,  # journals refuse the default, Type 3
        "text.parse_math": False,  # users' file names may hold dollar signs
    }
    with matplotlib.rc_context(style):
        figure = Figure(figsize=(width, height), dpi=200)
        yield figure
        # Laying out is most of the work, and savefig would repeat it for each file.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        box = figure.get_tightbbox().padded(0.15)
        for suffix in [path.suffix] if path.suffix else [".pdf", ".png"]:
            undated = {"CreationDate": None} if suffix == ".pdf" else None
            with atomic_path(path.with_suffix(suffix)) as temporary:
                figure.savefig(temporary, bbox_inches=box, metadata=undated)


def shorten(text: str, length: int) -> str:
    """Keep the end of a long name, which is where names of files differ.

    A letter that the font lacks is given by its number.
    """
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    text = "".join(c if font.get_char_index(ord(c)) else f"U+{ord(c):04X}" for c in text)
    return text if len(text) <= length else "\N{HORIZONTAL ELLIPSIS}" + text[1 - length :]
