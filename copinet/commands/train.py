"""python -m copinet train"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from copinet.networks.settings import CoPINetSettings, Device
from copinet.problems.settings import Distractors, Stream
from copinet.training.settings import Training, require_positive


@dataclass(frozen=True)
class Train:
    """Train a network on fresh generated problems or on a data set. Run it again to resume."""

    # A new or empty folder, or one that the same command began.
    out: Path = Path("results/training")
    # A folder of npz files or a store, with train and val splits. By default, generated problems.
    data: Annotated[Path | None, tyro.conf.arg(metavar="PATH")] = None
    # Whose kind of wrong options generated problems get.
    distractors: Distractors = "i-raven"
    # Validate on at most this many problems, spread evenly over the split.
    val_count: int = 1400
    # Train this model further: a shipped one or a file. By default, new weights.
    start_from: Annotated[str | None, tyro.conf.arg(metavar="NAME|FILE")] = None
    # CoPINet, or one of its ablations.
    network: tyro.conf.OmitArgPrefixes[CoPINetSettings] = field(default_factory=CoPINetSettings)
    # A run resumes only with the same values.
    training: tyro.conf.OmitArgPrefixes[Training] = field(default_factory=Training)
    # Steps between checkpoints.
    checkpoint_every: int = 250
    # auto takes a GPU if there is one.
    device: Device = "auto"
    # On a GPU, compile the network and replay it as CUDA graphs.
    compile: bool = True
    # CPU threads; by default one a core.
    threads: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None


def run(options: Train) -> None:
    require_positive(options, "val_count", "checkpoint_every", "threads")

    import numpy as np
    import torch

    from cogmodels.runtime import write_summary
    from copinet.networks.copinet import CoPINet
    from copinet.networks.devices import choose_device
    from copinet.networks.models import load_model
    from copinet.problems.sources import generated_source, open_source, select
    from copinet.training.loop import MODEL, Data, train
    from copinet.training.ranks import process_group, rank_and_ranks

    torch.set_num_threads(options.threads or torch.get_num_threads())
    device, out, seed = choose_device(options.device), options.out, options.training.seed
    start = load_model(options.start_from) if options.start_from else None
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
    with process_group(device):
        progress = train(
            lambda: CoPINet(options.network),
            Data(name, problems, val, device),
            options.training,
            out,
            start=start,
            checkpoint_every=options.checkpoint_every,
            compiled=options.compile,
            show_progress=True,
        )
        if rank_and_ranks()[0]:
            return
    best, seen = progress.best, progress.step * options.training.batch_size
    write_summary(
        out / "training.json",
        figures={"steps": progress.step, "problems": seen, "device": str(device), "kept": best},
        settings=options,
        seed=seed,
        data_fingerprint=problems.fingerprint,
        seconds=progress.seconds,
    )
    print(
        f"Trained on {seen:,} problems in {progress.seconds:,.0f} s. {out / MODEL} is from step "
        f"{best['step']:,}: {best['val_accuracy']:.1%} in validation (95% interval "
        f"{best['val_low']:.1%} to {best['val_high']:.1%}, n = {best['val_n']:,}) on {name}."
    )
