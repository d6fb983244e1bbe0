"""Every setting of learning, parsing and classification. Importing this does not load torch."""

import os
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from cogmodels.errors import UserError

Lesion = Literal["none", "type", "token", "order", "compositionality"]

FIVE_ALPHABETS = ("small1", "small2")  # further shipped libraries, named after their data
MOST_VARIATION = 3.0  # of new exemplars; beyond it they are not the same character
EFFECTIVE_INK = 180.0  # about a quarter of a typical Omniglot drawing's
EVERY_PIXEL = 105.0**2
LEARNING_ROUNDS = 24  # of the likelihood of marks


def _require_positive(settings: Any, *may_be_zero: str) -> None:
    for name in (one.name for one in fields(settings)):
        if isinstance(value := getattr(settings, name), str):
            continue
        if not 0 <= value < float("inf") or (value == 0 and name not in may_be_zero):
            least = "zero or more" if name in may_be_zero else "above zero"
            raise UserError(f"the setting {name} is {value}: it must be finite and {least}")


@dataclass(frozen=True)
class ParseSettings:
    """How an image's programs are found."""

    programs: int = 5
    """Programs kept for each image (the paper's K)."""
    walks: int = 150
    """Random walks over the skeleton."""
    shortlist: int = 8
    """Walks that are fitted and searched."""
    spline_error: float = 3.0
    """Pixels by which a sub-stroke may depart from the skeleton."""
    effective_ink: float = EFFECTIVE_INK
    """An image counts as at most this many independent pixels of ink. The paper's is 11025."""
    fit_steps: int = 25
    """Gradient evaluations in each of the two fits; with 0 there is no search either."""
    search_rounds: int = 6
    """Most changes that each stage of the search makes to a program."""
    type_samples: int = 10
    """Types kept for each program, each from its own MCMC chain. Marks do not use them."""
    type_sweeps: int = 20
    """MCMC sweeps over the type in each chain."""
    token_sweeps: int = 0
    """MCMC sweeps over the token before each sweep over the type. The paper has none."""

    def __post_init__(self) -> None:
        _require_positive(self, "fit_steps", "search_rounds", "type_sweeps", "token_sweeps")


@dataclass(frozen=True)
class RefitSettings:
    """How one image's programs are made to explain another image."""

    likelihood: str = "marks"
    """marks (learned), plain (that, untrained), pixels (the paper's) or a learned file."""
    steps: int = 16
    """Gradient evaluations in a refit."""
    effective_ink: float = EFFECTIVE_INK
    """For pixels: an image counts as at most this many of ink. The paper's is 11025."""
    second_look: int = 0
    """For marks: in a close trial, up to this many classes are also refitted to the pixels."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "likelihood", os.fspath(self.likelihood))
        _require_positive(self, "steps", "second_look")


@dataclass(frozen=True)
class Settings:
    """Everything but the library and the seed that decides a classification.

    The defaults parse thoroughly. To vary one of `MODELS`, use `dataclasses.replace` on it.
    """

    parse: ParseSettings = field(default_factory=ParseSettings)
    refit: RefitSettings = field(default_factory=RefitSettings)
    warp: bool = True
    """Tokens are also sheared and smoothly warped. In the paper they are not."""


# Marks ride on a program's strokes wherever those lie, so they need neither close fits nor types.
LIGHT_PARSE = ParseSettings(
    programs=3, walks=50, shortlist=3, fit_steps=4, search_rounds=3, type_samples=1, type_sweeps=0
)
ROUGH_PARSE = replace(LIGHT_PARSE, programs=2, walks=8, shortlist=1, fit_steps=0)

ModelName = Literal["bpl", "bpl-quick", "bpl-pixels", "bpl-2015"]
MODELS: dict[str, Settings] = {
    "bpl": Settings(LIGHT_PARSE, RefitSettings(second_look=3)),
    "bpl-quick": Settings(ROUGH_PARSE),
    "bpl-pixels": Settings(refit=RefitSettings("pixels", 35)),
    "bpl-2015": Settings(
        ParseSettings(effective_ink=EVERY_PIXEL),
        RefitSettings("pixels", 35, EVERY_PIXEL),
        warp=False,
    ),
}
