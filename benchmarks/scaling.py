"""How BPL's time to classify grows with classes and test images, and falls with cores.

python benchmarks/scaling.py

The characters are generated. Nothing is cached, but the kernels are compiled and the workers warm.
"""

import time

import joblib

import bpl

SIZES = (25, 25), (50, 25), (100, 25), (200, 25), (200, 50), (200, 100), (200, 200)


def main():
    images, cores = bpl.sample(200, tokens=2).images, joblib.cpu_count()
    print("| Classes | Test images | Workers | Seconds |\n|---|---|---|---|")
    for workers, sizes in (cores, SIZES), (1, SIZES[-3:-2]):
        bpl.classify(images[:20, 0], images[:20, 1], workers=workers)
        for classes, tests in sizes:
            started = time.perf_counter()
            bpl.classify(images[:classes, 0], images[:tests, 1], workers=workers)
            seconds = time.perf_counter() - started
            print(f"| {classes} | {tests} | {workers} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
