"""python -m benchmarks.training: the speeds in docs/copinet.md."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import torch
import tyro

from cogmodels import cli
from cogmodels.runtime import hardware
from copinet.networks.copinet import CoPINet
from copinet.networks.devices import choose_device
from copinet.networks.frozen import freeze
from copinet.networks.models import place
from copinet.networks.reference import reference_scores
from copinet.networks.settings import Device, Precision
from copinet.problems.records import Batch
from copinet.problems.settings import Order, Stream
from copinet.problems.sources import batches, generated_source
from copinet.training.optimizers import Optimizers
from copinet.training.settings import Training, require_positive
from copinet.training.step import make_step

Work = Callable[[Batch], object]


@dataclass(frozen=True)
class Options:
    """Time CoPINet's fast path beside the same network eager in float32, data included."""

    batch_size: int = Training.batch_size
    # Batches in a round.
    steps: int = 4
    # Rounds of each form, taken in turn so that all meet the same load.
    rounds: int = 5
    device: Device = "auto"
    # CPU threads; by default one a core.
    threads: int | None = None


def main() -> None:
    options = tyro.cli(Options, prog="python -m benchmarks.training")
    require_positive(options, "steps", "rounds", "threads")
    torch.set_num_threads(options.threads or torch.get_num_threads())
    device, problems = choose_device(options.device), options.batch_size * options.steps
    name = torch.cuda.get_device_name() if device.type == "cuda" else hardware()["processor"]
    print(f"{name} | torch {torch.__version__} | {torch.get_num_threads()} threads")
    print(f"Problems a second: median (range) of {options.rounds} rounds of {problems}")
    for task, forms in _tasks(device, Training(batch_size=options.batch_size)).items():
        stream = batches(generated_source(Stream(), None, device), Order(options.batch_size))
        for work in forms.values():
            _seconds(work, stream, 3, device)  # compiles, and records CUDA graphs
        rates: dict[str, list[float]] = {form: [] for form in forms}
        for _ in range(options.rounds):
            for form, work in forms.items():
                rates[form].append(problems / _seconds(work, stream, options.steps, device))
        for form, each in rates.items():
            median = statistics.median(each)
            ratio = median / statistics.median(rates["eager float32"])
            spread = f"({min(each):,.1f} to {max(each):,.1f})"
            print(f"{task:<10} {form:<14} {median:>9,.1f} {spread:<22} {ratio:.1f} x")


def _tasks(device: torch.device, training: Training) -> dict[str, dict[str, Work]]:
    torch.manual_seed(0)
    plain, fast = CoPINet().to(device), place(CoPINet(), device)
    adam, numbers = torch.optim.Adam(plain.parameters()), count()
    step = make_step(fast, Optimizers(fast, training))

    def plain_step(batch: Batch) -> None:
        adam.zero_grad()
        plain.loss(reference_scores(plain, batch.panels), batch.answers).backward()
        adam.step()

    def infer(precision: Precision) -> Work:
        frozen = freeze(fast, precision)
        return lambda batch: frozen(batch.panels)

    return {
        "training": {"eager float32": plain_step, "fast": lambda batch: step(next(numbers), batch)},
        "inference": {
            "eager float32": torch.no_grad()(lambda it: reference_scores(plain.eval(), it.panels)),
            "fast float32": infer("float32"),
            "fast": infer("auto"),
        },
    }


def _seconds(work: Work, stream: Iterator[Batch], steps: int, device: torch.device) -> float:
    began = time.perf_counter()
    for _ in range(steps):
        work(next(stream))
    torch.get_device_module(device).synchronize()
    return time.perf_counter() - began


if __name__ == "__main__":
    cli.run(main)
