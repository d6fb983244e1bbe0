"""Tables for the terminal."""

from collections.abc import Sequence


def table(rows: Sequence[Sequence[str]], alignments: str | None = None) -> list[str]:
    """Lines with aligned columns. By default the first goes to the left and the rest right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = alignments or "<".ljust(len(widths), ">")
    formats = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return [("  " + "   ".join(map(format, row, formats))).rstrip() for row in rows]
