"""The files that benchmarks.commands gives to commands. Each is made when first named."""

import re
import shutil
from functools import cache
from pathlib import Path

from PIL import Image

import bpl
import omniglot
from analyses.study import jspsych
from benchmarks import humans
from cogmodels.storage import atomic_path
from copinet.problems.export import export

SCAN_SIDE = 1000  # pixels


@cache
def _drawings() -> list[omniglot.Drawing]:
    return omniglot.load_drawings("small")


def _images(folder: Path, count: int, first: int = 0) -> None:
    """One drawing each of `count` characters."""
    for n, one in enumerate(_drawings()[first::20][:count]):
        omniglot.write_image(folder / f"{n}.png", one.image)


def _scans(folder: Path, count: int) -> None:
    for n, one in enumerate(_drawings()[::20][:count]):
        with atomic_path(folder / f"{n}.jpg") as path:
            Image.fromarray(~one.image).convert("L").resize((SCAN_SIDE, SCAN_SIDE)).save(path)


def _alphabet(folder: Path, count: int) -> None:
    """`count` characters, each by four drawers."""
    for one in _drawings()[: 20 * count]:
        if one.drawer <= 4:
            name = f"{one.alphabet}/{one.character}/{one.character}_{one.drawer}.png"
            omniglot.write_image(folder / name, one.image)


def _jspsych(folder: Path, _: int) -> None:
    with atomic_path(folder / "archive.tgz") as path:
        shutil.copy(jspsych.archive(), path)


MAKERS = {
    "images": _images,
    "tests": lambda folder, n: _images(folder, n, first=1),
    "scans": _scans,
    "alphabet": _alphabet,
    "runs": lambda folder, n: omniglot.save_runs(
        omniglot.sample_runs(_drawings(), count=n), folder
    ),
    "programs": lambda folder, n: bpl.save_programs(folder / "samples.safetensors", bpl.sample(n)),
    "problems": export,
    "people": lambda folder, n: humans.prepare(folder, n, trials=100, runs=20, files=1),
    "jspsych": _jspsych,
}


def provide(text: str, folder: Path) -> None:
    """Make in `folder` each input that `text` names, unless it is there."""
    for kind, count in re.findall(rf"\b({'|'.join(MAKERS)})-([0-9]+)", text):
        if not (path := folder / f"{kind}-{count}").exists():
            MAKERS[kind](path, int(count))
