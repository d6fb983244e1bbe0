"""What a figure's maker is given, and what it gives back."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analyses.figures.results import Run


@dataclass(frozen=True)
class Inputs:
    work: dict[str, Any]  # seed, workers, cache and progress, as BPL's API takes them
    runs: dict[str, Run]  # by analysis

    @property
    def seed(self) -> int:
        return self.work["seed"]


@dataclass(frozen=True)
class Exhibit:
    """What goes with a figure."""

    caption: str
    data: pd.DataFrame | None = None  # its numbers, for the CSV file
    table: pd.DataFrame | None = None  # and as text, for LaTeX and the page
