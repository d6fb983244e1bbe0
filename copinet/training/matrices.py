"""Training on matrix problems."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from copinet.evaluate import score
from copinet.networks.network import Network
from copinet.networks.settings import Precision
from copinet.problems.records import Batch
from copinet.problems.settings import OPTIONS, Order
from copinet.problems.sources import Source, batches
from copinet.training.coarse import panels_at
from copinet.training.settings import Training
from copinet.training.task import Task


@dataclass(frozen=True)
class Matrices(Task):
    """Problems on the device that is to train on them."""

    name: str
    train: Source
    val: Source  # finite
    device: torch.device

    def fingerprints(self) -> tuple[str, str]:
        return self.train.fingerprint, self.val.fingerprint

    def batches(self, training: Training, order: Order, start: int) -> Iterator[Batch]:
        return (
            replace(batch, panels=panels_at(step, training, batch.panels))
            for step, batch in enumerate(batches(self.train, order, start=start), start)
        )

    def validate(self, network: Network, precision: Precision) -> tuple[np.ndarray, np.ndarray]:
        scores = score(network, self.val, precision=precision)
        return scores.options, scores.answers

    def options(self) -> int:
        return OPTIONS
