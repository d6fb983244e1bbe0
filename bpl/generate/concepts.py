"""New concepts: characters invented for an alphabet, or for none."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch

from bpl import motor
from bpl.generate.drawing import (
    BATCH,
    Samples,
    centred,
    check_count,
    first_that_pass,
    samples_of,
    with_tokens,
)
from bpl.generate.hand import SLOPPINESS, parse_closely, steadied
from bpl.generate.legibility import Style
from bpl.generate.reuse import adapted, generate_reusing
from bpl.images import Images, named_images
from bpl.lesions import in_lesioned_order
from bpl.library import Library, load_library
from bpl.model import generate_type
from bpl.program import Programs
from bpl.seeding import seeded
from bpl.work import Execution
from cogmodels.errors import UserError
from cogmodels.jobs import Workers
from cogmodels.runtime import derive_seed

MOST_EXAMPLES = 200
# The Dirichlet process over strokes: a new one weighs as much as this many that have been met.
WITHIN_ALPHABET, WITHIN_CHARACTER = 10.0, 1.0
# A primitive's control points are sampled independently, which at full spread makes lines waver.
SMOOTHER = 0.4
LOOSENINGS, FEWEST_ADMITTED = (1, 2, 4, 8, 16, 64, 256), 5


def concepts(
    examples: Images | None = None,
    count: int = 9,
    *,
    reuse: bool = True,
    library: Library | None = None,
    seed: int = 0,
    workers: Workers = None,
    cache: Path | str | None = None,
    progress: bool = False,
) -> Samples:
    """Invent `count` characters: in the style of about ten `examples`, or freely without any.

    With `reuse`, parts are repeated from the examples and within a character. Without, they come
    from the plain prior. `bpl.api` describes the other arguments.
    """
    check_count(count, 1)
    library = library or load_library()
    execution = Execution(workers, cache, progress)
    memory = None if examples is None else _remember(examples, library, seed, execution)
    # A first drawing has no type to depart from, so it needs no more noise than the least.
    hand = replace(steadied(library, SLOPPINESS[0], variation=0.3), shift_sds=library.shift_sds / 2)
    # Under the type lesion a shape is all spread, so that narrowing it would only shrink it.
    smoother = 1 if library.lesion == "type" else SMOOTHER
    prior = replace(library, shape_sds=smoother * library.shape_sds)
    prior = adapted(prior, memory) if memory and reuse else prior
    concentration = WITHIN_ALPHABET if memory else WITHIN_CHARACTER

    def invent(tries: int) -> Programs:
        if reuse:
            types = generate_reusing(prior, tries, concentration, memory.types if memory else None)
        else:
            types = generate_type(prior, tries)
        return centred(with_tokens(hand, types))

    with seeded(derive_seed(seed, reuse)):
        programs = first_that_pass(invent, count, _attainable(Style.of(memory), invent).admits)
        return samples_of(in_lesioned_order(library, programs), count)


def _attainable(style: Style, invent: Callable[[int], Programs]) -> Style:
    """The style, loosened until some inventions meet it. A few like examples set narrow limits."""
    trial = invent(BATCH)
    for times in LOOSENINGS:
        if style.loosened(times).admits(trial).sum() >= FEWEST_ADMITTED:
            break
    return style.loosened(times)


def _remember(examples: Images, library: Library, seed: int, execution: Execution) -> Programs:
    """Each example's best program, in the middle of the canvas and with its parts as drawn."""
    if len(named := named_images(examples, "example")) > MOST_EXAMPLES:
        raise UserError(
            f"{len(named):,} examples are over the limit of {MOST_EXAMPLES}. Ten will do."
        )
    posteriors = parse_closely(library, named, seed, execution)
    best = Programs.concatenate([one.programs.select([0]) for one in posteriors])
    starts = [path[0] for one in motor.stroke_splines(best) for path in motor.pen_paths(one)]
    return centred(
        best.update(
            shapes=best.tokens.token_shapes,
            scales=best.tokens.token_scales,
            positions=torch.stack([torch.from_numpy(start) for start in starts]),
        )
    )
