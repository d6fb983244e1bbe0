"""The model with one of its ingredients taken away. docs/bpl-model.md gives the reasons.

A lesion is a change to the library, so every task that takes a library takes a lesion.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bpl import motor, splines
from bpl.library import TABULATED, Library
from bpl.parsing.one_spline import KNOT_SPACING
from bpl.parsing.sketches import FITTED, reverse, to_programs
from bpl.program import Programs, Relation
from bpl.settings import Lesion
from cogmodels.errors import UserError

TOKEN_FACTOR = 3.0
# The single spline's prior: arcs that set out in about the direction in which the last ended.
HEADINGS, TURNS = 12, (-120, -80, -40, 0, 40, 80, 120)  # a count; degrees
ARC_SD, KINK_SD, ANY_KINK = 10.0, 20.0, 0.01  # pixels of a shape; degrees; relative weight


def lesion(library: Library, name: Lesion) -> Library:
    """`library` without learning at the type level or the token level, without knowledge of stroke
    order and direction, or without compositionality."""
    if name == "none":
        return library
    if name not in _CHANGES:
        raise UserError(f"There is no lesion {name!r}. Choose from {', '.join(_CHANGES)}.")
    if library.lesion != "none":
        raise UserError(f"This library has the {library.lesion} lesion. Start from an intact one.")
    return replace(library, **_CHANGES[name](library), origin=library.origin | {"lesion": name})


def in_lesioned_order(library: Library, programs: Programs) -> Programs:
    """Under the order lesion, the same drawings with strokes in random order and direction."""
    if library.lesion != "order":
        return programs
    sketches = [
        [reverse(sketch[n]) if torch.rand(()) < 0.5 else sketch[n] for n in order.tolist()]
        for sketch in motor.stroke_splines(programs)
        for order in [torch.randperm(len(sketch))]
    ]
    return to_programs(library, sketches, FITTED)


def _flat_types(library: Library) -> dict[str, Tensor]:
    """Flat distributions that keep the mean counts, scale and start, and the spreads."""
    weights, counts = library.primitive_probs, torch.arange(1.0, TABULATED + 1).double()
    strokes = library.stroke_count_probs @ counts
    parts = (library.stroke_count_probs * counts) @ library.sub_stroke_count_probs @ counts
    spread = weights @ (library.shape_means**2 + library.shape_sds**2).mean((1, 2))
    scale = weights @ (library.scale_concentrations / library.scale_rates)
    starts = library.position_weights[..., None] / len(library.position_weights)
    centre = (starts * library.position_means).sum((0, 1))
    around = (starts * ((library.position_means - centre) ** 2 + library.position_sds**2)).sum(
        (0, 1)
    )
    one = torch.ones(1, dtype=torch.float64)
    return {
        "stroke_count_probs": _geometric(strokes),
        "sub_stroke_count_probs": _geometric(parts / strokes).repeat(TABULATED, 1),
        "first_log_probs": one.log(),
        "next_log_probs": one.log()[None],
        "primitive_probs": one,
        "shape_means": torch.zeros_like(library.shape_means[:1]),
        "shape_sds": torch.ones_like(library.shape_sds[:1]) * spread.sqrt(),
        "scale_concentrations": one,
        "scale_rates": one / scale,
        "relation_probs": one.repeat(len(Relation)) / len(Relation),
        "position_weights": one[None],
        "position_means": centre[None, None],
        "position_sds": around.sqrt()[None, None],
    }


def _geometric(mean: Tensor) -> Tensor:  # [10] of the counts from 1
    probs = (1 - 1 / mean) ** torch.arange(TABULATED)
    return probs / probs.sum()


def _loose_tokens(library: Library) -> dict[str, Tensor]:
    noises = ("shape_noise", "scale_noise", "spot_noise", "start_noise")
    return {name: TOKEN_FACTOR * getattr(library, name) for name in noises}


def _one_spline(library: Library) -> dict[str, Tensor]:
    """One stroke. In place of learned parts it has even pieces, and a prior that they be smooth."""
    heading, turn = np.radians(np.meshgrid(np.arange(HEADINGS) * 360 / HEADINGS, TURNS))
    angles = np.linspace(heading, heading + turn, splines.FIT_POINTS, axis=-1)
    angles = angles.reshape(-1, splines.FIT_POINTS)
    arcs = np.stack([np.cos(angles), np.sin(angles)], -1).cumsum(1)
    shapes, scales = splines.normalise(splines.fit(arcs * KNOT_SPACING / splines.FIT_POINTS))
    kinks = np.angle(np.exp(1j * (angles[None, :, 0] - angles[:, None, -1])), deg=True)
    following = torch.from_numpy(np.exp(-0.5 * (kinks / KINK_SD) ** 2) + ANY_KINK)
    ones = torch.ones(len(arcs), dtype=torch.float64)
    pieces = torch.ones_like(library.sub_stroke_count_probs)
    return {
        "stroke_count_probs": torch.eye(TABULATED).double()[0],
        "sub_stroke_count_probs": pieces / TABULATED,
        "first_log_probs": (ones / len(ones)).log(),
        "next_log_probs": following.log().log_softmax(1),
        "primitive_probs": ones / len(ones),
        "shape_means": torch.from_numpy(shapes),
        "shape_sds": torch.from_numpy(np.full_like(shapes, ARC_SD)),
        "scale_concentrations": 16 * ones,  # a piece's size varies by a quarter
        "scale_rates": 16 / torch.from_numpy(scales),
    }


_CHANGES: dict[str, Callable[[Library], dict[str, Any]]] = {
    "type": _flat_types,
    "token": _loose_tokens,
    "order": lambda library: {},  # the library stays: see `in_lesioned_order`
    "compositionality": _one_spline,
}
