"""What the model found, in English."""

import colorsys

import numpy as np

from copinet.induction.figures import Figures
from copinet.induction.induce import Induction
from copinet.induction.language import CONSTANT, RULES
from copinet.induction.readings import Layer
from copinet.induction.shapes import ROUND
from copinet.problems.settings import CONTEXT

_ATTRIBUTES = {
    "upright shape": "shape",
    "radial shape": "shape, turning with its position,",
    "shape": "shape, however turned,",
    "rough size": "size, roughly,",
    "size for its shape": "size, for its shape,",
}
_SHAPES = {3: "triangle", 4: "square", 5: "pentagon", 6: "hexagon", 8: "octagon", ROUND: "circle"}
# Each with the hue in degrees at which it ends.
_HUES = {"red": 12, "orange": 45, "yellow": 70, "green": 165, "teal": 195, "blue": 255}
_HUES |= {"purple": 312, "pink": 342}
_PLACES = (
    ("at the top left", "at the top", "at the top right"),
    ("on the left", "in the centre", "on the right"),
    ("at the bottom left", "at the bottom", "at the bottom right"),
)


def in_words(induction: Induction) -> list[str]:
    """A sentence for each object, with each changing attribute's likeliest rule."""
    sentences: list[str] = []
    for index, layer in enumerate(induction.layers):
        if not any(layer[:CONTEXT]):
            continue
        rules = [
            f"{_ATTRIBUTES.get(name, name)} {RULES[odds.argmax()].words} (p = {odds.max():.2f})"
            for name, odds, owner in zip(
                induction.readings, induction.rules, induction.layer, strict=True
            )
            if owner == index and odds.argmax() != CONSTANT
        ]
        subject = _subject(induction.figures, layer, alone=not sentences)
        sentences.append(f"{subject}: {'; '.join(rules) or 'nothing changes'}.")
    return sentences or ["No object was found in the matrix."]


def _subject(figures: Figures, layer: Layer, alone: bool) -> str:
    """Named by how it looks where it first appears."""
    if max(map(len, layer[:CONTEXT])) > 1:
        return "The objects together" if alone else "The other objects together"
    cell = next(cell for cell, members in enumerate(layer) if members)
    (figure,) = layer[cell]
    centre, radius = figures.centre[figure], figures.radius[figure]
    row, column = np.digitize([centre.imag, centre.real], [-0.1, 0.1])
    size = "small " if radius < 0.1 else "large " if radius > 0.25 else ""
    look = f"{_colour(figures.colour[figure])} {_SHAPES.get(figures.corners[figure], 'figure')}"
    return f"The {size}{look} {_PLACES[row][column]} of cell {cell + 1}"


def _colour(colour: np.ndarray) -> str:
    hue, saturation, brightness = colorsys.rgb_to_hsv(*colour.clip(0, 255) / 255)
    if saturation < 0.2 or brightness < 0.15:
        return "black" if brightness < 0.15 else "white" if brightness > 0.95 else "grey"
    return next((name for name, end in _HUES.items() if 360 * hue < end), "red")
