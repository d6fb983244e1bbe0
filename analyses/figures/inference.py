"""The steps from an image to its programs."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from skimage.morphology import thin
from torch import Tensor

import bpl
from analyses.figures.characters import invented
from analyses.figures.exhibit import Exhibit, Inputs
from bpl.parsing.skeleton import Edge, skeleton_graph
from bpl.parsing.walks import random_walks, route_path
from bpl.pictures import draw_image, draw_parse, draw_strokes, panel, sheet
from cogmodels import style
from cogmodels.runtime import derive_seed

_SETTINGS = bpl.ParseSettings()
_ROW = 1.1  # leaves room for a heading


def steps(path: Path, inputs: Inputs) -> Exhibit:
    (image,) = bpl.render(invented(1, inputs.seed, strokes=3, sub_strokes=5))
    (posterior,) = bpl.parse_images([image], **inputs.work)
    edges = skeleton_graph(image)
    walks = random_walks(edges, _SETTINGS.walks, derive_seed(inputs.seed, image))
    with sheet(path, 3 * _ROW, _SETTINGS.programs, "") as figure:
        draw_image(headed(figure, 0, 0, "a  The image as a graph", "generated image"), image)
        draw_image(panel(figure, 0, 1, "thinned"), thin(image))
        _draw_graph(panel(figure, 0, 2, "graph"), image, edges)
        for n, walk in enumerate(walks[: _SETTINGS.programs]):
            heading = "b  Guided random walks over it" * (n == 0)
            ax = headed(figure, _ROW, n, heading, f"walk {n + 1} of {len(walks)}")
            draw_strokes(ax, image, [route_path(edges, route)[0] for route in walk])
        for n, score in enumerate(posterior.log_joints):
            heading = "c  Fitted programs, the likeliest first" * (n == 0)
            caption = f"log P = {signed(score)}\nweight {posterior.weights[n]:.2f}"
            draw_parse(headed(figure, 2 * _ROW, n, heading, caption), posterior, n)
    return Exhibit(
        f"How BPL infers programs, for a character that it generated (seed {inputs.seed}). (a) The "
        f"ink is thinned and traced. (b) The first of the {len(walks)} distinct walks among "
        f"{_SETTINGS.walks}, before their order and direction are searched. (c) The best "
        f"{len(posterior.programs)} programs after gradient fitting and search. log P is the joint "
        "log-probability of program and image, with the likelihood raised to the power "
        f"{posterior.pixel_weight:.2f}. Strokes are numbered in order and begin at the dots."
    )


def headed(figure: Figure, row: float, column: float, heading: str, caption: str = "") -> Axes:
    """A `panel` that begins a part of the figure."""
    ax = panel(figure, row, column, caption)
    ax.set_title(heading, loc="left", weight="bold", size=8, pad=4)
    return ax


def signed(score: float | Tensor) -> str:
    return f"{score:z.0f}".replace("-", "\N{MINUS SIGN}")


def _draw_graph(ax: Axes, image: np.ndarray, edges: list[Edge]) -> None:
    draw_image(ax, image, style.FAINT_INK)
    lines = [edge.path * [1, -1] for edge in edges]
    for line in lines:
        ax.plot(*line.T, color="black", linewidth=0.8)
    ax.plot(*np.concatenate([line[[0, -1]] for line in lines]).T, "o", color=style.WRONG, ms=3)
