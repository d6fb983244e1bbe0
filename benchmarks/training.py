"""python -m benchmarks.training: the speeds in docs/copinet.md and matrix-baselines.md."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count

import torch
import tyro

from cogmodels import cli
from cogmodels.runtime import hardware
from copinet.networks.copinet import CoPINet
from copinet.networks.devices import choose_device
from copinet.networks.frozen import freeze
from copinet.networks.models import place
from copinet.networks.network import Network
from copinet.networks.reference import reference_scores
from copinet.networks.registry import REGISTRY, Name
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
    """Time every network's training, and CoPINet beside itself eager in float32, data included."""

    # Whose training to time, each with its own optimiser.
    networks: tuple[Name, ...] = tuple(REGISTRY)
    # Whether to time CoPINet's forms too.
    forms: bool = True
    # Problems in a batch.
    batch_size: int = Training.batch_size
    # Batches in a round.
    steps: int = 4
    # Rounds of each form, taken in turn so that all meet the same load.
    rounds: int = 5
    # auto takes a GPU if there is one.
    device: Device = "auto"
    # CPU threads; by default one a core.
    threads: int | None = None
    # Count the process's CPU seconds and not the clock's, for one thread on a busy machine.
    cpu_time: bool = False


def main() -> None:
    options = tyro.cli(Options, prog="python -m benchmarks.training")
    require_positive(options, "steps", "rounds", "threads")
    torch.set_num_threads(options.threads or torch.get_num_threads())
    device, problems = choose_device(options.device), options.batch_size * options.steps
    name = torch.cuda.get_device_name() if device.type == "cuda" else hardware()["processor"]
    print(f"{name} | torch {torch.__version__} | {torch.get_num_threads()} threads")
    print(f"Problems a second: median (range) of {options.rounds} rounds of {problems}")
    stream = batches(generated_source(Stream(), None, device), Order(options.batch_size))
    tasks = _tasks(device, Training(batch_size=options.batch_size)) if options.forms else {}
    for task, forms in tasks.items():
        rates = _rates(forms, stream, options, device)
        for form, each in rates.items():
            ratio = statistics.median(each) / statistics.median(rates["eager float32"])
            print(f"{task:<10} {form:<14} {_in_words(each)} {ratio:.1f} x")
    for name in options.networks:
        if device.type == "cuda":
            torch.compiler.reset()  # or later networks would pass the limit on recompilation
        entry = REGISTRY[name]
        network = place(entry.build(), device)
        work = _training(network, replace(entry.training, batch_size=options.batch_size))
        rates = _rates({name: work}, stream, options, device)
        millions = sum(each.numel() for each in network.parameters()) / 1e6
        print(f"{name:<25} {_in_words(rates[name])} {millions:.2f} M parameters", flush=True)


def _rates(
    forms: dict[str, Work], stream: Iterator[Batch], options: Options, device: torch.device
) -> dict[str, list[float]]:
    clock = time.process_time if options.cpu_time else time.perf_counter

    def rate(work: Work, steps: int) -> float:
        began = clock()
        for _ in range(steps):
            work(next(stream))
        torch.get_device_module(device).synchronize()
        return steps * options.batch_size / (clock() - began)

    for work in forms.values():
        rate(work, 3 if device.type == "cuda" else 1)  # compiles, and records CUDA graphs
    rounds = [[rate(work, options.steps) for work in forms.values()] for _ in range(options.rounds)]
    return {form: [each[index] for each in rounds] for index, form in enumerate(forms)}


def _in_words(rates: list[float]) -> str:
    spread = f"({min(rates):,.1f} to {max(rates):,.1f})"
    return f"{statistics.median(rates):>9,.1f} {spread:<22}"


def _training(network: Network, training: Training) -> Work:
    step, numbers = make_step(network, Optimizers(network, training)), count()
    return lambda batch: step(next(numbers), batch)


def _tasks(device: torch.device, training: Training) -> dict[str, dict[str, Work]]:
    torch.manual_seed(0)
    plain, fast = CoPINet().to(device), place(CoPINet(), device)
    adam = torch.optim.Adam(plain.parameters())

    def plain_step(batch: Batch) -> None:
        adam.zero_grad()
        plain.loss(reference_scores(plain, batch.panels), batch.answers).backward()
        adam.step()

    def infer(precision: Precision) -> Work:
        frozen = freeze(fast, precision)
        return lambda batch: frozen(batch.panels)

    return {
        "training": {"eager float32": plain_step, "fast": _training(fast, training)},
        "inference": {
            "eager float32": torch.no_grad()(lambda it: reference_scores(plain.eval(), it.panels)),
            "fast float32": infer("float32"),
            "fast": infer("auto"),
        },
    }


if __name__ == "__main__":
    cli.run(main)
