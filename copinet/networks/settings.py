"""What defines a network and where it runs. Nothing heavy is imported here."""

from dataclasses import dataclass
from typing import Literal, get_args

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "bfloat16", "float32"]
Inference = Literal["soft", "gumbel", "none"]
Loss = Literal["contrast", "cross-entropy"]
OneShotName = Literal["convnet", "siamese", "contrast"]

SHIPPED = ("copinet-raven", "copinet-fair", "rowcontrast")


@dataclass(frozen=True)
class Kind:
    """The sort of trial that a model answers."""

    name: str  # as its file states it
    shipped: tuple[str, ...]
    command: str  # of `python -m copinet`, which trains one


MATRIX = Kind("matrix model", SHIPPED, "train")
ONE_SHOT = Kind("one-shot model", get_args(OneShotName), "train-oneshot")


@dataclass(frozen=True)
class CoPINetSettings:
    """CoPINet, or one of its ablations."""

    # Take the expected rules, sample them, or leave the inference branch out.
    inference: Inference = "soft"
    # The objective: each option against a fixed baseline, or a softmax over the options.
    loss: Loss = "contrast"
    # Whether a contrast module precedes each residual block.
    contrast: bool = True

    def __post_init__(self) -> None:
        if self.inference not in get_args(Inference) or self.loss not in get_args(Loss):
            raise ValueError(f"there is no such network as {self}")


# The paper's Tables 1 and 5.
ABLATIONS = {
    "Contrast-CL": CoPINetSettings("none"),
    "Contrast-XE": CoPINetSettings("none", "cross-entropy"),
    "Backbone-XE": CoPINetSettings("none", "cross-entropy", contrast=False),
}


@dataclass(frozen=True)
class WidthSettings:
    """Of the CNN or the LSTM."""

    channels: int
    hidden: int


@dataclass(frozen=True)
class ResNetSettings:
    depth: Literal[18, 50]


@dataclass(frozen=True)
class WReNSettings:
    tags: bool  # whether each panel is told its place
    auxiliary: bool  # whether it also learns the meta-target


@dataclass(frozen=True)
class RowContrastSettings:
    width: int = 160  # of the network that reads a rule off a row
    learns_rules: bool = True  # whether training also uses the labels of the rules


@dataclass(frozen=True)
class OneShotSettings:
    channels: int  # of the last maps


@dataclass(frozen=True)
class ConvnetSettings(OneShotSettings):
    characters: int  # that it learns to classify
