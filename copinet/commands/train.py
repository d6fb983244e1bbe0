"""python -m copinet train"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

import tyro

from cogmodels.errors import UserError
from copinet.commands.session import Session, begin, run_session
from copinet.networks.registry import REGISTRY, Entry, Name
from copinet.networks.settings import MATRIX, CoPINetSettings
from copinet.problems.settings import Distraction, Distractors, FamilyName, Stream
from copinet.training.settings import Training, require_positive


@dataclass(frozen=True)
class Train(Session):
    """Train a network on fresh generated problems or on a data set. Run it again to resume."""

    # Some networks have their own defaults for the training options below.
    network: Name = "copinet"
    # A folder of npz files or a store, with train and val splits. By default, generated problems.
    data: Annotated[Path | None, tyro.conf.arg(metavar="PATH")] = None
    # Generate RAVEN-style or PGM-style problems.
    family: FamilyName = "raven"
    # Whose kind of wrong options RAVEN-style problems get.
    distractors: Distractors = "i-raven"
    # In how many PGM-style problems the attributes without a relation vary at random.
    distraction: Distraction = "half"
    # Train on this many generated problems, over and over. By default each is fresh.
    count: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None
    # The shares of Center, 2x2Grid, 3x3Grid, L-R, U-D, O-IC and O-IG among fresh RAVEN-style
    # training problems. By default, equal.
    mix: tuple[int, ...] = ()
    # Validate on at most this many problems, spread evenly over the split.
    val_count: int = 1400
    # Only with --network copinet.
    copinet: tyro.conf.OmitArgPrefixes[CoPINetSettings] = field(default_factory=CoPINetSettings)
    # A run resumes only with the same values.
    training: tyro.conf.OmitArgPrefixes[Training] = field(default_factory=Training)


def with_own_defaults(options: Train, arguments: Sequence[str]) -> Train:
    """Read the arguments that gave `options` again, over the chosen network's defaults."""
    default = Train(training=REGISTRY[options.network].training)
    return tyro.cli(Train, args=arguments, default=default)


def _entry(options: Train) -> Entry:
    entry = REGISTRY[options.network]
    if options.training.coarse and not entry.any_size:
        raise UserError(f"--coarse shrinks panels, but {options.network} takes only 80 px ones.")
    if options.network == "copinet":
        return replace(entry, settings=options.copinet)
    if options.copinet != CoPINetSettings():
        raise UserError(
            f"--inference, --loss and --no-contrast do not apply to --network {options.network}."
        )
    return entry


def run(options: Train) -> None:
    require_positive(options, "val_count")
    for name in "count", "family", "distractors", "distraction":
        if options.data and getattr(options, name) != getattr(Train, name):
            raise UserError(f"--{name} is for generated problems. Leave out either it or --data.")
    if options.mix and (options.data or options.count or options.family != "raven"):
        raise UserError("--mix is for fresh RAVEN-style problems: not --data, --count or --family.")
    entry = _entry(options)
    (device, start), seed = begin(options, MATRIX), options.training.seed

    import numpy as np

    from copinet.problems.sources import generated_source, mixed, open_source, select
    from copinet.training.matrices import Matrices

    if options.data:
        name = options.data.resolve().name
        problems, val = (open_source(options.data, split, device) for split in ("train", "val"))
        assert val.count
        count = min(val.count, options.val_count)
        val = select(val, np.arange(count) * val.count // count)
    else:
        stream = Stream("train", seed, options.distractors, options.family, options.distraction)
        name, problems = stream.label, generated_source(stream, options.count, device)
        if options.mix:
            name = f"{name}, mixed {':'.join(map(str, options.mix))}"
            problems = mixed(problems, options.mix)
        val = generated_source(replace(stream, split="val"), options.val_count, device)
    entry.build().require(problems.configurations)
    task = Matrices(name, problems, val, device)
    run_session(options, entry.build, task, options.training, start)
