"""The training loop."""

import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from cogmodels.stats import rate
from cogmodels.storage import claimed
from copinet.networks.models import Model, describe, place, save_model, weights_of
from copinet.networks.network import Network
from copinet.problems.settings import Order
from copinet.training.checkpoints import CHECKPOINT, Progress, resume, save_checkpoint
from copinet.training.curve import save_curve
from copinet.training.optimizers import Optimizers
from copinet.training.ranks import rank_and_ranks, total
from copinet.training.settings import Training
from copinet.training.step import make_step
from copinet.training.task import Task

MODEL = "model.safetensors"
_LARGEST = torch.finfo(torch.float16).max  # of a weight that can be exported


def train(
    build: Callable[[], Network],
    task: Task,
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
    network = place(build(), task.device)
    order = Order(training.batch_size, seed=training.seed, epochs=None, drop_last=True)
    run = describe(network) | asdict(training) | {"processes": ranks}
    run["start"] = start and _start_from(start, network)
    if not start:
        network.initialise(next(task.batches(training, order, 0)).panels)
    optimizers = Optimizers(network, training)
    run |= dict(zip(("training data", "validation data"), task.fingerprints(), strict=True))
    seen = np.union1d(task.seen(), start.seen) if start else task.seen()
    with claimed(out, CHECKPOINT) if rank == 0 else nullcontext():
        progress = resume(out, run, network, optimizers)
        stream = task.batches(training, replace(order, rank=rank, ranks=ranks), progress.step)
        # Making the step waits for all ranks, so each has looked at the folder before it changes.
        step = make_step(network, optimizers, rank=rank, compiled=compiled)
        began = time.perf_counter() - progress.seconds

        def save(*, export: bool) -> None:
            if rank == 0:
                save_checkpoint(out, run, network, optimizers, progress)
                if export and progress.curve:
                    _export(out, network, progress, run, task, seen)

        save(export=True)  # claims a new folder, and mends an export that a kill cut short
        sums = torch.zeros(2, dtype=torch.float64, device=task.device)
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
                due = (
                    progress.step % training.validate_every == 0 or progress.step == training.steps
                )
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
                    row = _validate(network, task, training, progress)
                    bar.set_postfix_str(f"validation {row['val_accuracy']:.1%} of {row['val_n']}")
                progress.seconds = time.perf_counter() - began
                save(export=due)
    return progress


def _start_from(model: Model, network: Network) -> dict[str, Any]:
    if describe(model.network) != describe(network):
        raise UserError(
            f"{model.name} is {_in_words(model.network)}, and this run is of {_in_words(network)}. "
            "Give the same network's flags, or another model to start from."
        )
    network.load_state_dict(model.network.state_dict())
    return model.training


def _in_words(network: Network) -> str:
    return f"a {type(network).__name__} with {asdict(network.settings)}"


def _finished(progress: Progress, training: Training) -> bool:
    # Validation uses full panels, so it says little before training does.
    since = max(progress.best["step"] if progress.curve else 0, training.coarse_steps)
    stale = sum(row["step"] > since for row in progress.curve)
    return progress.step >= training.steps or stale >= training.patience


def _validate(
    network: Network, task: Task, training: Training, progress: Progress
) -> dict[str, Any]:
    """Add a row to the curve. The first rank measures it, and all get the same numbers."""
    measured = torch.zeros(5, dtype=torch.float64, device=task.device)
    if rank_and_ranks()[0] == 0:
        scores, answers = task.validate(network, training.precision)
        loss = network.loss(torch.from_numpy(scores), torch.from_numpy(answers))
        right = rate(scores.argmax(1) == answers)
        shares = right.count / right.n, right.low / 100, right.high / 100
        measured = measured.new_tensor([float(loss), *shares, right.n])
    steps = progress.step - (progress.curve[-1]["step"] if progress.curve else 0)
    names = "train_loss", "train_accuracy", "val_loss", "val_accuracy", "val_low", "val_high"
    *figures, trials = total(measured).tolist()
    values = [each / steps for each in progress.sums] + figures
    row: dict[str, Any] = {"step": progress.step, "problems": progress.step * training.batch_size}
    row |= dict(zip(names, values, strict=True)) | {"val_n": int(trials)}
    progress.curve.append(row)
    progress.sums = [0.0, 0.0]
    if progress.best is row:
        progress.best_weights = weights_of(network)
    return row


def _export(
    out: Path,
    network: Network,
    progress: Progress,
    run: dict[str, Any],
    task: Task,
    seen: np.ndarray,
) -> None:
    record = run | {"data": task.name, "kept": progress.best}
    save_model(out / MODEL, network, progress.best_weights, record, seen)
    # Rows read from a checkpoint have their keys sorted.
    save_curve(
        out,
        [dict(sorted(row.items())) for row in progress.curve],
        f"{run['network']} on {task.name}",
        unit=task.unit,
        chance=1 / task.options(),
    )
