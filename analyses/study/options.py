"""The command line. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from analyses.turing.options import TITLES
from bpl.cli.options import LibraryName
from cogmodels.errors import UserError
from cogmodels.options import Parallel

TaskName = Literal["oneshot", "matrices", "exemplars", "dynamic", "alphabet", "unconstrained"]
Condition = Literal["intact", "type", "token", "order", "compositionality", "plain", "original"]

TURING_TESTS = tuple(TITLES)
MOST_TRIALS, MOST_PRACTICE, LONGEST = 500, 20, 3600  # the last in seconds

# Options that choose the trials. With other values it is another study.
_DESIGN = ("task", "data", "count", "practice", "per_run", "conditions", "library", "seed")
_ONLY_FOR = {
    "per_run": ("oneshot",),
    "conditions": TURING_TESTS,
    "library": TURING_TESTS,
    "movie_seconds": ("dynamic",),
}


@dataclass(frozen=True, kw_only=True)
class Options(Parallel):
    """Build a study that people take in a browser. Host its site/ folder, or use --serve."""

    # oneshot, matrices, or a visual Turing test: exemplars, dynamic, alphabet or unconstrained.
    # Leave it out to serve or decode the study in --out.
    task: Annotated[tyro.conf.Positional[TaskName | None], tyro.conf.arg(metavar="[TASK]")] = None
    # The folder for site/, key.json and responses/; by default results/study/TASK.
    out: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    # oneshot: runs; by default the official ones. matrices: MaRs-IB, a RAVEN folder or your own
    # pictures; by default generated problems. Turing tests: as for analyses.turing; by default the
    # paper's stimuli, and for dynamic, Omniglot's evaluation set with its pen traces.
    data: Annotated[str | None, tyro.conf.arg(metavar="NAME|PATH", aliases=["--items"])] = None
    # At most this many test trials for each participant; by default 20, or 50 in a Turing test.
    count: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None
    # Practice trials, which have feedback.
    practice: int = 2
    # oneshot: use this many of each run's test images; by default all. A participant sees one.
    per_run: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None
    # Turing tests: who draws for the machine. BPL, intact or with a lesion; its plain prior; or
    # the paper's original model. The trials are shared out among them.
    conditions: tuple[Condition, ...] = ("intact",)
    library: LibraryName = None
    # By default a secret number, kept in the key. Whoever guesses it can rebuild the answers.
    seed: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None
    # The time limit of a trial, or 0 for none. By default the study's earlier one, or none.
    seconds: Annotated[float | None, tyro.conf.arg(metavar="FLOAT")] = None
    # dynamic: how long every drawing takes. By default as earlier in this study, or 3.
    movie_seconds: Annotated[float | None, tyro.conf.arg(metavar="FLOAT")] = None
    # A UTF-8 text to show first, such as your information for participants. By default the study's
    # earlier text; an empty file removes it.
    intro: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    # jsPsych's archive from npm, if it cannot be downloaded.
    jspsych: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    # Run the study on this computer, and store each response as it comes.
    serve: tyro.conf.FlagCreatePairsOff[bool] = False
    # For --serve. 0 takes any free port.
    port: int = 8000
    # Join these files or folders of responses into decoded.csv, with names and answers.
    decode: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="PATH...")] = ()

    @property
    def folder(self) -> Path:
        return self.out or Path("results/study") / str(self.task)

    @property
    def trials(self) -> int:
        return self.count or (50 if self.task in TURING_TESTS else 20)

    @property
    def design(self) -> dict[str, Any]:
        chosen = {name: getattr(self, name) for name in _DESIGN}
        return chosen | {"count": self.trials, "conditions": list(dict.fromkeys(self.conditions))}

    def check(self) -> None:
        if self.task is None:
            if not (self.out and (self.serve or self.decode)):
                raise UserError("Name a task to build, or give --out with --serve or --decode.")
            for name in (*_DESIGN, "seconds", "movie_seconds", "intro"):
                if getattr(self, name) != getattr(Options, name):
                    raise UserError(f"{flag(name)} is for building a study. Name its task too.")
        for name, tasks in _ONLY_FOR.items():
            if self.task not in tasks and getattr(self, name) != getattr(Options, name):
                raise UserError(f"{flag(name)} is only for {', '.join(tasks)}. Leave it out.")
        for name, least, most in [
            ("count", 1, MOST_TRIALS),
            ("per_run", 1, MOST_TRIALS),
            ("practice", 0, MOST_PRACTICE),
            ("seconds", 0.1, LONGEST),
            ("movie_seconds", 0.1, LONGEST),
            ("port", 0, 65535),
        ]:
            value = getattr(self, name)
            if value is not None and not least <= value <= most and (name, value) != ("seconds", 0):
                raise UserError(f"{flag(name)} is {value}. Give from {least} to {most}.")
        if not self.conditions:
            raise UserError("--conditions needs a value. The whole model is intact.")
        if "plain" in self.conditions and self.task in ("exemplars", "dynamic"):
            raise UserError("The plain prior only invents: it is for alphabet and unconstrained.")


def flag(name: str) -> str:
    return "the task" if name == "task" else f"--{name.replace('_', '-')}"
