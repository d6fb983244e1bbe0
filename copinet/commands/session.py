"""What the commands that train have in common."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from copinet.networks.settings import Device, Kind
from copinet.training.settings import Training, require_positive

if TYPE_CHECKING:
    import torch

    from copinet.networks.models import Model
    from copinet.networks.network import Network
    from copinet.training.task import Task


@dataclass(frozen=True)
class Session:
    # A new or empty folder, or one that the same command began.
    out: Path = Path("results/training")
    # Train this model further: a shipped one or a file. By default, new weights.
    start_from: Annotated[str | None, tyro.conf.arg(metavar="NAME|FILE")] = None
    # Steps between checkpoints.
    checkpoint_every: int = 250
    # auto takes a GPU if there is one.
    device: Device = "auto"
    # On a GPU, compile the network and replay it as CUDA graphs.
    compile: bool = True
    # CPU threads; by default one a core.
    threads: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None


def begin(options: Session, kind: Kind) -> tuple[torch.device, Model | None]:
    """Set the threads, and give the device and the model to start from."""
    require_positive(options, "checkpoint_every", "threads")

    import torch

    from copinet.networks.devices import choose_device
    from copinet.networks.models import load_model

    torch.set_num_threads(options.threads or torch.get_num_threads())
    start = load_model(options.start_from, kind=kind) if options.start_from else None
    return choose_device(options.device), start


def run_session(
    options: Session,
    build: Callable[[], Network],
    task: Task,
    training: Training,
    start: Model | None,
) -> None:
    """Train, write training.json and print the outcome."""
    from cogmodels.runtime import write_summary
    from copinet.training.loop import MODEL, train
    from copinet.training.ranks import process_group, rank_and_ranks

    out, device = options.out, task.device
    with process_group(device):
        progress = train(
            build,
            task,
            training,
            out,
            start=start,
            checkpoint_every=options.checkpoint_every,
            compiled=options.compile,
            show_progress=True,
        )
        if rank_and_ranks()[0]:
            return
    best, seen = progress.best, progress.step * training.batch_size
    write_summary(
        out / "training.json",
        figures={"steps": progress.step, "problems": seen, "device": str(device), "kept": best},
        settings=options,
        seed=training.seed,
        data_fingerprint=task.fingerprints()[0],
        seconds=progress.seconds,
    )
    print(
        f"Trained on {seen:,} {task.unit} in {progress.seconds:,.0f} s. {out / MODEL} is from step "
        f"{best['step']:,}: {best['val_accuracy']:.1%} in validation (95% interval "
        f"{best['val_low']:.1%} to {best['val_high']:.1%}, n = {best['val_n']:,}) on {task.name}."
    )
