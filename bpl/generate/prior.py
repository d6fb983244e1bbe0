"""Characters from the prior, given only that they stay on the canvas."""

import torch

from bpl.generate.drawing import (
    Samples,
    check_count,
    first_that_pass,
    on_canvas,
    redrawn,
    samples_of,
    with_tokens,
)
from bpl.lesions import in_lesioned_order
from bpl.library import Library, load_library
from bpl.model import generate_type
from bpl.program import Programs
from bpl.seeding import seeded


def sample(
    count: int, *, tokens: int = 1, library: Library | None = None, seed: int = 0
) -> Samples:
    """Invent `count` characters and draw each `tokens` times."""
    check_count(count, tokens)
    prior = library or load_library()
    with seeded(seed):
        programs = first_that_pass(
            lambda tries: with_tokens(prior, generate_type(prior, tries)), count, on_canvas
        )
        if tokens > 1:
            characters = torch.arange(count)
            others = characters.repeat_interleave(tokens - 1)
            programs = Programs.concatenate([programs, redrawn(prior, programs, others)])
            programs = programs.select(torch.cat([characters, others]).argsort(stable=True))
        return samples_of(in_lesioned_order(prior, programs), count)
