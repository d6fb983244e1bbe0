"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import tyro

from copinet.networks.settings import SHIPPED, Device, Precision
from copinet.problems.settings import Split


@dataclass(frozen=True)
class Options:
    """Set networks' accuracy on Raven's matrices beside people's, with controls for bias."""

    # A RAVEN folder or a store of it. By default, generated problems with RAVEN's kind of options.
    data: Annotated[Path | None, tyro.conf.arg(metavar="PATH")] = None
    # Which part of --data to use.
    split: Literal[Split, "all"] = "test"
    # Shipped models, or the model.safetensors of training runs.
    models: Annotated[tuple[str, ...], tyro.conf.arg(metavar="NAME|FILE...")] = SHIPPED
    # The number of generated problems of each kind.
    count: int = 490
    # The folder for tables, figures and summary.json.
    out: Path = Path("results/raven_humans")
    # Chooses the generated problems.
    seed: int = 0
    # auto takes a GPU if there is one.
    device: Device = "auto"
    # auto is bfloat16 where the hardware has it: twice as fast, but rounding can turn a near tie.
    precision: Precision = "auto"
