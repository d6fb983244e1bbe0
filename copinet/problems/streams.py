"""What makes a stream: a key for each problem, and the split that a context belongs to."""

import torch
from torch import Tensor

from cogmodels.storage import fingerprint
from copinet.problems.draws import mix
from copinet.problems.settings import FOLDS, Split, Stream


def problem_keys(stream: Stream, indices: Tensor) -> Tensor:  # [problems] -> [problems]
    return mix(indices + int(fingerprint(stream.split, stream.seed)[:15], 16))


def in_split(contexts: Tensor, split: Split) -> Tensor:  # [problems, length] -> bool [problems]
    """The context itself decides the split: distinct seeds alone would let simple ones recur."""
    fold = hash_sequence(contexts) % len(FOLDS)
    return torch.tensor([each == split for each in FOLDS], device=contexts.device)[fold]


def hash_sequence(hashes: Tensor) -> Tensor:  # [..., length] -> [...]
    places = torch.arange(1, hashes.shape[-1] + 1, device=hashes.device)
    return mix(hashes + mix(places)).sum(-1)
