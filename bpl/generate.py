"""New characters from the prior."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyro
import torch
from torch import Tensor

from bpl import motor, splines
from bpl.ink.constants import BLUR_RANGE, CANVAS, FEWEST_POINTS, PIXEL_NOISE_RANGE
from bpl.ink.distribution import Ink
from bpl.library import Library, load_library
from bpl.model import generate_token, generate_type
from bpl.program import Programs, Types
from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from omniglot.limits import MAX_IMAGES

BATCH = 1024
MOST_ROUNDS = 10_000
MARGIN = 1.0  # pixels between the pen and the edge


@dataclass(frozen=True, eq=False)
class Samples:
    """Characters that the model invented, each drawn one or more times."""

    images: np.ndarray  # bool [characters, tokens, 105, 105]
    programs: Programs  # [characters * tokens], in the order of the images


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch inside the block, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=[]), pyro.validation_enabled(False):
        torch.default_generator.manual_seed(derive_seed(seed))
        yield


def render(programs: Programs) -> np.ndarray:  # bool [programs, 105, 105]
    """Clean drawings: the likeliest pixels, at the least blur and noise."""
    images = np.empty((len(programs), CANVAS, CANVAS), bool)
    for rows in torch.arange(len(programs)).split(BATCH):
        some, ones = programs.select(rows), torch.ones(len(rows))
        controls = motor.trajectories(some.types, some.tokens)
        ink = Ink(controls, some.layout.sizes, BLUR_RANGE[0] * ones, PIXEL_NOISE_RANGE[0] * ones)
        images[rows.numpy()] = ink.probs > 0.5
    return images


def _draw(library: Library, types: Types) -> tuple[Programs, Tensor]:
    """A token of each type, and whether it stays on the canvas."""
    tokens = generate_token(library, types)
    points = splines.evaluate(motor.trajectories(types, tokens).numpy(), FEWEST_POINTS) * [1, -1]
    outside = ((points < MARGIN) | (points > CANVAS - 1 - MARGIN)).any((1, 2))
    return Programs(types, tokens), types.layout.total(
        torch.from_numpy(outside).long(), "sub_stroke"
    ) == 0


def _rounds() -> Iterator[int]:
    yield from range(MOST_ROUNDS)
    raise UserError("This library's characters hardly ever stay on the canvas. Use another.")


def _first_tokens(library: Library, count: int) -> Programs:
    batches, wanted = [], count
    for _ in _rounds():
        programs, inside = _draw(library, generate_type(library, min(4 * wanted + 8, BATCH)))
        batches.append(programs.select(torch.where(inside)[0][:wanted]))
        wanted -= len(batches[-1])
        if not wanted:
            break
    return Programs.concatenate(batches)


def _more_tokens(library: Library, firsts: Programs, tokens: int) -> Programs:
    """`firsts` with further tokens after each, every one redrawn until it stays on the canvas."""
    slots = torch.arange(len(firsts) * tokens)
    batches, filled, waiting = [firsts], [slots[slots % tokens == 0]], slots[slots % tokens > 0]
    for _ in _rounds():
        if not len(waiting):
            break
        # The last few are the hardest, so each of them gets several tries at once.
        tries = waiting.repeat_interleave(max(BATCH // 4 // len(waiting), 1))
        programs, inside = _draw(library, firsts.select(tries // tokens).types)
        done, first_success = map(torch.from_numpy, np.unique(tries[inside], return_index=True))
        batches.append(programs.select(torch.where(inside)[0][first_success]))
        filled.append(done)
        waiting = waiting[~torch.isin(waiting, done)]
    return Programs.concatenate(batches).select(torch.cat(filled).argsort())


def sample(
    count: int, *, tokens: int = 1, library: Library | None = None, seed: int = 0
) -> Samples:
    """Invent `count` characters and draw each `tokens` times, given that they fit the canvas."""
    if min(count, tokens) < 1 or count * tokens > MAX_IMAGES:
        raise UserError(
            f"Cannot sample {count} characters with {tokens} tokens each. Ask for at least one of "
            f"each, and at most {MAX_IMAGES:,} images."
        )
    library = library or load_library()
    with seeded(seed):
        programs = _more_tokens(library, _first_tokens(library, count), tokens)
    return Samples(render(programs).reshape(count, tokens, CANVAS, CANVAS), programs)
