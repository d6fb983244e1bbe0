"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import tyro


@dataclass(frozen=True, kw_only=True)
class Options:
    """Set the rule model beside people on MaRs-IB, and let it solve RAVEN-style problems.

    Parameters are only ever fitted to the development half of the templates.
    """

    # MaRs-IB's pictures with data.csv, reject.csv and stats.csv. By default mars-ib in the data
    # folder.
    mars: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    # development leaves the held-out half unread while you change the model.
    split: Literal["all", "development"] = "all"
    # Fit the parameters anew and write rules.safetensors, in place of using the shipped ones.
    fit: bool = False
    # Of the cross-validation over development templates; 0 leaves it out.
    folds: int = 8
    # Folders or stores of RAVEN's files to solve, every split of them.
    raven: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="PATH")] = ()
    # Generated test problems with unbiased options to solve; 0 leaves them out.
    count: int = 700
    # For the generated problems, ties and resampling.
    seed: int = 0
    # The folder for the tables, humans.png and summary.json.
    out: Path = Path("results/rule_model")
