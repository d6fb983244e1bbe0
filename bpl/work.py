"""Parse many images and compare many pairs, in parallel and through the cache.

A piece of work is one image, or one test image against a fixed group of classes. It is seeded and
named by its content alone, so its result never depends on what else is being done.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from bpl.images import NamedImage
from bpl.inference.infer import infer
from bpl.inference.posterior import Posterior
from bpl.inference.refit import two_way_scores
from bpl.library import Library
from bpl.settings import ParseSettings, RefitSettings
from cogmodels.errors import UserError
from cogmodels.jobs import Workers, cached_map
from cogmodels.runtime import derive_seed, versions
from cogmodels.storage import Arrays, fingerprint, source_fingerprint

CLASSES_AT_ONCE = 20
# A worker takes seconds to start, which this many pieces of work repay.
FEWEST_FOR_WORKERS = 16


@dataclass(frozen=True)
class Execution:
    """Where and how visibly work is done. None of it changes a result."""

    workers: Workers
    cache: Path | str | None
    progress: bool

    def options(self, folder: str, count: int) -> dict:
        workers = 1 if self.workers is None and count < FEWEST_FOR_WORKERS else self.workers
        cache = None if self.cache is None else Path(self.cache) / folder
        return {"workers": workers, "cache": cache, "progress": self.progress}


@cache
def _code() -> str:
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
    common = fingerprint(_code(), library.fingerprint, settings, seed)
    results = cached_map(
        partial(_parse, library, settings, seed),
        images,
        keys=[fingerprint(common, image) for _, image in images],
        description="Parsing",
        **execution.options("bpl-parses", len(images)),
    )
    return [Posterior.from_arrays(result) for result in results]


def _compare(library: Library, settings: RefitSettings, job: list[Arrays]) -> Arrays:
    test, *classes = map(Posterior.from_arrays, job)
    return {"scores": two_way_scores(library, classes, test, settings).numpy()}


def compare_all(
    library: Library,
    trials: Sequence[tuple[Sequence[Posterior], Posterior]],
    settings: RefitSettings,
    execution: Execution,
) -> list[np.ndarray]:
    """Scores [classes] for each trial's classes and test image."""
    distinct = dict.fromkeys(one for classes, test in trials for one in (test, *classes))
    arrays = {one: one.to_arrays() for one in distinct}  # these are quicker to send than tensors
    names = {one: fingerprint(arrays[one]) for one in distinct}
    groups = [
        [(test, *classes[n : n + CLASSES_AT_ONCE]) for n in range(0, len(classes), CLASSES_AT_ONCE)]
        for classes, test in trials
    ]
    jobs = [job for group in groups for job in group]
    common = fingerprint(_code(), library.fingerprint, settings)
    results = cached_map(
        partial(_compare, library, settings),
        [[arrays[one] for one in job] for job in jobs],
        keys=[fingerprint(common, [names[one] for one in job]) for job in jobs],
        description="Classifying",
        **execution.options("bpl-scores", len(jobs)),
    )
    scores = (result["scores"] for result in results)
    return [np.concatenate([next(scores) for _ in group]) for group in groups]
