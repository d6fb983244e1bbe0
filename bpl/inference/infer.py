"""From one image to its posterior: propose, fit, search, fit again, and sample types."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from bpl import motor, splines
from bpl.inference import mcmc
from bpl.inference.fitting import UNWARPED_PROGRAM, fit
from bpl.inference.posterior import Posterior
from bpl.inference.search import Moves, climb, rearrangements, restructurings, score_sketches
from bpl.lesions import in_lesioned_order
from bpl.library import Library
from bpl.parsing.one_spline import one_spline_sketches
from bpl.parsing.skeleton import skeleton_graph
from bpl.parsing.sketches import FITTED, UNFITTED, Pen, Sketch, to_programs
from bpl.parsing.splitting import split_strokes
from bpl.parsing.walks import random_walks, route_path
from bpl.program import MOST_STROKES, MOST_SUB_STROKES, Programs
from bpl.scoring import pixel_weights, site_log_probs, total
from bpl.seeding import seeded
from bpl.settings import ParseSettings
from cogmodels.errors import UserError

SAME_PLACE = 3.0  # pixels


def propose(
    library: Library, image: np.ndarray, settings: ParseSettings, seed: int
) -> list[Sketch]:
    """Sketches from walks over the skeleton, each with its longest stroke first."""
    edges = skeleton_graph(image)
    if len(edges) > MOST_STROKES:
        raise UserError(
            f"its skeleton has {len(edges)} lines and dots, over the limit of {MOST_STROKES}. "
            "Give one character, without specks or shading."
        )
    walks = random_walks(edges, settings.walks, seed)
    routes = list(dict.fromkeys(route for walk in walks for route in walk))
    paths = {route: route_path(edges, route) for route in routes}
    ordered = [sorted(walk, key=lambda route: -len(paths[route][0])) for walk in walks]
    if library.lesion == "compositionality":
        some = ordered[: 4 * settings.shortlist]
        sketches = one_spline_sketches(image, [[paths[r][0] for r in walk] for walk in some])
    else:
        sketches = []
        # A simple skeleton has few walks. Closer fits then make up the number.
        errors = settings.spline_error, settings.spline_error / 2
        for split in split_strokes(library, list(paths.values()), errors):
            strokes = dict(zip(routes, split, strict=True))
            sketches += [[strokes[route] for route in walk] for walk in ordered]
            if len(sketches) >= 4 * settings.shortlist:
                break
    sketches = [sketch for sketch in sketches if max(map(len, sketch)) <= MOST_SUB_STROKES]
    if not sketches:
        raise UserError(
            f"a stroke needs over {MOST_SUB_STROKES} sub-strokes, which is the limit. "
            "Give a simpler drawing."
        )
    return sketches


def _outline(sketch: Sketch) -> np.ndarray:  # [strokes, 5]
    """For each stroke: its sub-stroke count, its middle and the middle of its ends."""
    rows = []
    for stroke in sketch:
        points = splines.evaluate(stroke, 3)
        ends = (points[0, 0] + points[-1, -1]) / 2
        rows.append([len(stroke) * 2 * SAME_PLACE, *points.mean((0, 1)), *ends])
    return np.array(rows)


def _alike(a: np.ndarray, b: np.ndarray) -> bool:
    if len(a) != len(b):
        return False
    close = np.abs(a[:, None] - b).max(-1) < SAME_PLACE
    return bool(close.any(0).all() and close.any(1).all())


def _best_distinct(sketches: list[Sketch], scores: Tensor, count: int) -> list[Sketch]:
    """The best few that differ in more than the order and direction of their strokes."""
    kept: list[tuple[Sketch, np.ndarray]] = []
    for n in scores.argsort(descending=True, stable=True).tolist():
        outline = _outline(sketches[n])
        if not any(_alike(outline, other) for _, other in kept):
            kept.append((sketches[n], outline))
        if len(kept) == count:
            break
    return [sketch for sketch, _ in kept]


def find_programs(
    library: Library, image: np.ndarray, settings: ParseSettings, seed: int
) -> Programs:
    """Up to `settings.programs` distinct programs, each at a local maximum."""
    pixels = torch.from_numpy(image)
    weight = float(pixel_weights(pixels, settings.effective_ink))

    def fitted(sketches: list[Sketch], pen: Pen) -> Programs:
        programs, images = to_programs(library, sketches, pen), pixels.expand(len(sketches), -1, -1)
        return fit(library, programs, images, UNWARPED_PROGRAM, settings.fit_steps, weight)

    def finished(programs: Programs) -> Programs:
        with seeded(seed):
            return in_lesioned_order(library, programs)

    prior = partial(score_sketches, library, image=None, pen=FITTED)
    joint = partial(score_sketches, library, image=pixels, pen=FITTED, pixel_weight=weight)

    sketches = propose(library, image, settings, seed)
    scores = score_sketches(library, sketches, pixels, UNFITTED, weight)
    if not settings.fit_steps:
        best = _best_distinct(sketches, scores, settings.programs)
        return finished(to_programs(library, best, UNFITTED))
    sketches = motor.stroke_splines(
        fitted(_best_distinct(sketches, scores, settings.shortlist), UNFITTED)
    )
    arranged = climb(sketches, rearrangements, prior, settings.search_rounds)
    moves: Moves = (lambda _: iter(())) if library.lesion == "compositionality" else restructurings
    rebuilt = climb(arranged, moves, joint, settings.search_rounds)
    changed = [new for new, old in zip(rebuilt, arranged, strict=True) if new is not old]
    sketches = arranged + climb(changed, rearrangements, prior, settings.search_rounds)
    best = _best_distinct(sketches, joint(sketches), settings.programs)
    if len(best) < settings.programs:  # a simple shape: its best programs' neighbours will do
        sketches = best + [near for sketch in best for near in moves(sketch)]
        best = _best_distinct(sketches, joint(sketches), settings.programs)
    return finished(fitted(best, FITTED))


def infer(library: Library, image: np.ndarray, settings: ParseSettings, seed: int) -> Posterior:
    """The posterior for a boolean image [105, 105]. The caller's random state is untouched."""
    programs, pixels = find_programs(library, image, settings, seed), torch.from_numpy(image)
    weight = pixel_weights(pixels, settings.effective_ink)
    terms = site_log_probs(library, programs, pixels.expand(len(programs), -1, -1))
    likelihoods = terms.pop("image")
    priors = total(programs.layout, terms, terms)
    order = (priors + weight * likelihoods).argsort(descending=True, stable=True)
    programs = programs.select(order)

    chains = programs.repeat_each(settings.type_samples)
    images = pixels.expand(len(chains), -1, -1)
    with seeded(seed):
        for _ in range(settings.type_sweeps):
            for _ in range(settings.token_sweeps):
                chains = mcmc.sweep_token(library, chains, images, float(weight))
            chains = mcmc.sweep_type(library, chains)
    return Posterior(image, programs, priors[order], likelihoods[order], weight, chains.types)
