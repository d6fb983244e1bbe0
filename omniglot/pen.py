"""Pen files: START, then a line of x,y,t for each point, with BREAK after each stroke."""

import math
from pathlib import Path

import numpy as np

from cogmodels.errors import UserError
from omniglot.files import PADDING, File


def read_strokes(path: str | Path) -> tuple[np.ndarray, ...]:  # each [points, 3]
    """Read each stroke's x, y (pixels; the image's row is -y) and t (ms), exactly as recorded.

    Recordings hold repeated and backward time stamps, one-point strokes and points off the canvas.
    """
    return decode_strokes(File(Path(path)))


def decode_strokes(file: File) -> tuple[np.ndarray, ...]:  # each [points, 3]
    strokes: list[np.ndarray] = []
    points: list[tuple[float, float, float]] = []
    started = False
    for number, text in enumerate(file.read_lines(), start=1):
        line = text.strip(PADDING).upper()
        if not line:
            continue
        if not started:  # what stands above START is a title, unless it is a point
            if _point(line):
                raise UserError(f"{file.path}, line {number}: put a line START before the points.")
            started = line == "START"
        elif line == "BREAK":
            if points:
                strokes.append(np.array(points))
            points = []
        elif point := _point(line):
            points.append(point)
        else:
            raise UserError(
                f"{file.path}, line {number}: {text[:60]!r} is neither BREAK nor three numbers. "
                "Write a point as x,y,t, such as 18.95,-43.53,0."
            )
    if points:
        raise UserError(
            f"{file.path}: ends in the middle of a stroke. Copy it again if it is truncated, "
            "or add a last line BREAK."
        )
    if not strokes:
        raise UserError(f"{file.path}: holds no strokes. Expected START, x,y,t lines and BREAK.")
    return tuple(strokes)


def _point(line: str) -> tuple[float, float, float] | None:
    line = line.replace('"', "").replace("\N{MINUS SIGN}", "-")
    # Commas come after the other separators, because beside those they are decimal commas.
    separator = next((mark for mark in ";\t|," if mark in line), None)
    try:
        x, y, t = [float(field.replace(",", ".")) for field in line.split(separator)]
    except ValueError:
        return None
    return (x, y, t) if math.isfinite(x + y + t) else None
