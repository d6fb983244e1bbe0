"""Tables for the terminal."""

import math
from collections.abc import Sequence

from cogmodels.stats import rounded


def table(rows: Sequence[Sequence[str]], alignments: str | None = None) -> list[str]:
    """Lines with aligned columns. By default the first goes to the left and the rest right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = alignments or "<".ljust(len(widths), ">")
    formats = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return [("  " + "   ".join(map(format, row, formats))).rstrip() for row in rows]


def span(low: float, high: float) -> str:
    """An interval, in percent."""
    return f"{rounded(low)}-{rounded(high)}%"


def estimate(value: float, low: float, high: float, sign: str = "") -> str:
    """A figure and its interval. With `sign` "+" it is a difference."""
    form = f"{sign}.1f"
    if math.isnan(value):
        return ""
    if math.isnan(low):
        return f"{rounded(value, form)} (too few for an interval)"
    return f"{rounded(value, form)} ({rounded(low, form)} to {rounded(high, form)})"
