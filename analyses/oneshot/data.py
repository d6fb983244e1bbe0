"""The runs that the options ask for, and what they may be called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analyses.oneshot.options import Trials
from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from omniglot import Batch, Run, is_official, load_runs, make_run, runs_fingerprint

PRIOR_RUNS, PRIOR_WAYS = 2, 10


@dataclass(frozen=True)
class Benchmark:
    runs: list[Run]
    condition: str  # for the trial table
    description: str  # for titles
    generated: bool = False  # drawn from BPL's prior, not by people

    @property
    def comparable(self) -> bool:
        """Whether published errors were measured on exactly these trials."""
        return is_official(self.runs)

    @property
    def fingerprint(self) -> str:
        return runs_fingerprint(self.runs)


def load_benchmark(
    options: Trials, library: str | None = None, batch: Batch | None = None
) -> Benchmark:
    """`library` generates the prior's characters, if asked for; `batch` is `load_runs`'s."""
    if options.data == "prior":
        return Benchmark(
            select_runs(_prior_runs(library, options.seed), options.runs),
            "BPL prior (not Omniglot)",
            "characters generated from BPL's own prior, not Omniglot",
            generated=True,
        )
    every = load_runs(options.data, batch)
    runs = select_runs(every, options.runs)
    if is_official(every):
        condition, description = "official", "the official Omniglot runs"
    else:
        condition = Path(options.data or "all_runs.zip").resolve().name
        description = f"the runs in {condition}"
    part = f"{len(runs)} of " if len(runs) < len(every) else ""
    return Benchmark(runs, condition, part + description)


def select_runs(runs: list[Run], wanted: Sequence[int]) -> list[Run]:
    """Pick runs by the number that ends their name or, if names give none, by position from 1."""
    numbers = [int(match[0]) for run in runs if (match := re.search(r"[0-9]+$", run.name))]
    if len(set(numbers)) < len(runs):
        numbers = list(range(1, len(runs) + 1))
    if unknown := [number for number in wanted if number not in numbers]:
        known = numbers if len(numbers) <= 10 else [*numbers[:3], "...", numbers[-1]]
        raise UserError(
            f"--runs: the data has no run {unknown[0]}. Choose from {' '.join(map(str, known))}."
        )
    return [run for n, run in zip(numbers, runs, strict=True) if n in wanted or not wanted]


def _prior_runs(library: str | None, seed: int) -> list[Run]:
    import bpl  # loads torch

    samples = bpl.sample(
        PRIOR_RUNS * PRIOR_WAYS,
        tokens=2,
        library=bpl.load_library(library),
        seed=derive_seed("prior characters", seed),
    )
    generator = np.random.default_rng(derive_seed("prior answers", seed))
    runs = []
    for i, images in enumerate(np.split(samples.images, PRIOR_RUNS), start=1):
        answers = generator.permutation(PRIOR_WAYS)
        runs.append(make_run(f"prior{i:02}", images[:, 0], images[answers, 1], answers))
    return runs
