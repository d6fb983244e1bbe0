"""Time and peak memory of comparing a million simulated trials, start-up and files included.

python benchmarks/humans.py

Each case runs `analyses.oneshot --humans` with the pixel baseline and two models from a CSV, on
runs of drawn bars. It fails past a minute of CPU time or 2 GB. Needs Linux.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from analyses import humans
from cogmodels.runtime import hardware
from omniglot import make_run, save_runs

SECONDS, GIGABYTES = 60, 2
WAYS = 20
# Participants, trials of each, runs of 20 items, files.
CASES = (40, 100, 20, 1), (62_500, 16, 20, 1), (2_500, 400, 100, 2_500)


def prepare(folder, participants, trials, runs, files):
    generator = np.random.default_rng(0)
    images = np.zeros((2, WAYS, 105, 105), bool)
    for number, bars in enumerate(images.swapaxes(0, 1)):
        bars[:, 50:53, 10 : 20 + 4 * number] = True
    runs = [make_run(f"run{n:03}", *images, generator.permutation(WAYS)) for n in range(runs)]
    save_runs(runs, folder / "runs")
    items = [
        humans.Item(name, run.class_names, answer)
        for run in runs
        for name, answer in zip(run.test_names, run.answers, strict=True)
    ]
    known = {item.name: 5 * np.eye(WAYS)[item.answer] for item in items}
    models = [
        humans.Model(name, {item: generator.normal(mean, 2) for item, mean in known.items()})
        for name in ("followed", "other")
    ]
    humans.write_models(folder / "models.csv", models, items)
    table = humans.simulate(models[0], items, generator.beta(2, 5, participants), trials=trials)
    (folder / "people").mkdir()
    for number, rows in enumerate(np.split(np.arange(len(table)), files)):
        table.iloc[rows].to_csv(folder / f"people/{number}.csv", index=False)


def measure(folder):
    line = "analyses.oneshot --data runs --model hausdorff --humans people"
    arguments = [sys.executable, "-m", *line.split(), "--probabilities", "models.csv"]
    started = time.perf_counter()
    process = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{line} failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def main():
    print(hardware())
    for participants, trials, runs, files in CASES:
        with tempfile.TemporaryDirectory() as folder:
            prepare(Path(folder), participants, trials, runs, files)
            wall, cpu, memory = measure(folder)
        print(
            f"{participants * trials:>9,} trials, {participants:>6,} participants, "
            f"{runs * WAYS:>5,} items, {files:>5,} files: "
            f"{wall:5.1f} s, {cpu:5.1f} s of CPU, {memory:.2f} GB",
            flush=True,
        )
        if cpu > SECONDS or memory > GIGABYTES:
            sys.exit(f"That is over {SECONDS} s or {GIGABYTES} GB.")


if __name__ == "__main__":
    main()
