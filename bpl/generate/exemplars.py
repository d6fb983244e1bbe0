"""New exemplars: other tokens of the type that one image shows."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from bpl.generate.drawing import BATCH, Samples, centred, check_count, redrawn, render, samples_of
from bpl.generate.hand import SLOPPINESS, parse_closely, steadied
from bpl.generate.legibility import topology
from bpl.images import Images, named_images
from bpl.inference.posterior import Posterior
from bpl.lesions import in_lesioned_order
from bpl.library import Library, load_library
from bpl.program import Programs
from bpl.seeding import seeded
from bpl.settings import MOST_VARIATION
from bpl.work import Execution
from cogmodels.errors import UserError
from cogmodels.jobs import Workers
from cogmodels.runtime import derive_seed

TRIES = 4  # tokens for each drawing


def exemplars(
    images: Images,
    count: int = 9,
    *,
    variation: float = 1.0,
    library: Library | None = None,
    seed: int = 0,
    workers: Workers = None,
    cache: Path | str | None = None,
    progress: bool = False,
) -> Samples:
    """`count` new drawings of the character in an image, or in each of several.

    `variation` scales how much they differ. `bpl.api` describes the other arguments.
    """
    if not 0 < variation <= MOST_VARIATION:
        raise UserError(f"variation is {variation}: it must be above 0, up to {MOST_VARIATION:g}.")
    named = named_images(images)
    check_count(len(named), count)
    library = library or load_library()
    posteriors = parse_closely(library, named, seed, Execution(workers, cache, progress))
    hands = [steadied(library, sloppiness, variation) for sloppiness in SLOPPINESS]
    drawn = []
    for posterior in posteriors:
        with seeded(derive_seed(seed, posterior.image)):
            drawn.append(in_lesioned_order(library, _redraw(hands, posterior, count)))
    return samples_of(Programs.concatenate(drawn), len(drawn))


def _redraw(hands: list[Library], posterior: Posterior, count: int) -> Programs:
    """For each drawing: a program with weight 1 / rank, one of its types, a hand, and a token."""
    ranks = torch.arange(1.0, len(posterior.programs) + 1)
    samples = len(posterior.type_samples.layout) // len(ranks)
    tokens = posterior.programs.repeat_each(samples).tokens
    programs = centred(Programs(posterior.type_samples, tokens))
    rows = torch.multinomial((1 / ranks).repeat_interleave(samples), count, replacement=True)
    shares = rows.split(math.ceil(count / len(hands)))
    drawn = [
        _watched(hands[hand], programs, share)
        for hand, share in zip(torch.randperm(len(hands)).tolist(), shares, strict=False)
    ]
    return Programs.concatenate(drawn).select(torch.randperm(count))


def _watched(hand: Library, programs: Programs, rows: Tensor) -> Programs:
    """People watch the pen, so lines that met still meet and others stay apart. Of a few tokens
    for each row, keep the one whose pieces and loops are most like the program's own."""
    kept, own = [], topology(render(programs))
    for some in rows.split(BATCH // TRIES):
        tokens = redrawn(hand, programs, some.repeat_interleave(TRIES))
        wanted = own[some.numpy()]
        found = topology(render(tokens)).reshape(len(some), TRIES, -1)
        best = torch.from_numpy(np.abs(found - wanted[:, None]).sum(2).argmin(1))
        kept.append(tokens.select(TRIES * torch.arange(len(some)) + best))
    return Programs.concatenate(kept)
