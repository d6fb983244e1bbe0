"""Every setting of learning, parsing and classification. Importing this does not load torch."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from cogmodels.errors import UserError

Lesion = Literal["none", "type", "token", "order", "compositionality"]

MOST_VARIATION = 3.0  # of new exemplars; beyond it they are not the same character
EFFECTIVE_INK = 180.0  # about a quarter of a typical Omniglot drawing's


def _require_positive(settings: Any, *may_be_zero: str) -> None:
    for name in (one.name for one in fields(settings)):
        value = getattr(settings, name)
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
    """Gradient evaluations in each of the two fits."""
    search_rounds: int = 6
    """Most changes that each stage of the search makes to a program."""
    type_samples: int = 10
    """Types kept for each program, each from its own MCMC chain."""
    type_sweeps: int = 20
    """MCMC sweeps over the type in each chain."""
    token_sweeps: int = 0
    """MCMC sweeps over the token before each sweep over the type. The paper has none."""

    def __post_init__(self) -> None:
        _require_positive(self, "search_rounds", "type_sweeps", "token_sweeps")


@dataclass(frozen=True)
class RefitSettings:
    """How one image's programs are made to explain another image."""

    steps: int = 35
    """Gradient evaluations in a refit."""
    effective_ink: float = EFFECTIVE_INK
    """An image counts as at most this many independent pixels of ink. The paper's is 11025."""

    def __post_init__(self) -> None:
        _require_positive(self)


@dataclass(frozen=True)
class Settings:
    """Everything but the library and the seed that decides a classification."""

    parse: ParseSettings = field(default_factory=ParseSettings)
    refit: RefitSettings = field(default_factory=RefitSettings)
