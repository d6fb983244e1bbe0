"""Training on episodes of Omniglot characters, and validating on alphabets held out."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from cogmodels.storage import fingerprint
from copinet.networks.devices import autocast
from copinet.networks.network import Network
from copinet.networks.oneshot import Episodes
from copinet.networks.settings import Precision
from copinet.networks.views import ORIENTATIONS, crop, orient, random_warps, view
from copinet.oneshot import classify
from copinet.problems.settings import Order
from copinet.training.settings import Training
from copinet.training.task import Task
from omniglot import Drawing, image_hashes, runs_fingerprint, sample_runs


class Characters(Task):
    """Endless episodes of `ways` characters, and `val_runs` runs from the `held_out` alphabets."""

    unit = "episodes"

    def __init__(
        self,
        name: str,
        drawings: Sequence[Drawing],
        held_out: Sequence[str],
        device: torch.device,
        *,
        ways: int,
        val_runs: int,
    ) -> None:
        self.name, self.device, self.ways = name, device, ways
        kept, val = _split(name, drawings, held_out)
        self.runs = sample_runs(val, count=val_runs, ways=ways)
        rows = defaultdict(list)
        for row, drawing in enumerate(kept):
            rows[drawing.alphabet, drawing.character].append(row)
        if lone := next((key for key in rows if len(rows[key]) < 2), None):
            raise UserError(f"{name}: {'/'.join(lone)} has one drawing. Add one, or remove it.")
        if len(rows) < ways:
            raise UserError(
                f"{name}: has {len(rows)} characters to train on, and an episode takes {ways}. "
                "Hold out fewer alphabets, or lower --ways."
            )
        self.rows = list(rows.values())  # each character's drawings, in `crops`
        self.alphabets = np.unique([alphabet for alphabet, _ in rows], return_inverse=True)[1]
        images = np.stack([drawing.image for drawing in kept])
        self.crops, self.hashes = crop(images), image_hashes(images)

    def fingerprints(self) -> tuple[str, str]:
        return fingerprint(self.hashes, self.rows, self.alphabets), runs_fingerprint(self.runs)

    def batches(self, training: Training, order: Order, start: int) -> Iterator[Episodes]:
        for step in itertools.count(start):
            places = range(order.rank, order.batch_size, order.ranks)
            episodes = [self._episode(derive_seed("episode", order.seed, step, i)) for i in places]
            panels, labels = (torch.stack(x).to(self.device) for x in zip(*episodes, strict=True))
            answers = torch.arange(self.ways, device=self.device).repeat(len(episodes))
            yield Episodes(panels, answers, labels)

    def validate(self, network: Network, precision: Precision) -> tuple[np.ndarray, np.ndarray]:
        with autocast(self.device, precision):
            scores = [classify(network, run.class_images, run.test_images) for run in self.runs]
        return np.concatenate(scores), np.concatenate([run.answers for run in self.runs])

    def options(self) -> int:
        return self.ways

    def seen(self) -> np.ndarray:
        return self.hashes

    def _episode(self, seed: int) -> tuple[Tensor, Tensor]:  # [2, ways, 32, 32] and [2, ways]
        """Characters of one alphabet in one orientation. Others fill up a short alphabet."""
        generator = np.random.default_rng(seed)
        shuffled = generator.permutation(len(self.rows))
        foreign = self.alphabets[shuffled] != self.alphabets[shuffled[0]]
        characters = shuffled[foreign.argsort(stable=True)[: self.ways]]
        rows = np.array([generator.permutation(self.rows[each])[:2] for each in characters])
        views = view(self.crops[rows.T.ravel()], random_warps(rows.size, generator))
        orientation = int(generator.integers(ORIENTATIONS))
        labels = torch.from_numpy(ORIENTATIONS * characters + orientation)
        return orient(views, orientation).unflatten(0, (2, -1)), labels.expand(2, -1)


def _split(
    name: str, drawings: Sequence[Drawing], held_out: Sequence[str]
) -> tuple[list[Drawing], list[Drawing]]:
    alphabets = sorted({drawing.alphabet for drawing in drawings})
    unknown = [each for each in held_out if each not in alphabets]
    if unknown or not held_out:
        cause = f"has no alphabet {unknown[0]}" if unknown else "no alphabet is held out"
        raise UserError(f"{name}: {cause}. Give --held-out some of {', '.join(alphabets)}.")
    kept = [drawing for drawing in drawings if drawing.alphabet not in held_out]
    return kept, [drawing for drawing in drawings if drawing.alphabet in held_out]
