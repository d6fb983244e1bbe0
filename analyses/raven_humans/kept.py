"""Models' finished answers, kept in the output folder until the analysis ends."""

import shutil
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import numba
import torch

import copinet
from cogmodels.jobs import cached_map
from cogmodels.storage import Arrays, fingerprint, source_fingerprint
from copinet.induction.parameters import Parameters
from copinet.networks.models import describe, weights_of
from copinet.networks.network import Network

FOLDER = ".unfinished-raven-humans"

Job = TypeVar("Job")


def identity(model: Network | Parameters) -> str:
    """A hash of the code, and of a network or the rule model's parameters."""
    content = model if isinstance(model, Parameters) else (describe(model), weights_of(model))
    return fingerprint(_code(), content)


def kept_map(
    function: Callable[[Job], Arrays],
    jobs: Sequence[Job],
    keys: Sequence[object],
    out: Path,
    description: str,
) -> list[Arrays]:
    """As `cached_map` in this process, but on all its threads: the networks are parallel within."""
    threads = {library: library.get_num_threads() for library in (torch, numba)}

    def on_all_threads(job: Job) -> Arrays:
        for library, count in threads.items():
            library.set_num_threads(count)
        return function(job)

    names = list(map(fingerprint, keys))
    return cached_map(
        on_all_threads, jobs, keys=names, cache=out / FOLDER, workers=1, description=description
    )


def discard(out: Path) -> None:
    shutil.rmtree(out / FOLDER)


@cache
def _code() -> str:
    return source_fingerprint(Path(copinet.__file__).parent)
