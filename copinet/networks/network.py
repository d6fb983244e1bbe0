"""All that training, evaluation and model files need of a network."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn


class Network(nn.Module, ABC):
    """Is built from `settings` alone: a frozen dataclass of JSON values."""

    def __init__(self, settings: Any) -> None:
        super().__init__()
        self.settings = settings

    @abstractmethod
    def forward(self, panels: Tensor) -> Tensor:
        """Panels, uint8 [problems, 8 + options, 80, 80], to scores [problems, options]."""

    def initialise(self, panels: Tensor) -> None:
        """Set any first weights that depend on data, from a batch of training problems."""

    @abstractmethod
    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        """What training minimises, as a mean over the problems."""
