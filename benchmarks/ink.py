"""The fused ink likelihood with its gradient, beside its plain twin: python benchmarks/ink.py"""

import time

import numba
import numpy as np
import torch

import bpl
import omniglot
from bpl import motor
from bpl.ink import plain
from bpl.ink.distribution import Ink
from cogmodels.jobs import one_thread
from cogmodels.runtime import hardware

CHARACTERS, REPEATS = 200, 15


def report(name, work):
    work()
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) / CHARACTERS * 1e6)
    low, median, high = np.percentile(times, [0, 50, 100])
    print(f"{name:42} {median:7.1f} us a character (range {low:.1f}-{high:.1f}, n = {REPEATS})")


def main():
    print(hardware())
    # Programs of real drawings, which are larger than the prior's.
    drawings = omniglot.load_drawings("small")[:: 4840 // 40][:40]
    parses = bpl.parse_images([one.image for one in drawings], workers=1)
    programs = type(parses[0].programs).concatenate(
        [one.programs.select([0] * 5) for one in parses]
    )
    images = torch.tensor(np.repeat([one.image for one in drawings], 5, axis=0))
    sizes = programs.layout.sizes
    controls = motor.trajectories(programs.types, programs.tokens).float().requires_grad_()
    noise = torch.full([CHARACTERS], 0.01, requires_grad=True)

    for width in (0.5, 3.0):
        blur = torch.full([CHARACTERS], width, requires_grad=True)

        def fused(blur=blur):
            Ink(controls, sizes, blur, noise).log_prob(images).sum().backward()

        def twin(blur=blur):
            parts = controls.split(sizes.tolist())
            sum(map(plain.log_likelihood, parts, blur, noise, images)).backward()

        with one_thread():
            report(f"blur {width}: plain torch, 1 thread", twin)
            report(f"blur {width}: fused, 1 thread", fused)
        report(f"blur {width}: fused, {numba.get_num_threads()} threads", fused)


if __name__ == "__main__":
    main()
