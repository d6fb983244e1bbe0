"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import tyro

from analyses.oneshot import options as oneshot
from cogmodels.errors import UserError


@dataclass(frozen=True)
class Row:
    options: dict[str, Any]  # of analyses.oneshot
    published: str | None = None  # the agent in `ONE_SHOT_ERRORS`


ROWS = {
    "bpl-pixels": Row({"model": "bpl-pixels"}),  # first, since the lesions are changes to it
    "bpl": Row({}),
    "bpl-2015": Row({"model": "bpl-2015"}, "BPL, 30 alphabets"),
    "small1": Row({"library": "small1"}, "BPL, 5 alphabets (set A)"),
    "small2": Row({"library": "small2"}, "BPL, 5 alphabets (set B)"),
    "type": Row({"lesion": "type"}),
    "token": Row({"lesion": "token"}, "BPL, no learning-to-learn (tokens)"),
    "order": Row({"lesion": "order"}),
    "compositionality": Row({"lesion": "compositionality"}, "BPL, no compositionality"),
    "convnet": Row({"model": "convnet"}, "Convnet, 30 alphabets"),
    "siamese": Row({"model": "siamese"}, "Siamese network"),
    "contrast": Row({"model": "contrast"}),
    "hausdorff": Row({"model": "hausdorff"}, "Modified Hausdorff"),
}


@dataclass(frozen=True, kw_only=True)
class Options(oneshot.Trials):
    """One table of every model's one-shot error. Each form of BPL takes minutes, and resumes."""

    # Only these rows, from: bpl-pixels bpl bpl-2015 small1 small2 type token order compositionality
    # convnet siamese contrast hausdorff. By default all.
    models: Annotated[tuple[str, ...], tyro.conf.arg(metavar="NAME...")] = ()
    # The folder for errors.csv, errors.png, trials.csv and summary.json.
    out: Path = Path("results/oneshot_table")

    def __post_init__(self) -> None:
        if unknown := [name for name in self.models if name not in ROWS]:
            raise UserError(f"--models: there is no {unknown[0]}. Choose from {' '.join(ROWS)}.")

    def of_row(self, name: str) -> oneshot.Options:
        shared = {one.name: getattr(self, one.name) for one in fields(oneshot.Trials)}
        return oneshot.Options(**shared, **ROWS[name].options)
