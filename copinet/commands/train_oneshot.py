"""python -m copinet train-oneshot"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from cogmodels.errors import UserError
from copinet.commands.session import Session, begin, run_session
from copinet.networks.settings import ONE_SHOT, OneShotName
from copinet.training.settings import EpisodeTraining, require_positive

HELD_OUT = ("Armenian", "Burmese_(Myanmar)", "Futurama", "Syriac_(Estrangelo)")


@dataclass(frozen=True)
class TrainOneshot(Session):
    """Train a network for one-shot classification of characters. Run it again to resume."""

    # A new or empty folder, or one that the same command began.
    out: Path = Path("results/oneshot_training")
    # A classifier whose features are compared, a Siamese network, or one with CoPINet's contrast.
    network: OneShotName = "convnet"
    # A split of Omniglot (background, small1, ...), or a folder or zip that is laid out like one.
    data: Annotated[str, tyro.conf.arg(metavar="SPLIT|PATH")] = "background"
    # The alphabets to validate on and not to train on.
    held_out: Annotated[tuple[str, ...], tyro.conf.arg(metavar="ALPHABET...")] = HELD_OUT
    # Characters in an episode and in a validation run.
    ways: int = 20
    # Validation runs, each of --ways trials.
    val_runs: int = 200
    # A run resumes only with the same values.
    training: tyro.conf.OmitArgPrefixes[EpisodeTraining] = field(default_factory=EpisodeTraining)


def run(options: TrainOneshot) -> None:
    require_positive(options, "val_runs")
    if options.ways < 2:
        raise UserError(f"--ways must be at least 2, not {options.ways}.")
    device, start = begin(options, ONE_SHOT)

    from copinet.networks.oneshot import new_network
    from copinet.training.characters import Characters
    from omniglot import load_drawings, seen_trials

    task = Characters(
        Path(options.data).resolve().name,
        load_drawings(options.data),
        options.held_out,
        device,
        ways=options.ways,
        val_runs=options.val_runs,
    )
    if start and seen_trials(start.seen, task.runs):
        raise UserError(
            f"{start.name}: was trained on the alphabets of --held-out. Hold out others."
        )
    run_session(
        options, lambda: new_network(options.network, len(task.rows)), task, options.training, start
    )
