"""Turn strokes on the canvas into whole programs, choosing primitives and relations for them."""

import math
from dataclasses import dataclass

import numpy as np
import torch

from bpl import motor, splines
from bpl.jit import compiled
from bpl.library import Library
from bpl.model import position_prior
from bpl.parsing import matching
from bpl.program import Layout, Programs, Relation, Tokens, Types

# Strokes in order, each as splines [sub-strokes, 5, 2]: a program with nothing hidden in it.
Sketch = list[np.ndarray]

SPOTS = 33  # resolution of the search for a spot along a sub-stroke
INDEPENDENT, START, END, ALONG = (int(relation) for relation in Relation)


@dataclass(frozen=True)
class Pen:
    """The blur and pixel noise with which sketches are drawn."""

    blur: float
    pixel_noise: float


UNFITTED = Pen(blur=1.5, pixel_noise=0.01)  # forgives a sketch for being a pixel or two out
FITTED = Pen(blur=0.7, pixel_noise=0.001)


def reverse(stroke: np.ndarray) -> np.ndarray:  # [sub-strokes, 5, 2]
    return stroke[::-1, ::-1]


@compiled
def _best_attachments(
    curves: np.ndarray,  # [sub-strokes, SPOTS, 2]
    firsts: np.ndarray,  # [strokes], as are the next two
    counts: np.ndarray,
    ranks: np.ndarray,
    log_probs: np.ndarray,  # [4] of the relations
    noise: np.ndarray,  # [2]
    along_bonus: float,
    best: np.ndarray,  # [strokes] the score to beat: that of being independent
) -> np.ndarray:  # [4, strokes] relation, parent, sub-stroke and spot
    chosen = np.zeros((4, len(firsts)), np.int64)
    for stroke in range(len(firsts)):
        x, y = curves[firsts[stroke], 0]
        for parent in range(ranks[stroke]):
            row = stroke - ranks[stroke] + parent
            pick = -math.log(ranks[stroke])
            along = log_probs[ALONG] + along_bonus - math.log(counts[row])
            for part in range(counts[row]):
                curve = curves[firsts[row] + part]
                for spot in range(SPOTS):
                    relation, prior = ALONG, along
                    if part == 0 and spot == 0 and log_probs[START] > prior:
                        relation, prior = START, log_probs[START]
                    if part == counts[row] - 1 and spot == SPOTS - 1 and log_probs[END] > prior:
                        relation, prior = END, log_probs[END]
                    dx, dy = (x - curve[spot, 0]) / noise[0], (y - curve[spot, 1]) / noise[1]
                    score = pick + prior - 0.5 * (dx * dx + dy * dy)
                    if score > best[stroke]:
                        best[stroke] = score
                        chosen[0, stroke], chosen[1, stroke] = relation, parent
                        chosen[2, stroke], chosen[3, stroke] = part, spot
    return chosen


def _relations(library: Library, layout: Layout, curves: np.ndarray) -> dict[str, torch.Tensor]:
    """For each stroke, the relation that best explains where it begins."""
    starts = torch.from_numpy(curves[layout.first_sub_stroke.numpy(), 0])
    log_probs = library.relation_probs.log()
    independent = position_prior(library, layout.stroke_rank).log_prob(starts)
    span = splines.LAST_SPOT - splines.FIRST_SPOT
    chosen = _best_attachments(
        curves,
        layout.first_sub_stroke.numpy(),
        layout.sub_stroke_counts.numpy(),
        layout.stroke_rank.numpy(),
        log_probs.numpy(),
        library.start_noise.numpy(),
        -math.log(span * math.sqrt(2 * math.pi) * library.spot_noise),  # a spot and its token
        (independent + log_probs[INDEPENDENT]).numpy(),
    )
    relations, parents, parts, spots = torch.from_numpy(chosen)
    return {
        "relations": relations,
        "positions": starts,
        "parents": parents,
        "parent_parts": parts,
        "spots": splines.FIRST_SPOT + spots.double() * span / (SPOTS - 1),
    }


def to_programs(library: Library, sketches: list[Sketch], pen: Pen) -> Programs:
    """The programs that draw these sketches, unwarped, each with about its likeliest type."""
    strokes = [stroke for sketch in sketches for stroke in sketch]
    layout = Layout(*(torch.tensor([len(one) for one in parts]) for parts in (sketches, strokes)))
    controls = np.concatenate(strokes)
    token_shapes, token_scales = map(torch.from_numpy, splines.normalise(controls))
    primitives = matching.best_primitives(library, layout, token_shapes, token_scales)
    types = Types(
        layout,
        primitives,
        matching.shapes_given_token(library, primitives, token_shapes)[0],
        matching.scales_given_token(library, primitives, token_scales)[0],
        **_relations(library, layout, splines.evaluate(controls, SPOTS)),
    )
    offsets = types.positions - motor.attachments(types, types.spots, torch.from_numpy(controls))
    ones = torch.ones(len(sketches), dtype=torch.float64)
    tokens = Tokens(
        token_shapes,
        token_scales,
        types.spots,
        offsets,
        stretch=ones.new_ones(len(ones), 2),
        shift=ones.new_zeros(len(ones), 2),
        shear=ones.new_zeros(len(ones), 2),
        warp=ones.new_zeros(len(ones), motor.BUMPS, 2),
        blur=pen.blur * ones,
        pixel_noise=pen.pixel_noise * ones,
    )
    return Programs(types, tokens)
