"""Log-probabilities of programs, found by running the model with every site observed."""

import math
from collections.abc import Iterable

import pyro
from pyro.poutine.messenger import Messenger
from pyro.poutine.runtime import Message
from pyro.poutine.util import site_is_subsample
from torch import Tensor

from bpl.library import Library
from bpl.model import generate_image, generate_token, generate_type
from bpl.program import LEVELS, Layout, Programs


class _Score(Messenger):
    """`condition` and `trace` in one handler. A site without a value is an error, not a draw."""

    def __init__(self, values: dict[str, Tensor]) -> None:
        super().__init__()
        self.values = values
        self.terms: dict[str, Tensor] = {}

    def _pyro_sample(self, msg: Message) -> None:
        if not site_is_subsample(msg):
            name = str(msg["name"])
            msg["value"], msg["is_observed"] = self.values[name], True
            self.terms[name] = msg["fn"].log_prob(self.values[name])  # type: ignore[attr-defined]


def site_log_probs(
    library: Library,
    programs: Programs,
    images: Tensor | None = None,
    *,
    given_type: bool = False,
) -> dict[str, Tensor]:
    """Each site's log-probabilities, one for each of its characters, strokes or sub-strokes.

    The image's site is there if `images` [programs, 105, 105] are, and the type's are unless
    `given_type`.
    """
    values = programs.values() | ({} if images is None else {"image": images})
    score = _Score(values)
    with pyro.validation_enabled(False), score:
        if not given_type:
            generate_type(library, len(programs))
        generate_token(library, programs.types)
        if images is not None:
            generate_image(programs.types, programs.tokens)
    return score.terms


def total(layout: Layout, terms: dict[str, Tensor], sites: Iterable[str]) -> Tensor:  # [programs]
    """Sum some sites' terms for each program. Outside the support the sum is minus infinity."""
    levels: dict = {}
    for site in sites:
        level = LEVELS.get(site, "character")
        levels[level] = levels[level] + terms[site] if level in levels else terms[site]
    first, *rest = (layout.total(values, level) for level, values in levels.items())
    summed = sum(rest, first)
    return summed.masked_fill(summed.isnan(), -math.inf)


def log_prob(
    library: Library,
    programs: Programs,
    images: Tensor | None = None,
    *,
    given_type: bool = False,
    pixel_weight: Tensor | float = 1.0,
) -> Tensor:  # [programs]
    """log P(type) + log P(token | type) + pixel_weight * log P(image | token), differentiable."""
    terms = site_log_probs(library, programs, images, given_type=given_type)
    if images is not None:
        terms["image"] = pixel_weight * terms["image"]
    return total(programs.layout, terms, terms)


def pixel_weights(images: Tensor, effective_ink: float) -> Tensor:  # [..., 105, 105] -> [...]
    """The power of the likelihood at which an image counts as `effective_ink` pixels of ink.

    The paper treats pixels as independent, though a misplaced line gets hundreds wrong together.
    A large or thick drawing has more pixels than a small one, but says no more about its strokes.
    """
    return (effective_ink / images.sum((-2, -1)).double()).clamp(max=1)
