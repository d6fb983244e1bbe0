"""Calls a function on the workers of a Dask scheduler, which need share no files with us."""

import logging
import operator
import pkgutil
import queue
import re
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from cogmodels.errors import UserError
from cogmodels.runtime import versions
from cogmodels.storage import source_fingerprint

CONNECT_SECONDS = 10
NOTICE_SECONDS = 10  # without a result, after which we ask whether there are any workers
# Sent and not yet answered. The scheduler keeps it all, to give a dead worker's share to another.
MOST_CALLS, MOST_BYTES = 4096, 2**29

_PACKAGES = "analyses", "bpl", "cogmodels", "copinet", "omniglot"
_ADDRESS = re.compile(r"((tcp|tls)://)?[^/\s]+:(?P<port>\d+)")
_QUIET = {"distributed.admin.large-graph-warning-threshold": 2 * MOST_BYTES}
_ONE_AT_A_TIME = threading.Lock()  # a worker's threads share torch's generator and Pyro's handlers


def _sources() -> dict[str, str]:
    root = Path(__file__).parents[1]
    return {f"the code of {name}": source_fingerprint(root / name)[:8] for name in _PACKAGES}


_AT_IMPORT = _sources()  # a process goes on running this, whatever becomes of the files


def cluster_map(
    function: Callable[[Any], Any], arguments: Iterable[tuple[str, Any]], address: str
) -> Iterator[tuple[str, Any]]:
    """Each key with `function(argument)`, as they finish. Arguments are taken as there is room."""
    run, code = uuid.uuid4().hex, _code("this process")
    with _connected(address) as client:
        import cloudpickle
        from dask.task_spec import Task

        # By name, because a task that cannot be unpickled ends its worker and is not reported.
        entry = Task(None, pkgutil.resolve_name, f"{__name__}:{_call.__name__}")
        # As bytes, so that nothing is imported for it until a worker's code has been compared.
        # As a task, so that it is sent once and still outlives any worker.
        shared = client.submit(bytes, cloudpickle.dumps(function), key=f"function-{run}")
        sent: dict[Any, tuple[str, int]] = {}
        finished: queue.SimpleQueue = queue.SimpleQueue()
        size = 0

        def collect() -> tuple[str, Any]:
            nonlocal size
            future = _next(finished, client, address)
            key, length = sent.pop(future)
            size -= length
            return key, future.result()

        for number, (key, argument) in enumerate(arguments):
            packed = cloudpickle.dumps(argument)
            call = entry, run, code, shared, packed
            future = client.submit(operator.call, *call, key=f"call-{run}-{number}")
            future.add_done_callback(finished.put)
            sent[future], size = (key, len(packed)), size + len(packed)
            while sent and (len(sent) >= MOST_CALLS or size >= MOST_BYTES or not finished.empty()):
                yield collect()
        while sent:
            yield collect()


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A client, with Dask's failures put as the user's."""
    if not ((found := _ADDRESS.fullmatch(address)) and int(found["port"]) < 2**16):
        raise UserError(f"'{address}' is not a scheduler's address, such as tcp://127.0.0.1:8786.")
    try:
        import dask
        import distributed
    except ImportError as error:
        raise UserError(
            f"{address}: a scheduler needs Dask. Install cogmodels with its extra 'dask'."
        ) from error
    from distributed.comm import CommClosedError

    # Dask's own refusal of these comes with a wait and a traceback at exit.
    security = distributed.Security().get_connection_args("client")
    if address.startswith("tls://") and security["ssl_context"] is None:
        raise UserError(f"{address}: needs the cluster's key. Set it as in docs/cluster.md.")
    if security["require_encryption"] and not address.startswith("tls://"):
        raise UserError(f"{address}: Dask is set to require encryption. Give a tls:// address.")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise UserError(
            f"{address}: no Dask scheduler could be reached there ({error}). "
            "Give the address that 'dask scheduler' prints."
        ) from error
    try:
        with dask.config.set(_QUIET):
            yield client
    except ModuleNotFoundError as error:
        raise UserError(
            f"{address}: a worker cannot run the work ({error}). Install the same cogmodels on all."
        ) from error
    except distributed.KilledWorker as error:
        raise UserError(
            f"{address}: one piece of work ended several workers, perhaps for lack of memory. "
            "Give them more and run again; cached work is kept."
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise UserError(
            f"{address}: the scheduler was lost. Run again; cached work is kept."
        ) from error
    finally:
        client.close()


def _next(finished: queue.SimpleQueue, client: Any, address: str) -> Any:
    told = False
    while True:
        try:
            return finished.get(timeout=NOTICE_SECONDS)
        except queue.Empty:
            if not told and client.status == "running" and not client.nthreads():
                logging.getLogger(__name__).warning(f"{address} has no workers. Waiting for one.")
                told = True


def _code(who: str) -> dict[str, str]:
    """All that a result depends on besides its arguments and the processor."""
    if _sources() != _AT_IMPORT:
        raise UserError(f"The code of cogmodels has changed since {who} started. Restart it.")
    return versions() | _AT_IMPORT


@lru_cache(maxsize=2)
def _checked(run: str, code: tuple[tuple[str, str], ...], function: bytes) -> Callable[[Any], Any]:
    """Once a run on each worker, also on those that join late."""
    import cloudpickle
    from distributed import get_worker

    who = f"the worker {get_worker().address}"
    wanted, found = dict(code), _code(who)
    for name in wanted | found:
        if wanted.get(name) != found.get(name):
            raise UserError(
                f"{name} is {wanted.get(name, 'missing')} here but {found.get(name, 'missing')} "
                f"on {who}, so results could differ. Install the same on both, and restart it."
            )
    return cloudpickle.loads(function)


def _call(run: str, code: dict[str, str], function: bytes, argument: bytes) -> Any:
    import cloudpickle

    with _ONE_AT_A_TIME:
        return _checked(run, tuple(code.items()), function)(cloudpickle.loads(argument))
