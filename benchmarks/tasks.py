"""Seconds for each of BPL's tasks through the Python API, once warm, with no work cached.

python benchmarks/tasks.py
"""

import statistics
import time

import bpl
import omniglot
from cogmodels.runtime import hardware

REPEATS = 9


def main():
    print(hardware())
    firsts = [one.image for one in omniglot.load_drawings("small") if one.drawer == 3]
    alphabets = [firsts[n : n + 10] for n in range(0, len(firsts) - 10, 24)][: REPEATS + 1]
    tasks = {
        "A parse": lambda examples, _: bpl.parse(examples[0]),
        "Nine exemplars": lambda examples, _: bpl.exemplars(examples[1]),
        "Nine concepts from ten examples": lambda examples, _: bpl.concepts(examples),
        "Nine free concepts": lambda _, seed: bpl.concepts(seed=seed),
        "2,000 prior samples with images": lambda _, seed: bpl.sample(2000, seed=seed),
    }
    for name, task in tasks.items():
        seconds = []
        for seed, examples in enumerate(alphabets):
            started = time.perf_counter()
            task(examples, seed)
            seconds.append(time.perf_counter() - started)
        warm = seconds[1:]
        figures = f"{statistics.median(warm):.2f} s ({min(warm):.2f}-{max(warm):.2f})"
        print(f"{name:35} {figures}, n = {len(warm)}", flush=True)


if __name__ == "__main__":
    main()
