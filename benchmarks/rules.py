"""CPU seconds of the rule model on one thread: an item through the API, and whole commands.

python -m benchmarks.rules
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

import numpy as np

from cogmodels.datasets import data_folder
from cogmodels.jobs import one_thread
from cogmodels.runtime import hardware
from copinet.induction.solver import solve
from copinet.pictures.items import open_items
from copinet.pictures.raven import generated_items
from copinet.pictures.record import MAX_OPTIONS
from copinet.problems.settings import Stream

AIM = 0.2  # s an item


def timed(name, items):
    seconds = []
    for item in items:
        started = time.process_time()
        solve(item)
        seconds.append(time.process_time() - started)
    figures = f"{statistics.mean(seconds):.3f} s ({min(seconds):.3f}-{max(seconds):.3f})"
    print(f"{name:35} {figures}, n = {len(seconds)}", flush=True)
    return statistics.mean(seconds)


def command(name, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as out:
        line = [sys.executable, "-m", "copinet", *map(str, arguments), "--out", out]
        environment = os.environ | {"COGMODELS_CACHE": out, "OMP_NUM_THREADS": "1"}
        subprocess.run(line, check=True, capture_output=True, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{name:35} {sum(after[:2]) - sum(before[:2]):.1f} s with start-up", flush=True)


def main():
    print(hardware())
    problems = list(generated_items(Stream("val"), range(70)))
    solve(problems[0])
    means = [timed("A RAVEN-style problem", problems)]
    if (mars := data_folder() / "mars-ib").exists():
        with open_items(mars) as readers:
            means.append(timed("A MaRs-IB item", [read() for read in [*readers.values()][::5]]))
        command("solve, a MaRs-IB item", "solve", mars, "--item", "75_ss3_md")
    command("evaluate, 70 problems", "evaluate", "--model", "rules", "--count", 70)
    specks = np.random.default_rng(0).random((8 + MAX_OPTIONS, 16, 16, 1)) < 0.2
    panels = (255 - np.kron(specks, np.full((8, 8, 3), (200, 100, 0)))).astype(np.uint8)
    timed(
        "Specks, with the most options",
        [replace(problems[0], context=panels[:8], options=panels[8:])],
    )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
    sys.exit(max(means) > AIM and f"An item takes over {AIM} s.")


if __name__ == "__main__":
    with one_thread():
        main()
