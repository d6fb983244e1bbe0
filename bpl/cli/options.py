"""Each command's options. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from bpl.cli.changes import Changes
from bpl.settings import (
    FIVE_ALPHABETS,
    LEARNING_ROUNDS,
    MODELS,
    Lesion,
    ModelName,
    ParseSettings,
    Settings,
)
from cogmodels.options import Parallel

if TYPE_CHECKING:
    from bpl.library import Library

LibraryName = Annotated[
    str | None,
    tyro.conf.arg(
        metavar="NAME|PATH",
        help="BPL's prior: small1 or small2 (five alphabets each), a file from 'python -m bpl "
        "learn', or the paper's lib_data.zip. By default the one from eight alphabets.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class Prior:
    """Options of every command that uses the model."""

    library: LibraryName = None
    # Take away what was learned about types, about tokens or about stroke order and direction; or
    # take away compositionality.
    lesion: Lesion = "none"

    def load_library(self) -> "Library":
        import bpl

        return bpl.lesion(bpl.load_library(self.library), self.lesion)


@dataclass(frozen=True, kw_only=True)
class Classifier(Prior):
    """Options of every command that classifies with a form of the model."""

    settings: Changes = field(default_factory=Changes)

    def form(self, model: str) -> str:
        """The learned likelihood would bring back what a lesion or a small library takes away."""
        deprived = self.lesion != "none" or self.library in FIVE_ALPHABETS
        return "bpl-pixels" if deprived and MODELS[model].refit.likelihood != "pixels" else model

    def settings_of(self, model: str) -> Settings:
        return self.settings.applied_to(self.form(model))

    def agent(self, model: str) -> str:
        """For trial tables, in which a changed model must not pass for the default one."""
        library = f"-{Path(self.library).stem}" if self.library else ""
        lesion = f"-{self.lesion}-lesion" * (self.lesion != "none")
        changed = self.settings_of(model) != MODELS[self.form(model)]
        return self.form(model) + library + lesion + "-changed" * changed


@dataclass(frozen=True, kw_only=True)
class Work(Parallel):
    """Options of every command that shares out its work and keeps what is finished."""

    # Seeds everything that is random.
    seed: int = 0
    # Where finished work is kept; by default COGMODELS_CACHE, else the user's cache folder.
    cache: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    # Neither read nor keep finished work.
    no_cache: tyro.conf.FlagCreatePairsOff[bool] = False

    def work_options(self) -> dict:
        """These options as the Python API takes them."""
        from cogmodels.datasets import cache_folder

        cache = None if self.no_cache else self.cache or cache_folder()
        workers = self.chosen_workers()
        return {"seed": self.seed, "workers": workers, "cache": cache, "progress": True}


@dataclass(frozen=True, kw_only=True)
class Learn(Work):
    """Learn a library from people's pen traces."""

    # small (eight alphabets), small1 or small2 (five), background (thirty), or a folder or zip of
    # images and pen files in Omniglot's layout.
    data: Annotated[str, tyro.conf.arg(metavar="SPLIT|PATH")] = "small"
    # The folder for library.safetensors and summary.json.
    out: Path = Path("results/learn")


@dataclass(frozen=True, kw_only=True)
class LearnLikelihood(Work):
    """Learn the likelihood of marks from images of characters, each drawn by several people."""

    # background (thirty alphabets), small (eight), small1 or small2 (five), or a folder or zip of
    # images in Omniglot's layout.
    data: Annotated[str, tyro.conf.arg(metavar="SPLIT|PATH")] = "background"
    # Alphabets to leave out, so that they can test it.
    held_out: Annotated[tuple[str, ...], tyro.conf.arg(metavar="ALPHABET...")] = ()
    # Each takes a hundred one-shot runs.
    rounds: int = LEARNING_ROUNDS
    library: LibraryName = None
    # The folder for likelihood.safetensors and summary.json.
    out: Path = Path("results/learn-likelihood")


@dataclass(frozen=True, kw_only=True)
class Parse(Work, Prior):
    """Find the programs that could have drawn each image."""

    # Drawings in any common format and size, saved parses, or folders of either.
    images: Annotated[tyro.conf.Positional[tuple[Path, ...]], tyro.conf.arg(metavar="IMAGE...")]
    # The folder for each image's picture, programs and pen coordinates, and summary.json.
    out: Path = Path("results/parse")
    # Also draw each image's best program as a GIF and an SVG.
    animate: bool = True
    settings: ParseSettings = field(default_factory=ParseSettings)


@dataclass(frozen=True, kw_only=True)
class Classify(Work, Classifier):
    """Say which class each test image belongs to, given one example of each."""

    # One image or saved parse for each class, or folders of them.
    classes: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="IMAGE...")]
    # The images to classify, or folders of them.
    tests: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="IMAGE...")]
    # The folder for trials.csv, scores.csv, choices.png and summary.json.
    out: Path = Path("results/classify")
    # bpl-quick parses roughly; bpl-pixels has no learned likelihood; bpl-2015 is the paper's model.
    model: ModelName = "bpl"


@dataclass(frozen=True, kw_only=True)
class Sample(Prior):
    """Invent characters from the prior."""

    # How many characters.
    count: int = 12
    # How many drawings of each.
    tokens: int = 3
    # The folder for samples.* (a picture, programs, pen coordinates) and each drawing.
    out: Path = Path("results/sample")
    # Seeds the characters.
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Exemplars(Work, Prior):
    """Draw new examples of the character in an image."""

    # A drawing in any common format and size, or a saved parse.
    image: Annotated[tyro.conf.Positional[Path], tyro.conf.arg(metavar="IMAGE")]
    # How many drawings.
    count: int = 9
    # Scales how much they differ.
    variation: float = 1.0
    # The folder for exemplars.* (pictures, programs, pen coordinates) and each drawing.
    out: Path = Path("results/exemplars")


@dataclass(frozen=True, kw_only=True)
class Concepts(Work, Prior):
    """Invent characters: for the alphabet of some examples, or freely."""

    # About ten characters of one alphabet, or a folder of them. With none, any character may come.
    images: Annotated[
        tyro.conf.Positional[tuple[Path, ...]], tyro.conf.arg(metavar="[IMAGE...]")
    ] = ()
    # How many characters.
    count: int = 9
    # Repeat parts, from the examples and within a character. Otherwise use the plain prior.
    reuse: bool = True
    # The folder for concepts.* (pictures, programs, pen coordinates) and each drawing.
    out: Path = Path("results/concepts")


@dataclass(frozen=True, kw_only=True)
class Export:
    """Write saved programs as pen coordinates and as still SVG drawings."""

    # Files that end in .safetensors, from parse, sample, exemplars or concepts.
    programs: Annotated[tyro.conf.Positional[tuple[Path, ...]], tyro.conf.arg(metavar="FILE...")]
    # The folder for each file's NAME.pen.csv and its drawings, and summary.json.
    out: Path = Path("results/export")


Command = Learn | LearnLikelihood | Parse | Classify | Sample | Exemplars | Concepts | Export
