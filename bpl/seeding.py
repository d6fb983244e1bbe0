"""Reproducible runs of the Pyro program."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyro
import torch

from cogmodels.runtime import derive_seed


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch inside the block, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=[]), pyro.validation_enabled(False):
        torch.default_generator.manual_seed(derive_seed(seed))
        yield
