"""All that training, evaluation and model files need of a network."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Protocol

from torch import Tensor, nn

from copinet.networks.settings import MATRIX, Kind


class Examples(Protocol):
    """A training batch. A task's own record may hold further labels."""

    @property
    def panels(self) -> Tensor: ...  # what `Network.forward` takes

    @property
    def answers(self) -> Tensor: ...  # [trials], counting from 0


class Network(nn.Module, ABC):
    """Is built from `settings` alone: a frozen dataclass of JSON values."""

    kind: ClassVar[Kind] = MATRIX

    def __init__(self, settings: Any) -> None:
        super().__init__()
        self.settings = settings

    @abstractmethod
    def forward(self, panels: Tensor) -> Tensor:
        """A batch's panels to scores [trials, options].

        A matrix network takes uint8 [problems, 8 + options, 80, 80].
        """

    def require(self, configurations: tuple[str, ...]) -> None:
        """Raise a UserError if the network cannot take a source with these configurations."""

    def inputs(self, batch: Any) -> tuple[Tensor, ...]:
        """The arguments of `forward`, each with a row for each problem."""
        return (batch.panels,)

    def initialise(self, panels: Tensor) -> None:
        """Set any first weights that depend on data, from a batch of training problems."""

    @abstractmethod
    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        """How bad the scores are, as a mean over the trials."""

    def objective(self, outputs: Any, batch: Any) -> tuple[Tensor, Tensor]:
        """What training minimises, and which choices were right, from `forward`'s outputs.

        A network that learns from more of the batch than its answers overrides this.
        """
        return self.loss(outputs, batch.answers), outputs.argmax(1) == batch.answers
