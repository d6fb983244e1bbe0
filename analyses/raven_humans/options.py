"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import tyro

from analyses.humans.options import Humans
from copinet.networks.settings import Device, Precision
from copinet.problems.settings import Split


@dataclass(frozen=True, kw_only=True)
class Options(Humans):
    """Set networks' accuracy on Raven's matrices beside people's, with controls for bias.

    With --humans, compare models with people's own responses, item by item.
    """

    # The items of --humans: a folder of pictures for each, MaRs-IB's pictures, or a RAVEN folder.
    items: Annotated[Path | None, tyro.conf.arg(metavar="PATH")] = None
    # A RAVEN folder or a store of it. By default, generated problems with RAVEN's kind of options.
    data: Annotated[Path | None, tyro.conf.arg(metavar="PATH")] = None
    # Which part of --data to use.
    split: Literal[Split, "all"] = "test"
    # Shipped models, or the model.safetensors of training runs. By default every shipped network
    # and, with --humans, also 'rules', the rule model.
    models: Annotated[tuple[str, ...] | None, tyro.conf.arg(metavar="NAME|FILE...")] = None
    # The number of generated problems of each kind.
    count: int = 490
    # The folder for tables, figures and summary.json; by default results/raven_humans, or with
    # --humans, results/raven_humans_items.
    out: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    # Chooses the generated problems, and seeds the resampling.
    seed: int = 0
    # auto takes a GPU if there is one.
    device: Device = "auto"
    # auto is bfloat16 where the hardware has it: twice as fast, but rounding can turn a near tie.
    # With --humans it is float32.
    precision: Precision = "auto"

    @property
    def folder(self) -> Path:
        """Apart by default, since both kinds of run write a trials.csv and a summary.json."""
        return self.out or Path("results/raven_humans" + "_items" * bool(self.humans))
