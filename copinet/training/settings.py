"""How a network is trained. Nothing heavy is imported here."""

import math
from dataclasses import dataclass
from typing import Literal

import tyro

from cogmodels.errors import UserError
from copinet.networks.settings import Precision


@dataclass(frozen=True)
class Training:
    """The budget, the optimiser and validation. A run resumes only with the same values."""

    # Updates. The learning rate warms up and then falls to zero over this many.
    steps: int = 10_000
    # Problems in a step, over all processes together.
    batch_size: int = 16
    # Muon takes the convolutions after the stem and leaves the rest to AdamW.
    optimizer: Literal["muon", "adamw"] = "muon"
    # AdamW's peak learning rate.
    learning_rate: float = 2e-3
    # Muon's peak learning rate.
    muon_rate: float = 0.01
    # Decoupled, on weights but not on biases or normalisation.
    weight_decay: float = 0.01
    # The share of the steps over which the learning rate rises.
    warmup: float = 0.02
    # The share of the steps, at the start, that train faster on panels of 40 to 64 px.
    coarse: float = 0.0
    # Steps between validations.
    validate_every: int = 1000
    # Stop after this many validations without a lower loss.
    patience: int = 10
    # auto is bfloat16 where the hardware has it.
    precision: Precision = "auto"
    # Chooses the first weights, the problems and their order.
    seed: int = 0

    def __post_init__(self) -> None:
        positive = "steps batch_size learning_rate muon_rate validate_every patience"
        require_positive(self, *positive.split())
        if not all(0 <= each < 1 for each in (self.warmup, self.coarse, self.weight_decay)):
            raise UserError("--warmup, --coarse and --weight-decay must be at least 0 and below 1.")

    @property
    def coarse_steps(self) -> int:
        return int(self.coarse * self.steps)


@dataclass(frozen=True)
class EpisodeTraining(Training):
    """The same for one-shot networks, with the values that made the shipped ones."""

    # Updates. The learning rate warms up and then falls to zero over this many.
    steps: int = 10_000
    # Episodes in a step, over all processes together.
    batch_size: int = 3
    # AdamW's peak learning rate.
    learning_rate: float = 5e-3
    # Muon's peak learning rate.
    muon_rate: float = 0.02
    # Decoupled, on weights but not on biases or normalisation.
    weight_decay: float = 0.03
    # Steps between validations.
    validate_every: int = 2500
    coarse: tyro.conf.Suppress[float] = 0.0


def require_positive(options: object, *names: str) -> None:
    for name in names:
        value = getattr(options, name)
        if value is not None and not 0 < value < math.inf:
            raise UserError(f"--{name.replace('_', '-')} must be above 0, not {value}.")
