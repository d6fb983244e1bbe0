"""The training loop."""

import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from copinet.evaluate import accuracy, score
from copinet.networks.models import Model, describe, place, save_model, weights_of
from copinet.networks.network import Network
from copinet.problems.settings import Order
from copinet.problems.sources import Source, batches
from copinet.training.checkpoints import Progress, resume, save_checkpoint
from copinet.training.coarse import panels_at
from copinet.training.curve import save_curve
from copinet.training.optimizers import Optimizers
from copinet.training.ranks import rank_and_ranks, total
from copinet.training.settings import Training
from copinet.training.step import make_step

MODEL = "model.safetensors"
_LARGEST = torch.finfo(torch.float16).max  # of a weight that can be exported


@dataclass(frozen=True)
class Data:
    """Problems on the device that is to train on them."""

    name: str
    train: Source
    val: Source  # finite
    device: torch.device


def train(
    build: Callable[[], Network],
    data: Data,
    training: Training,
    out: Path,
    *,
    start: Model | None = None,
    checkpoint_every: int = 250,  # steps
    compiled: bool = True,
    show_progress: bool = False,
) -> Progress:
    """Train in `out`, or go on with the same run there. The lowest validation loss is exported.

    With `start`, training begins from that model's weights, and the export records its history.
    """
    rank, ranks = rank_and_ranks()
    if training.batch_size % ranks:
        raise UserError(f"--batch-size must be a multiple of the {ranks} processes.")
    torch.manual_seed(derive_seed("weights", training.seed))
    network = place(build(), data.device)
    order = Order(training.batch_size, seed=training.seed, epochs=None, drop_last=True)
    run = describe(network) | asdict(training) | {"processes": ranks}
    if start:
        run["start"] = _start_from(start, network)
    else:
        network.initialise(panels_at(0, training, next(batches(data.train, order)).panels))
    optimizers = Optimizers(network, training)
    run |= {"training data": data.train.fingerprint, "validation data": data.val.fingerprint}
    progress = resume(out, run, network, optimizers)
    stream = batches(data.train, replace(order, rank=rank, ranks=ranks), start=progress.step)
    # Making the step waits for all ranks, so each has looked at the folder before it changes.
    step = make_step(network, optimizers, rank=rank, compiled=compiled)
    began = time.perf_counter() - progress.seconds

    def save(*, export: bool) -> None:
        if rank == 0:
            save_checkpoint(out, run, network, optimizers, progress)
            if export and progress.curve:
                _export(out, network, progress, run | {"data": data.name})

    save(export=True)  # claims a new folder, and mends an export that a kill cut short
    sums = torch.zeros(2, dtype=torch.float64, device=data.device)
    with tqdm(
        total=training.steps,
        initial=progress.step,
        unit=" steps",
        disable=not show_progress or rank > 0,
        mininterval=0.5 if sys.stderr.isatty() else 30,  # seconds; keeps log files short
    ) as bar:
        while not _finished(progress, training):
            sums += step(progress.step, next(stream))
            progress.step += 1
            bar.update()
            due = progress.step % training.validate_every == 0 or progress.step == training.steps
            if not due and progress.step % checkpoint_every:
                continue
            means = total(sums) / ranks
            progress.sums = (means + means.new_tensor(progress.sums)).tolist()
            sums.zero_()
            if not all(each.abs().max() < _LARGEST for each in network.parameters()):
                raise UserError(
                    f"{out}: training diverged by step {progress.step}. "
                    "Start again in a new folder with lower learning rates."
                )
            if due:
                row = _validate(network, data, training, progress)
                bar.set_postfix_str(f"validation {row['val_accuracy']:.1%} of {row['val_n']}")
            progress.seconds = time.perf_counter() - began
            save(export=due)
    return progress


def _start_from(model: Model, network: Network) -> dict[str, Any]:
    if describe(model.network) != describe(network):
        raise UserError(
            f"{model.name} is a {model.network.settings}, and this run is of a {network.settings}. "
            "Give the same network's flags, or another model to start from."
        )
    network.load_state_dict(model.network.state_dict())
    return model.training


def _finished(progress: Progress, training: Training) -> bool:
    # Validation uses full panels, so it says little before training does.
    since = max(progress.best["step"] if progress.curve else 0, training.coarse_steps)
    stale = sum(row["step"] > since for row in progress.curve)
    return progress.step >= training.steps or stale >= training.patience


def _validate(
    network: Network, data: Data, training: Training, progress: Progress
) -> dict[str, Any]:
    """Add a row to the curve. The first rank measures it, and all get the same numbers."""
    measured = torch.zeros(4, dtype=torch.float64, device=data.device)
    if rank_and_ranks()[0] == 0:
        scores = score(network, data.val, precision=training.precision)
        loss = network.loss(torch.from_numpy(scores.options), torch.from_numpy(scores.answers))
        figure = accuracy(scores.options.argmax(1) == scores.answers)
        measured = measured.new_tensor([float(loss), figure["accuracy"], *figure["interval"]])
    steps = progress.step - (progress.curve[-1]["step"] if progress.curve else 0)
    names = "train_loss", "train_accuracy", "val_loss", "val_accuracy", "val_low", "val_high"
    values = [each / steps for each in progress.sums] + total(measured).tolist()
    row: dict[str, Any] = {"step": progress.step, "problems": progress.step * training.batch_size}
    row |= dict(zip(names, values, strict=True)) | {"val_n": data.val.count}
    progress.curve.append(row)
    progress.sums = [0.0, 0.0]
    if progress.best is row:
        progress.best_weights = weights_of(network)
    return row


def _export(out: Path, network: Network, progress: Progress, run: dict[str, Any]) -> None:
    save_model(out / MODEL, network, progress.best_weights, run | {"kept": progress.best})
    # Rows read from a checkpoint have their keys sorted.
    save_curve(
        out,
        [dict(sorted(row.items())) for row in progress.curve],
        f"{run['network']} on {run['data']}",
    )
