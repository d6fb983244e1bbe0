"""A parallel map that resumes after a kill and whose results do not depend on the workers."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from cogmodels.cli import collect_rarely
from cogmodels.cluster import cluster_map
from cogmodels.errors import UserError
from cogmodels.storage import Arrays, fingerprint, load_arrays, save_arrays

Item = TypeVar("Item")
# A number of processes, None for one a usable core, or the address of a Dask scheduler.
Workers = int | str | None

_KIND, _VERSION = "cached result", 1


@dataclass(frozen=True)
class _Work:
    function: Callable[[Any], Arrays]
    read: Callable[[Any], Iterable[Any]] | None
    write: Callable[[Any, Arrays], Arrays] | None
    cache: Path | None

    def do(self, key: str, item: Any) -> tuple[str, Arrays]:
        return self.finish(key, item, self.function(self.read(item) if self.read else item))

    def finish(self, key: str, item: Any, result: Arrays) -> tuple[str, Arrays]:
        result = self.write(item, result) if self.write else result
        result = dict(sorted(result.items()))  # the order in which the cache returns them
        if self.cache is not None:
            save_arrays(_entry(self.cache, key), result, kind=_KIND, version=_VERSION)
        return key, result


def cached_map(
    function: Callable[[Any], Arrays],
    items: Iterable[Item],
    *,
    keys: Sequence[str],
    cache: Path | None,
    workers: Workers = None,
    read: Callable[[Item], Iterable[Any]] | None = None,
    write: Callable[[Item, Arrays], Arrays] | None = None,
    description: str = "",
    progress: bool = True,
) -> list[Arrays]:
    """Return `function(item)` for each item, in order, computing only what `cache` lacks.

    A key must cover everything that its result depends on: items with equal keys are computed
    once and share one result. Each result is stored as soon as it is done. Every call of
    `function` runs on one thread, because sums split over threads round differently; import
    torch or numba before calling this, not inside `function`.

    A scheduler's workers cannot see our files, so `function` must use none. `read` and `write`
    may, as they stay on this machine: the result is then `write(item, function(read(item)))`.
    """
    if not isinstance(workers, str | None) and workers < 1:
        raise UserError(f"The number of workers must be at least 1, not {workers}.")
    distinct = dict(zip(keys, items, strict=True))
    results: dict[str, Arrays] = {}
    if cache is not None:
        Path(cache).mkdir(parents=True, exist_ok=True)  # fail before the work, not after it
        for key in distinct:
            with suppress(UserError):  # missing or damaged, so computed below
                results[key], _ = load_arrays(_entry(cache, key), kind=_KIND, version=_VERSION)
    pending = {key: item for key, item in distinct.items() if key not in results}
    if pending:
        # Absolute, because a reused worker may have started in another folder.
        work = _Work(function, read, write, cache and Path(cache).absolute())
        with tqdm(
            desc=description,
            total=len(distinct),
            initial=len(results),
            disable=not progress,
            leave=False,
            mininterval=0.1 if sys.stderr.isatty() else 10,  # seconds; keeps log files short
            delay=0 if sys.stderr.isatty() else 10,
        ) as bar:
            for key, result in _compute(work, pending, workers):
                results[key] = result
                bar.update()
    return [results[key] for key in keys]


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS, OpenMP and, where loaded, torch and numba to one thread inside the block."""
    libraries = [sys.modules[name] for name in ("torch", "numba") if name in sys.modules]
    with ExitStack() as restore:
        # torch is asked first: numba's first answer starts its threads, which can reset torch's.
        for library in libraries:
            restore.callback(library.set_num_threads, library.get_num_threads())
        restore.enter_context(threadpool_limits(1))
        for library in libraries:
            library.set_num_threads(1)
        yield


def _entry(cache: Path, key: str) -> Path:
    return Path(cache) / f"{fingerprint(key)}.safetensors"


def _compute(
    work: _Work, pending: dict[str, Any], workers: Workers
) -> Iterator[tuple[str, Arrays]]:
    if isinstance(workers, str):
        read = work.read
        sent = ((key, list(read(item)) if read else item) for key, item in pending.items())
        for key, result in cluster_map(partial(_on_one_thread, work.function), sent, workers):
            yield work.finish(key, pending[key], result)
    elif (workers := workers or joblib.cpu_count()) > 1 and len(pending) > 1:
        yield from _compute_in_processes(work, pending, workers)
    else:
        with one_thread():
            yield from starmap(work.do, pending.items())


def _on_one_thread(function: Callable[[Any], Arrays], argument: Any) -> Arrays:
    with one_thread():
        return function(argument)


def _compute_in_processes(
    work: _Work, pending: dict[str, Any], workers: int
) -> Iterator[tuple[str, Arrays]]:
    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=start_worker, initargs=(os.getpid(),)
    ):
        # max_nbytes=None: otherwise large arrays would arrive read-only, but only in workers.
        parallel = joblib.Parallel(
            workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
    try:
        yield from parallel(starmap(joblib.delayed(work.do), pending.items()))
    except BrokenExecutor as error:
        raise UserError(
            "A worker process died, perhaps for lack of memory. Run again with fewer workers; "
            "cached work is kept."
        ) from error


def start_worker(parent: int) -> None:
    """Make this process leave Ctrl-C to its parent, and end when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent stops its workers
    collect_rarely()

    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
