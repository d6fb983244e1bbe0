"""Tables for the terminal."""

import math
from collections.abc import Sequence


def table(rows: Sequence[Sequence[str]], alignments: str | None = None) -> list[str]:
    """Lines with aligned columns. By default the first goes to the left and the rest right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = alignments or "<".ljust(len(widths), ">")
    formats = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return [("  " + "   ".join(map(format, row, formats))).rstrip() for row in rows]


def span(low: float, high: float) -> str:
    """An interval, in percent."""
    return f"{low:.1f}-{high:.1f}%"


def estimate(value: float, low: float, high: float, sign: str = "") -> str:
    """A figure and its interval. With `sign` "+" it is a difference."""
    if math.isnan(value):
        return ""
    if math.isnan(low):
        return f"{value:{sign}.1f} (too few for an interval)"
    return f"{value:{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"
