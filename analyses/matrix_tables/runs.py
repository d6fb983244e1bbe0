"""One network, trained and tested in a folder of its own."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import torch

from analyses.matrix_tables.problems import ProblemSet
from cogmodels.storage import fingerprint
from cogmodels.trials import write_trials
from copinet.evaluate import score, trials
from copinet.networks.models import load_model
from copinet.networks.registry import REGISTRY
from copinet.training.loop import MODEL, train
from copinet.training.matrices import Matrices
from copinet.training.settings import Training


@dataclass(frozen=True)
class Run:
    network: str
    problems: ProblemSet
    training: Training
    parent: Path

    @cached_property
    def folder(self) -> Path:
        """Named by all that training depends on: equal runs share it, and no others."""
        data = [part.source().fingerprint for part in (self.problems.train, self.problems.val)]
        key = fingerprint(self.network, REGISTRY[self.network].settings, self.training, data)
        return self.parent / f"{self.network}-{len(self.problems.train)}-{key[:10]}"

    @cached_property
    def trials_file(self) -> Path:
        """Is written last, so it marks a finished run."""
        return self.folder / f"trials-{self.problems.test.source().fingerprint[:10]}.csv"

    def trials(self) -> pd.DataFrame:
        return pd.read_csv(self.trials_file).assign(condition=self.problems.label)

    def problems_seen(self) -> int:
        """Counting repeats, until training ended."""
        return int(pd.read_csv(self.folder / "curve.csv").problems.max())


def carry_out(run: Run, device: torch.device, *, compiled: bool = True) -> Run:
    """Train or go on training, and test the weights that validated best."""
    entry, problems, training = REGISTRY[run.network], run.problems, run.training
    if device.type == "cuda":
        torch.compiler.reset()  # or later networks would pass the limit on recompilation
    source = problems.train.source(device, training.steps * training.batch_size)
    task = Matrices(problems.label, source, problems.val.source(device), device)
    train(entry.build, task, training, run.folder, compiled=compiled)
    scores = score(load_model(run.folder / MODEL, device).network, problems.test.source(device))
    write_trials(run.trials_file, trials(scores, agent=entry.title, condition=problems.label))
    return run
