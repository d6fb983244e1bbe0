"""Drawings that draw themselves, as GIF and as SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from bpl import splines
from bpl.ink.constants import CANVAS
from cogmodels.storage import atomic_path
from cogmodels.style import FAINT_INK, STROKE_COLOURS

SPEED = 80.0  # pixels a second
LIFT, HOLD, LONGEST = 0.25, 1.5, 10.0  # seconds: before each stroke, at the end, and of drawing
FRAME = 0.06  # seconds
ZOOM = 3
INK_WIDTH, TRACE_WIDTH = 4.5, 2.3  # pixels: of a pen, and of a line traced over an image
PALETTE = ("#FFFFFF", FAINT_INK, "#000000", *STROKE_COLOURS)
PAPER, FAINT, BLACK, FIRST_COLOUR = range(4)


@dataclass(frozen=True, eq=False)
class _Stroke:
    points: np.ndarray  # [points, 2] across and down the whole picture
    times: np.ndarray  # [points] seconds
    colour: int


@dataclass(frozen=True, eq=False)
class _Scene:
    background: np.ndarray  # bool [height, width]: the frames, and any image to be traced
    strokes: list[_Stroke]
    pen: float
    seconds: float


def save_animation(
    path: Path | str,
    drawings: Sequence[Sequence[np.ndarray]],
    over: Sequence[np.ndarray] | None = None,
) -> None:
    """Write a .gif or .svg in which drawings, each a list of pen paths, appear side by side.

    They are in black or, `over` an image [105, 105] each, coloured by the order of the strokes.
    """
    writers = {".gif": _write_gif, ".svg": _write_svg}
    if (suffix := Path(path).suffix.lower()) not in writers:
        raise ValueError(f"{path}: an animation's name must end in .gif or .svg")
    scene = _scene(drawings, over)
    with atomic_path(path) as temporary:
        writers[suffix](temporary, scene)


def _scene(drawings: Sequence[Sequence[np.ndarray]], over: Sequence[np.ndarray] | None) -> _Scene:
    columns, pitch = math.ceil(math.sqrt(len(drawings))), CANVAS + 1
    background = np.zeros(
        (math.ceil(len(drawings) / columns) * pitch + 1, columns * pitch + 1), bool
    )
    background[::pitch] = background[:, ::pitch] = True
    strokes = []
    for n, paths in enumerate(drawings):
        top, left = 1 + pitch * np.array(divmod(n, columns))
        if over is not None:
            background[top : top + CANVAS, left : left + CANVAS] = over[n]
        lengths = [splines.arc_lengths(path) for path in paths]
        ends = np.cumsum([LIFT + length[-1] / SPEED for length in lengths])
        hurry = min(LONGEST / ends[-1], 1)
        for turn, (path, length, end) in enumerate(zip(paths, lengths, ends, strict=True)):
            colour = BLACK if over is None else FIRST_COLOUR + turn % len(STROKE_COLOURS)
            times = hurry * (end - (length[-1] - length) / SPEED)
            strokes.append(_Stroke(path * [1, -1] + [left + 0.5, top + 0.5], times, colour))
    seconds = max(stroke.times[-1] for stroke in strokes)
    return _Scene(background, strokes, INK_WIDTH if over is None else TRACE_WIDTH, seconds)


def _frames(scene: _Scene) -> Iterator[Image.Image]:
    picture = Image.fromarray(
        (FAINT * scene.background).astype(np.uint8).repeat(ZOOM, 0).repeat(ZOOM, 1)
    )
    picture.putpalette([level for colour in PALETTE for level in ImageColor.getrgb(colour)])
    pen, dabs = ImageDraw.Draw(picture), []
    for stroke in scene.strokes:
        begin, end = stroke.times[[0, -1]]
        times = np.linspace(begin, end, int((end - begin) * SPEED * ZOOM) + 1)
        points = ZOOM * splines.interpolate(stroke.points, stroke.times, times)
        dabs += [(time, *point, stroke.colour) for time, point in zip(times, points, strict=True)]
    dabs.sort(reverse=True)
    for frame in range(math.ceil(scene.seconds / FRAME) + 2):
        while dabs and dabs[-1][0] <= frame * FRAME:
            _, x, y, colour = dabs.pop()
            pen.circle((x, y), ZOOM * scene.pen / 2, colour)
        yield picture.copy()


def _write_gif(path: Path, scene: _Scene) -> None:
    first, *rest = _frames(scene)
    durations = [1000 * FRAME] * len(rest) + [1000 * HOLD]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)


def _write_svg(path: Path, scene: _Scene) -> None:
    """Where animation is not supported, as in a paper, it shows the finished drawing."""
    (height, width), cycle = scene.background.shape, scene.seconds + HOLD
    edges = np.argwhere(np.diff(scene.background, prepend=False, append=False)).reshape(-1, 4)
    runs = "".join(f"M{start} {row}h{end - start}v1H{start}z" for row, start, _, end in edges)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{ZOOM * width}" height="{ZOOM * height}">',
        f'<rect width="{width}" height="{height}" fill="{PALETTE[PAPER]}"/>',
        f'<path d="{runs}" fill="{FAINT_INK}" shape-rendering="crispEdges"/>',
        f'<g fill="none" stroke-width="{scene.pen}" stroke-linecap="round" '
        'stroke-linejoin="round">',
    ]
    for stroke in scene.strokes:
        points = " ".join(f"{x:.2f},{y:.2f}" for x, y in stroke.points)
        begin, end = stroke.times[[0, -1]] / cycle
        loop = f'dur="{cycle:.2f}s" repeatCount="indefinite"'
        lines += [
            f'<polyline points="{points}" stroke="{PALETTE[stroke.colour]}" pathLength="1" '
            'stroke-dasharray="1 2">',
            f'<animate attributeName="opacity" values="0;1" keyTimes="0;{begin:.4f}" '
            f'calcMode="discrete" {loop}/>',
            f'<animate attributeName="stroke-dashoffset" values="1;1;0;0" '
            f'keyTimes="0;{begin:.4f};{end:.4f};1" {loop}/></polyline>',
        ]
    path.write_text("\n".join([*lines, "</g></svg>\n"]))
