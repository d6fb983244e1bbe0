"""python -m copinet train"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from copinet.commands.session import Session, begin, run_session
from copinet.networks.settings import MATRIX, CoPINetSettings
from copinet.problems.settings import Distractors, Stream
from copinet.training.settings import Training, require_positive


@dataclass(frozen=True)
class Train(Session):
    """Train a network on fresh generated problems or on a data set. Run it again to resume."""

    # A folder of npz files or a store, with train and val splits. By default, generated problems.
    data: Annotated[Path | None, tyro.conf.arg(metavar="PATH")] = None
    # Whose kind of wrong options generated problems get.
    distractors: Distractors = "i-raven"
    # Validate on at most this many problems, spread evenly over the split.
    val_count: int = 1400
    # CoPINet, or one of its ablations.
    network: tyro.conf.OmitArgPrefixes[CoPINetSettings] = field(default_factory=CoPINetSettings)
    # A run resumes only with the same values.
    training: tyro.conf.OmitArgPrefixes[Training] = field(default_factory=Training)


def run(options: Train) -> None:
    require_positive(options, "val_count")
    (device, start), seed = begin(options, MATRIX), options.training.seed

    import numpy as np

    from copinet.networks.copinet import CoPINet
    from copinet.problems.sources import generated_source, open_source, select
    from copinet.training.matrices import Matrices

    if options.data:
        name = options.data.resolve().name
        problems, val = (open_source(options.data, split, device) for split in ("train", "val"))
        assert val.count
        count = min(val.count, options.val_count)
        val = select(val, np.arange(count) * val.count // count)
    else:
        name = Stream(distractors=options.distractors).label
        problems = generated_source(Stream("train", seed, options.distractors), None, device)
        val = generated_source(Stream("val", seed, options.distractors), options.val_count, device)
    task = Matrices(name, problems, val, device)
    run_session(options, lambda: CoPINet(options.network), task, options.training, start)
