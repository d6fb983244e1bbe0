"""Wall time and peak memory of BPL's commands, start-up included, with no work cached.

python benchmarks/commands.py [--official]

--official adds the 400 official trials, with numba's cache emptied too. Memory is the sum over the
command's processes of their resident sets, read from /proc, so it needs Linux.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import omniglot
from cogmodels.runtime import hardware


def resident_bytes(session):
    total = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = re.sub(r".*\) ", "", stat.read_text()).split()
            if int(fields[3]) == session:
                total += int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
    return total


def measure(line, folder, **variables):
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"COGMODELS_CACHE": cache} | variables
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            [sys.executable, "-m", *line.split()],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=0.2)
    if process.returncode:
        sys.exit(f"{line} failed with status {process.returncode}")
    print(f"{line:70} {time.perf_counter() - started:6.1f} s {peak / 2**30:5.2f} GB", flush=True)


def main():
    print(hardware())
    drawings = omniglot.load_drawings("small")
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, 10, 20, 200):
            for n in range(count):
                omniglot.write_image(
                    f"{folder}/{count}/{n}.png", drawings[20 * n + (count == 1)].image
                )
        print("Compiling the kernels:")
        measure("bpl parse 1", folder, NUMBA_CACHE_DIR=f"{folder}/kernels")
        print("With the kernels compiled:")
        for line in (
            "bpl --help",
            "bpl parse 1",
            "bpl parse 200",
            "bpl classify --classes 20 --tests 1",
            "bpl classify --classes 200 --tests 20",
            "bpl exemplars 1/0.png",
            "bpl exemplars 1/0.png --count 1000",
            "bpl concepts 10",
            "bpl concepts --count 1000",
            "bpl sample",
            "bpl sample --count 10000 --tokens 1",
            "bpl learn",
            "analyses.oneshot --data prior",
        ):
            measure(line, folder, NUMBA_CACHE_DIR=f"{folder}/kernels")
        if "--official" in sys.argv:
            print("Compiling the kernels:")
            measure("analyses.oneshot", folder, NUMBA_CACHE_DIR=f"{folder}/none")


if __name__ == "__main__":
    main()
