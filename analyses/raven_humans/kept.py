"""Models' finished answers, kept in the output folder until the analysis ends."""

import shutil
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import copinet
from cogmodels.jobs import cached_map
from cogmodels.storage import Arrays, fingerprint, source_fingerprint

if TYPE_CHECKING:
    from copinet.networks.network import Network

FOLDER = ".unfinished-raven-humans"

Job = TypeVar("Job")


def identity(network: "Network | None") -> str:
    """A hash of the code and, unless it is the rule model's, the network."""
    if network is None:
        return _code()
    from copinet.networks.models import describe, weights_of  # loads torch

    return fingerprint(_code(), describe(network), weights_of(network))


def kept_map(
    function: Callable[[Job], Arrays],
    jobs: Sequence[Job],
    keys: Sequence[object],
    out: Path,
    description: str,
) -> list[Arrays]:
    """As `cached_map` in this process, but on all its threads: the networks are parallel within."""
    import numba
    import torch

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
    if (out / FOLDER).exists():
        shutil.rmtree(out / FOLDER)


@cache
def _code() -> str:
    return source_fingerprint(Path(copinet.__file__).parent)
