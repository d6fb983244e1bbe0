"""Parse many images and compare many pairs, in parallel and through the cache.

A piece of work is one image, or one test image against a fixed group of classes. It is seeded and
named by its content alone, so its result never depends on what else is being done.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

from bpl.images import NamedImage
from bpl.inference.infer import infer
from bpl.inference.posterior import Posterior
from bpl.inference.refit import two_way_scores
from bpl.inference.second_look import contenders, votes
from bpl.library import Library
from bpl.marks.evidence import gather
from bpl.marks.likelihood import Likelihood
from bpl.marks.outline import Outline, outline
from bpl.settings import ParseSettings, RefitSettings
from cogmodels.errors import UserError
from cogmodels.jobs import Workers, cached_map
from cogmodels.runtime import derive_seed, versions
from cogmodels.storage import Arrays, fingerprint, source_fingerprint

CLASSES_AT_ONCE = 20
WORTH_WORKERS = 4.0  # seconds of work that repay starting them


@dataclass(frozen=True)
class Execution:
    """Where and how visibly work is done. None of it changes a result."""

    workers: Workers
    cache: Path | str | None
    progress: bool

    def options(self, folder: str, seconds: float) -> dict:
        """For work that would take one core about this long."""
        workers = 1 if self.workers is None and seconds < WORTH_WORKERS else self.workers
        cache = None if self.cache is None else Path(self.cache) / folder
        return {"workers": workers, "cache": cache, "progress": self.progress}


@cache
def code_version() -> str:
    return fingerprint(source_fingerprint(Path(__file__).parent), versions())


def _parse(library: Library, settings: ParseSettings, seed: int, job: NamedImage) -> Arrays:
    name, image = job
    try:
        return infer(library, image, settings, derive_seed(seed, image)).to_arrays()
    except UserError as error:
        raise UserError(f"{name}: {error}") from error


def parse_all(
    library: Library,
    images: Sequence[NamedImage],
    settings: ParseSettings,
    seed: int,
    execution: Execution,
) -> list[Posterior]:
    common = fingerprint(code_version(), library.fingerprint, settings, seed)
    results = cached_map(
        partial(_parse, library, settings, seed),
        images,
        keys=[fingerprint(common, image) for _, image in images],
        description="Parsing",
        **execution.options("bpl-parses", len(images) * (0.03 + 0.01 * settings.fit_steps)),
    )
    return [Posterior.from_arrays(result) for result in results]


def _outline(library: Library, seed: int, job: Arrays) -> Arrays:
    one = Posterior.from_arrays(job)
    return outline(library, one.image, one.programs, derive_seed(seed, one.image)).to_arrays()


def outline_all(
    library: Library, posteriors: Sequence[Posterior], seed: int, execution: Execution
) -> list[Arrays]:
    jobs = [one.to_arrays() for one in posteriors]  # these are quicker to send than tensors
    common = fingerprint(code_version(), library.fingerprint, seed)
    return cached_map(
        partial(_outline, library, seed),
        jobs,
        keys=[fingerprint(common, job) for job in jobs],
        description="Sampling tokens",
        **execution.options("bpl-outlines", 0.015 * len(jobs)),
    )


def _by_pixels(library: Library, settings: RefitSettings, job: list[Arrays]) -> Arrays:
    test, *classes = map(Posterior.from_arrays, job)
    return {"scores": two_way_scores(library, classes, test, settings).numpy()}


def _by_marks(likelihood: Likelihood, settings: RefitSettings, job: list[Arrays]) -> Arrays:
    test, *classes = map(Outline.from_arrays, job)
    evidence = gather([(one, test) for one in classes], settings.steps)
    with torch.no_grad():
        return {"scores": likelihood(evidence).double().numpy()}


def compare_all(
    library: Library,
    likelihood: Likelihood | None,  # None for the likelihood of pixels
    trials: Sequence[tuple[Sequence[Posterior], Posterior]],
    settings: RefitSettings,
    seed: int,
    execution: Execution,
) -> list[np.ndarray]:
    """Scores [classes] for each trial's classes and test image."""
    distinct = list(dict.fromkeys(one for classes, test in trials for one in (test, *classes)))
    if likelihood is None:
        prepared, model = [one.to_arrays() for one in distinct], library.fingerprint
        compare = partial(_by_pixels, library, settings)
    else:
        prepared, model = outline_all(library, distinct, seed, execution), likelihood.fingerprint
        compare = partial(_by_marks, likelihood, settings)
    arrays = dict(zip(distinct, prepared, strict=True))
    names = {one: fingerprint(arrays[one]) for one in distinct}
    groups = [
        [(test, *classes[n : n + CLASSES_AT_ONCE]) for n in range(0, len(classes), CLASSES_AT_ONCE)]
        for classes, test in trials
    ]
    jobs = [job for group in groups for job in group]
    common = fingerprint(code_version(), model, settings)
    results = cached_map(
        compare,
        [[arrays[one] for one in job] for job in jobs],
        keys=[fingerprint(common, [names[one] for one in job]) for job in jobs],
        description="Classifying",
        **execution.options("bpl-scores", (0.01 if likelihood else 0.5) * len(jobs)),
    )
    scores = (result["scores"] for result in results)
    rows = [np.concatenate([next(scores) for _ in group]) for group in groups]
    return (
        _look_again(library, trials, rows, settings.second_look, execution) if likelihood else rows
    )


def _votes(library: Library, job: list[Arrays]) -> Arrays:
    test, *classes = map(Posterior.from_arrays, job)
    return {"votes": votes(library, classes, test)}


def _look_again(
    library: Library,
    trials: Sequence[tuple[Sequence[Posterior], Posterior]],
    rows: list[np.ndarray],  # each [classes]
    most: int,
    execution: Execution,
) -> list[np.ndarray]:
    close = {n: few for n, row in enumerate(rows) if len(few := contenders(row, most)) > 1}
    jobs = [
        [one.to_arrays() for one in (trials[n][1], *(trials[n][0][k] for k in few))]
        for n, few in close.items()
    ]
    results = cached_map(
        partial(_votes, library),
        jobs,
        keys=[fingerprint(code_version(), library.fingerprint, job) for job in jobs],
        description="Close trials",
        **execution.options("bpl-votes", 0.1 * len(jobs)),
    )
    for (n, few), result in zip(close.items(), results, strict=True):
        rows[n][few] += result["votes"]
    return rows
