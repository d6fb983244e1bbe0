"""Analyses' tables and summaries, in a folder for each analysis."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodels.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

COMMITTED = Path(__file__).parents[1] / "results"
SUMMARY = "summary.json"


@dataclass(frozen=True)
class Analysis:
    module: str  # in analyses
    tables: tuple[str, ...]  # that are kept; those with a line for each trial are too large
    unshown: dict[str, Any] = field(default_factory=dict)  # settings that skip work for no figure


ANALYSES = {
    "matrix_tables": Analysis(
        "matrix_tables", (*(f"table{n}" for n in "12345"), "transfer", "order", "ablations")
    ),
    "oneshot_table": Analysis("oneshot_table", ("errors",)),
    "parsing": Analysis("parsing", ("agreement",)),
    "raven_humans": Analysis("raven_humans", ("accuracy", "rules")),
    "raven_humans_mars": Analysis("raven_humans", ("comparison", "items")),
    "rule_model": Analysis(
        "rule_model", ("comparison", "items", "raven"), {"raven": [], "count": 0}
    ),
    "turing": Analysis("turing", ("judge", "exemplars")),
}


@dataclass(frozen=True)
class Run:
    """What one analysis wrote."""

    analysis: str
    folder: Path

    def summary(self) -> dict[str, Any]:
        try:
            return json.loads((self.folder / SUMMARY).read_bytes())
        except (FileNotFoundError, ValueError) as error:
            raise UserError(
                f"{self.folder}: has no whole {SUMMARY}. Let the analysis finish there."
            ) from error

    def table_names(self) -> list[str]:
        """Of the run that the summary describes: matrix_tables leaves earlier runs' beside them."""
        figures = self.summary()["figures"]
        return [
            name
            for name in ANALYSES[self.analysis].tables
            if (self.folder / f"{name}.csv").is_file()
            and (name in figures or self.analysis != "matrix_tables")
        ]

    def table(self, name: str) -> "pd.DataFrame":
        import pandas as pd  # here, so that the --help of `keep` does not wait for it

        if name not in self.table_names():
            raise UserError(f"Not run: the results lack {name}. Add `--recompute` to compute it.")
        return pd.read_csv(self.folder / f"{name}.csv")
