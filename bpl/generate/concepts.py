"""New concepts: characters invented for an alphabet, or for none."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch

from bpl import motor
from bpl.api import parse_images
from bpl.generate.drawing import (
    BATCH,
    Samples,
    centred,
    check_count,
    first_that_pass,
    samples_of,
    with_tokens,
)
from bpl.generate.hand import CLOSE_PARSE, SLOPPINESS, steadied
from bpl.generate.legibility import Style
from bpl.generate.reuse import adapted, generate_reusing
from bpl.images import Images, named_images
from bpl.lesions import in_lesioned_order
from bpl.library import Library, load_library
from bpl.model import generate_type
from bpl.program import Programs
from bpl.seeding import seeded
from cogmodels.errors import UserError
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
    **options: Any,
) -> Samples:
    """Invent `count` characters: in the style of about ten `examples`, or freely without any.

    With `reuse`, parts are repeated from the examples and within a character. Without, they come
    from the plain prior. Other options are those of `parse_images`.
    """
    check_count(count, 1)
    library = library or load_library()
    memory = None if examples is None else _remember(examples, library, seed, options)
    # A first drawing has no type to depart from, so it needs no more noise than the least.
    hand = replace(steadied(library, SLOPPINESS[0], variation=0.3), shift_sds=library.shift_sds / 2)
    prior = replace(library, shape_sds=SMOOTHER * library.shape_sds)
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


def _remember(examples: Images, library: Library, seed: int, options: dict[str, Any]) -> Programs:
    """Each example's best program, in the middle of the canvas and with its parts as drawn."""
    if (given := len(named_images(examples, "example"))) > MOST_EXAMPLES:
        raise UserError(f"{given:,} examples are over the limit of {MOST_EXAMPLES}. Ten will do.")
    posteriors = parse_images(
        examples, library=steadied(library), settings=CLOSE_PARSE, seed=seed, **options
    )
    best = Programs.concatenate([one.programs.select([0]) for one in posteriors])
    starts = [path[0] for one in motor.stroke_splines(best) for path in motor.pen_paths(one)]
    return centred(
        best.update(
            shapes=best.tokens.token_shapes,
            scales=best.tokens.token_scales,
            positions=torch.stack([torch.from_numpy(start) for start in starts]),
        )
    )
