"""Each command's options. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from bpl.settings import ParseSettings, Settings

LibraryPath = Annotated[
    Path | None,
    tyro.conf.arg(
        metavar="PATH",
        help="BPL's prior: a file from 'python -m bpl learn', or the paper's lib_data.zip. "
        "By default the one shipped.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class Work:
    """Options of every command that shares out its work and keeps what is finished."""

    # Seeds everything that is random.
    seed: int = 0
    # Worker processes; by default one a core. Results do not depend on it.
    workers: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None
    # Where finished work is kept; by default COGMODELS_CACHE, else the user's cache folder.
    cache: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    # Neither read nor keep finished work.
    no_cache: tyro.conf.FlagCreatePairsOff[bool] = False

    def work_options(self) -> dict:
        """These options as the Python API takes them."""
        from cogmodels.datasets import cache_folder

        cache = None if self.no_cache else self.cache or cache_folder()
        return {"seed": self.seed, "workers": self.workers, "cache": cache, "progress": True}


@dataclass(frozen=True, kw_only=True)
class Learn(Work):
    """Learn a library from people's pen traces."""

    # small (eight alphabets), small1 or small2 (five), background (thirty), or a folder or zip of
    # images and pen files in Omniglot's layout.
    data: Annotated[str, tyro.conf.arg(metavar="SPLIT|PATH")] = "small"
    # The folder for library.safetensors and summary.json.
    out: Path = Path("results/learn")


@dataclass(frozen=True, kw_only=True)
class Parse(Work):
    """Find the programs that could have drawn each image."""

    # Images of 105 x 105 pixels, dark on light, or folders of them.
    images: Annotated[tyro.conf.Positional[tuple[Path, ...]], tyro.conf.arg(metavar="IMAGE...")]
    # The folder for each image's picture and programs, and summary.json.
    out: Path = Path("results/parse")
    library: LibraryPath = None
    settings: ParseSettings = field(default_factory=ParseSettings)


@dataclass(frozen=True, kw_only=True)
class Classify(Work):
    """Say which class each test image belongs to, given one example of each."""

    # One image for each class, or folders of them.
    classes: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="IMAGE...")]
    # The images to classify, or folders of them.
    tests: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="IMAGE...")]
    # The folder for trials.csv, scores.csv, choices.png and summary.json.
    out: Path = Path("results/classify")
    library: LibraryPath = None
    settings: Settings = field(default_factory=Settings)


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Invent characters from the prior."""

    # How many characters.
    count: int = 12
    # How many drawings of each.
    tokens: int = 3
    # The folder for samples.png, each drawing, and summary.json.
    out: Path = Path("results/sample")
    # Seeds the characters.
    seed: int = 0
    library: LibraryPath = None
