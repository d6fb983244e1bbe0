"""Tokens that meet a condition, such as staying on the canvas, and their images."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bpl import motor, splines
from bpl.ink.constants import BLUR_RANGE, CANVAS, FEWEST_POINTS, PIXEL_NOISE_RANGE
from bpl.ink.distribution import Ink
from bpl.library import Library
from bpl.model import generate_token
from bpl.program import Programs, Types
from cogmodels.errors import UserError
from omniglot.limits import MAX_IMAGES

BATCH = 1024
PATIENCE, LONGEST_ODDS = 200_000, 2000  # tries in all, and further ones for each success
MARGIN = 1.0  # pixels between the pen and the edge
LEAST_STRETCH = 0.4  # a Gaussian can also flatten a character or mirror it
MIDDLE = (CANVAS - 1) / 2 * torch.tensor([1.0, -1.0]).double()

Condition = Callable[[Programs], Tensor]  # bool [programs]


@dataclass(frozen=True, eq=False)
class Samples:
    """Characters, each drawn by the model one or more times."""

    images: np.ndarray  # bool [characters, tokens, 105, 105]
    programs: Programs  # [characters * tokens], in the order of the images

    def strokes(self, character: int = 0, token: int = 0) -> list[np.ndarray]:
        """One drawing's pen paths [points, 2] in order, as x and y: column x and row -y."""
        row = int(np.arange(len(self.programs)).reshape(self.images.shape[:2])[character, token])
        return motor.pen_paths(motor.stroke_splines(self.programs.select([row]))[0])


def check_count(characters: int, tokens: int) -> None:
    if min(characters, tokens) < 1 or characters * tokens > MAX_IMAGES:
        raise UserError(
            f"Cannot draw {characters} characters with {tokens} tokens each. Ask for at least one "
            f"of each, and at most {MAX_IMAGES:,} images."
        )


def render(programs: Programs) -> np.ndarray:  # bool [programs, 105, 105]
    """Clean drawings: the likeliest pixels, at the least blur and noise."""
    images = np.empty((len(programs), CANVAS, CANVAS), bool)
    for rows in torch.arange(len(programs)).split(BATCH):
        some, ones = programs.select(rows), torch.ones(len(rows))
        controls = motor.trajectories(some.types, some.tokens)
        ink = Ink(controls, some.layout.sizes, BLUR_RANGE[0] * ones, PIXEL_NOISE_RANGE[0] * ones)
        images[rows.numpy()] = ink.probs > 0.5
    return images


def samples_of(programs: Programs, characters: int) -> Samples:
    return Samples(render(programs).reshape(characters, -1, CANVAS, CANVAS), programs)


def bounds(programs: Programs) -> tuple[Tensor, Tensor]:  # 2 x [programs, 2]
    """The least and the greatest x and y that each pen reaches."""
    controls = motor.trajectories(programs.types, programs.tokens).numpy()
    points = splines.evaluate(controls, FEWEST_POINTS).reshape(-1, 2)
    sizes = programs.layout.sizes.numpy() * FEWEST_POINTS
    low, high = (end.reduceat(points, sizes.cumsum() - sizes) for end in (np.minimum, np.maximum))
    return torch.from_numpy(low), torch.from_numpy(high)


def on_canvas(programs: Programs) -> Tensor:  # bool [programs]
    low, high = bounds(programs)
    return (torch.maximum(MIDDLE - low, high - MIDDLE) <= (CANVAS - 1) / 2 - MARGIN).all(1)


def centred(programs: Programs) -> Programs:
    """Types and tokens moved so that each drawing, but for its own shift, is in the middle."""
    low, high = bounds(programs)
    move = (MIDDLE + programs.tokens.shift - (low + high) / 2)[programs.layout.character_of_stroke]
    offsets = programs.tokens.offsets + move * programs.types.independent[:, None]
    return programs.update(positions=programs.types.positions + move, offsets=offsets)


def with_tokens(library: Library, types: Types) -> Programs:
    return Programs(types, generate_token(library, types))


def first_that_pass(draw: Callable[[int], Programs], count: int, condition: Condition) -> Programs:
    """`count` programs, by rejection sampling from `draw(number of tries)`."""
    batches: list[Programs] = []
    wanted, tries = count, 0
    while wanted:
        _check_odds(tries, count - wanted)
        programs = draw(min(4 * wanted + 8 + tries, BATCH))
        batches.append(programs.select(torch.where(condition(programs))[0][:wanted]))
        wanted, tries = wanted - len(batches[-1]), tries + len(programs)
    return Programs.concatenate(batches)


def redrawn(library: Library, programs: Programs, rows: Tensor) -> Programs:
    """A new token on the canvas for the type of each of these programs; `rows` may repeat."""
    batches, filled, waiting, tries = [], [], torch.arange(len(rows)), 0
    while len(waiting):
        _check_odds(tries, len(rows) - len(waiting))
        # The last few are the hardest, so each of them gets several tries at once.
        slots = waiting.repeat_interleave(max(min(16 + tries, BATCH) // len(waiting), 1))
        drawn = with_tokens(library, programs.select(rows[slots]).types)
        inside = on_canvas(drawn) & (drawn.tokens.stretch > LEAST_STRETCH).all(1)
        done, first_success = map(torch.from_numpy, np.unique(slots[inside], return_index=True))
        batches.append(drawn.select(torch.where(inside)[0][first_success]))
        filled.append(done)
        waiting, tries = waiting[~torch.isin(waiting, done)], tries + len(slots)
    return Programs.concatenate(batches).select(torch.cat(filled).argsort())


def _check_odds(tries: int, successes: int) -> None:
    if tries > PATIENCE + LONGEST_ODDS * successes:
        raise UserError(
            "Hardly any drawing stays on the canvas and is legible. Give examples with a wider "
            "margin, or another library."
        )
