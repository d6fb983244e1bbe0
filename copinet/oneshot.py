"""A one-shot network's scores for the trials of an Omniglot run."""

import numpy as np
import torch
from torch import Tensor

from copinet.networks.network import Network
from copinet.networks.oneshot import OneShotNetwork
from copinet.networks.views import ORIENTATIONS, crop, orient, view

_IMAGES, _PAIRS = 32, 512  # at a time, each in all orientations


@torch.no_grad()
def classify(
    network: Network,
    class_images: np.ndarray,  # bool [classes, 105, 105]
    test_images: np.ndarray,  # bool [tests, 105, 105]
) -> np.ndarray:  # [tests, classes]
    """Scores, as the mean over the eight ways to turn and mirror a whole trial.

    It leaves the network in evaluation mode, in which no test image affects another's scores.
    """
    if not isinstance(network, OneShotNetwork):
        raise TypeError(f"{type(network).__name__} is not a one-shot network")
    classes, tests = (_embed(network.eval(), each) for each in (class_images, test_images))
    chunks = tests.split(max(1, _PAIRS // len(class_images)), 1)
    return torch.cat([network.compare(each, classes).mean(0) for each in chunks]).cpu().numpy()


def _embed(network: OneShotNetwork, images: np.ndarray) -> Tensor:  # [8, images, *embedding]
    views = view(crop(images)).to(next(network.parameters()).device)
    oriented = torch.stack([orient(views, each) for each in range(ORIENTATIONS)])
    return torch.cat([network.embed(each) for each in oriented.split(_IMAGES, 1)], 1)
