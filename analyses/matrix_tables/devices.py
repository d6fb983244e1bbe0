"""Jobs spread over devices, with one process for each."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import TypeVar

import torch
from joblib.externals.loky import ProcessPoolExecutor

from cogmodels.errors import UserError
from cogmodels.jobs import start_worker

Job = TypeVar("Job")
Result = TypeVar("Result")


def choose_devices(names: Sequence[str]) -> list[torch.device]:
    """Those named; by default every GPU, or else the CPU."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    chosen = [re.sub("^cuda$", "cuda:0", name) for name in names] or gpus or ["cpu"]
    for name in chosen:
        if name not in ("cpu", *gpus):
            raise UserError(f"--devices: torch finds no {name}. Use {', '.join(['cpu', *gpus])}.")
    return [torch.device(name) for name in chosen]


def spread(
    work: Callable[[Job, torch.device], Result],
    jobs: Iterable[Job],
    devices: Sequence[torch.device],
) -> Iterator[Result]:
    """Yield results as they come. A free device takes the next job; a failure stops them all."""
    if len(devices) == 1:
        yield from (_on_device(work, job, devices[0], torch.get_num_threads()) for job in jobs)
        return
    threads = max(1, torch.get_num_threads() // len(devices))
    pools = [
        ProcessPoolExecutor(1, initializer=start_worker, initargs=(os.getpid(),)) for _ in devices
    ]
    waiting, free = deque(jobs), deque(zip(pools, devices, strict=True))
    busy: dict[Future[Result], tuple[ProcessPoolExecutor, torch.device]] = {}
    try:
        while waiting or busy:
            while waiting and free:
                pool, device = worker = free.popleft()
                busy[pool.submit(_on_device, work, waiting.popleft(), device, threads)] = worker
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                free.append(busy.pop(future))
                yield future.result()
    except BrokenExecutor as error:
        raise UserError(
            "A device's process died, perhaps for lack of memory. Run again with fewer --devices; "
            "the runs resume."
        ) from error
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _on_device(
    work: Callable[[Job, torch.device], Result], job: Job, device: torch.device, threads: int
) -> Result:
    torch.set_num_threads(threads)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return work(job, device)
