"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from analyses.figures.catalogue import FIGURES
from bpl.cli.options import Work
from cogmodels.errors import UserError

_ONLY = f"Only these, from: {' '.join(FIGURES)}. By default all."


@dataclass(frozen=True, kw_only=True)
class Options(Work):
    """Write every figure as PDF and PNG, every table as CSV and LaTeX, and a page that shows all.

    It needs no network. --seed chooses the examples that are drawn; no table of results changes.
    """

    only: Annotated[tuple[str, ...], tyro.conf.arg(metavar="NAME...", help=_ONLY)] = ()
    # First rerun the analyses behind the chosen figures, at the committed settings, in
    # OUT/recomputed. All of them take hours, and resume.
    recompute: tyro.conf.FlagCreatePairsOff[bool] = False
    # For index.html, the figures and the tables: a new or empty folder, or an earlier run's.
    out: Path = Path("results/figures")

    def __post_init__(self) -> None:
        if unknown := [name for name in self.only if name.lower() not in FIGURES]:
            raise UserError(f"--only: there is no {unknown[0]}. Choose from {' '.join(FIGURES)}.")

    @property
    def chosen(self) -> list[str]:
        wanted = {name.lower() for name in self.only}
        return [name for name in FIGURES if name in wanted or not wanted]
