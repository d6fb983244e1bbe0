"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, get_args

import tyro

from analyses.humans.options import ChoiceColumns, Where
from bpl.cli.options import LibraryName, Work
from bpl.settings import Lesion

TaskName = Literal["exemplars", "alphabet", "unconstrained"]

TITLES = {
    "exemplars": "New exemplars",
    "dynamic": "New exemplars, dynamic",
    "alphabet": "New concepts of an alphabet",
    "unconstrained": "New concepts, unconstrained",
}


@dataclass(frozen=True, kw_only=True)
class Options(Work):
    """Let a classifier try to tell BPL's drawings from people's; or, with --humans, report how
    well human judges did in a visual Turing test."""

    # Judges' responses, as from 'python -m analyses.study': CSV or .xlsx files, or folders of them.
    humans: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="CSV...")] = ()
    # With --humans: the study's key.json, unless it lies beside the responses or one folder up.
    key: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    # With --humans: only the rows where all of these hold, such as participant!=p07.
    where: Where = ()
    # What the columns of --humans are called, if their names are not the usual ones.
    columns: ChoiceColumns = field(default_factory=ChoiceColumns)
    # stimuli: those of the paper's visual Turing tests, from the data folder, with the original
    # model's drawings. Or a folder or zip of them; or Omniglot drawings: background, small, or a
    # folder or zip. Choose settings on background only.
    data: Annotated[str, tyro.conf.arg(metavar="NAME|PATH")] = "stimuli"
    # New exemplars, new concepts of an alphabet, and unconstrained new concepts.
    tasks: tuple[TaskName, ...] = get_args(TaskName)
    # The forms of BPL that are judged. none is the whole model.
    lesions: tuple[Lesion, ...] = get_args(Lesion)
    # At most this many characters, alphabets or grids in each task.
    groups: int = 50
    # The folder for the tables, the pictures and summary.json; by default results/turing, or with
    # --humans, results/turing_humans.
    out: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    library: LibraryName = None

    @property
    def folder(self) -> Path:
        return self.out or Path("results/turing_humans" if self.humans else "results/turing")
