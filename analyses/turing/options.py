"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

import tyro

from bpl.cli.options import LibraryName, Work
from bpl.settings import Lesion

TaskName = Literal["exemplars", "alphabet", "unconstrained"]


@dataclass(frozen=True, kw_only=True)
class Options(Work):
    """Let a classifier try to tell BPL's drawings from people's. It is not a human judge."""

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
    # The folder for judge.csv, exemplars.csv, trials.csv, the pictures and summary.json.
    out: Path = Path("results/turing")
    library: LibraryName = None
