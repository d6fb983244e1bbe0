"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import tyro

from bpl.cli.options import Prior, Work
from bpl.settings import ParseSettings


@dataclass(frozen=True, kw_only=True)
class Options(Work, Prior):
    """Score BPL's parses of images against the pen traces that made them.

    Only alphabets that the library has not seen are scored. Without --library, each alphabet gets
    the first of the shipped libraries that has not seen it.
    """

    # small, background or evaluation, or a folder or zip of images and pen files in Omniglot's
    # layout.
    data: Annotated[str, tyro.conf.arg(metavar="SPLIT|PATH")] = "small"
    # An alphabet's characters go in turn to development, for choosing settings, and to the test.
    split: Literal["test", "development", "all"] = "test"
    # Drawings parsed of each character.
    drawers: int = 10
    # The folder for agreement.csv, drawings.csv, the pictures and summary.json.
    out: Path = Path("results/parsing")
    settings: ParseSettings = field(default_factory=ParseSettings)
