"""Wall time and peak memory of a Python process with its workers. Reads /proc, so needs Linux."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

LONGEST = 900  # seconds
_SAMPLE = 0.1  # seconds between readings of the memory


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float  # the peak of the sum of the processes' resident sets
    printed: str


def measure(arguments: list[str], folder: Path, variables: dict[str, str]) -> Measured:
    """Run python in `folder`. A failure is a RuntimeError, with the last line that it wrote."""
    done, readings = threading.Event(), [0]

    def watch() -> None:
        while not done.wait(_SAMPLE):
            readings.append(_resident_bytes(process.pid))
            if time.perf_counter() - started > LONGEST:
                _end(process.pid)

    # Files, because workers that outlive the command would hold a pipe open.
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | variables,
            stdout=out,
            stderr=errors,
            start_new_session=True,
        )
        threading.Thread(target=watch, daemon=True).start()
        try:
            status, seconds = process.wait(), time.perf_counter() - started
        finally:
            done.set()
            _end(process.pid)
        out.seek(0)
        errors.seek(0)
        if status:
            last = "".join(errors.read().strip().splitlines()[-1:])
            raise RuntimeError(f"status {status} after {seconds:.0f} s. {last}")
        return Measured(seconds, max(readings) / 1e9, out.read())


def _end(session: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(session, signal.SIGTERM)


def _resident_bytes(session: int) -> int:
    total = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = re.sub(r".*\) ", "", stat.read_text()).split()
            if int(fields[3]) == session:
                total += int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
    return total
