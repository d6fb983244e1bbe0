"""All that the training loop needs of its data."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
import torch

from copinet.networks.network import Examples, Network
from copinet.networks.settings import Precision
from copinet.problems.settings import Order
from copinet.training.settings import Training


class Task(ABC):
    """Problems to train on and trials to validate on."""

    name: str
    device: torch.device
    unit = "problems"  # what the batch size counts

    @abstractmethod
    def fingerprints(self) -> tuple[str, str]:
        """Of the training and the validation data. A run resumes only on the same."""

    @abstractmethod
    def batches(self, training: Training, order: Order, start: int) -> Iterator[Examples]:
        """This rank's share of each step's batch from step `start` on, on the device."""

    @abstractmethod
    def validate(self, network: Network, precision: Precision) -> tuple[np.ndarray, np.ndarray]:
        """The validation trials' scores [trials, options] and answers [trials]."""

    @abstractmethod
    def options(self) -> int:
        """How many a validation trial has."""

    def seen(self) -> np.ndarray:  # uint64 [images]
        """Hashes of the training images, for the model to keep if tests could reuse them."""
        return np.empty(0, np.uint64)
