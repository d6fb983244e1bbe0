"""What people were shown and what they drew: the paper's stimuli, or stand-ins from Omniglot."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import bpl
from analyses.turing.options import Options
from cogmodels.datasets import data_folder
from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from omniglot import IMAGE_SIZE, SPLITS, Drawing, load_drawings
from omniglot.files import File, Files, open_files

PEOPLE, ORIGINAL, ORIGINAL_LESION = "People", "Original BPL", "Original BPL, lesioned"
STIMULI = "turing-stimuli/stimuli.zip"
FEWEST_GROUPS = 5
EXEMPLARS, EXAMPLES, INVENTIONS, GRID = 9, 10, 10, 4  # drawings in a group of Omniglot stand-ins
RULE = 2  # pixels cut from each side of a cell, where the grid's lines are

# For each task: its folder, then the folder and the rows and columns of each kind of picture.
_FOLDERS = {
    "exemplars": ("judge_new_instances", ("target_images", 1, 1), 1),
    "alphabet": ("judge_new_alphabets", ("image_references", 2, 5), 2),
    "unconstrained": ("judge_totally_new", None, 2),
}
_DRAWERS = {
    "exemplars": {
        PEOPLE: "img_people",
        ORIGINAL: "img_model_full",
        ORIGINAL_LESION: "img_model_noLTL",
    },
    "alphabet": {PEOPLE: "grid_people", ORIGINAL: "grid_full"},
    "unconstrained": {PEOPLE: "grid_people", ORIGINAL: "grid_full_mem"},
}


@dataclass(frozen=True, eq=False)
class Task:
    """Drawings come in groups: of one character, for one alphabet, or in one grid."""

    name: str
    shown: np.ndarray | None  # bool [groups, examples, 105, 105]
    drawn: dict[str, np.ndarray]  # by whom: bool [groups, drawings, side, side]


def intact_library(name: str | None) -> "bpl.Library":
    library = bpl.load_library(name)
    if library.lesion != "none":
        raise UserError(f"{name}: has a lesion. Give an intact library, and the lesion by name.")
    return library


def load_tasks(options: Options, seen_alphabets: list[str]) -> tuple[list[Task], str]:
    """The tasks, and what their data may be called."""
    if options.groups < FEWEST_GROUPS:
        raise UserError(f"--groups must be at least {FEWEST_GROUPS}, to cross-validate the judge.")
    names = list(dict.fromkeys(options.tasks))
    path = data_folder() / STIMULI if options.data == "stimuli" else Path(options.data)
    if options.data == "stimuli" and not path.exists():
        raise UserError(
            f"{path}: no such file. Give --data a copy of github.com/brendenlake/"
            "visual-turing-tests, or use --data background, which needs only Omniglot."
        )
    if options.data not in SPLITS:
        with open_files(path) as files:
            if any(folder in name.parts for name in files for folder, *_ in _FOLDERS.values()):
                tasks = [_from_stimuli(name, files, path, options.groups) for name in names]
                return tasks, "the stimuli of the paper's visual Turing tests"
    drawings = [one for one in load_drawings(options.data) if one.alphabet not in seen_alphabets]
    tasks = [_from_omniglot(name, drawings, options) for name in names]
    return tasks, f"drawings of unseen alphabets in {path.name}"


def _from_stimuli(name: str, files: Files, source: Path, most: int) -> Task:
    task, examples, across = _FOLDERS[name]

    def read(folder: str, rows: int, columns: int, size: int | None = None) -> np.ndarray:
        groups = defaultdict(list)
        for path, file in files.items():
            number = re.search(r"[0-9]+", path.stem)
            if path.parts[-3:-1] == (task, folder) and path.suffix.lower() == ".png" and number:
                groups[int(number[0])].append(file)
        counts = {len(group) for group in groups.values()}
        if sorted(groups) != list(range(1, max(len(groups), FEWEST_GROUPS) + 1)) or len(counts) > 1:
            raise UserError(f"{source}: pictures are missing from {task}/{folder}. Get them again.")
        cells = [
            [cell for file in groups[n] for cell in _cells(file, rows, columns, size)]
            for n in sorted(groups)[:most]
        ]
        if len({cell.shape for group in cells for cell in group}) > 1:
            raise UserError(f"{source}: the pictures in {task}/{folder} differ in size.")
        return np.array(cells)

    shown = read(*examples, IMAGE_SIZE) if examples else None
    drawn = {agent: read(folder, across, across) for agent, folder in _DRAWERS[name].items()}
    shapes = {one.shape[:2] for one in drawn.values()}
    if len(shapes) > 1 or (shown is not None and len(shown) != len(drawn[PEOPLE])):
        raise UserError(f"{source}: the folders of {task} do not match in number. Get them again.")
    return Task(name, shown, drawn)


def _cells(file: File, rows: int, columns: int, size: int | None) -> list[np.ndarray]:
    """A picture's drawings without the lines around them, resized if `size` is given."""
    try:
        picture = Image.open(io.BytesIO(file.read_bytes()), formats=["PNG"]).convert("L")
    except (OSError, Image.DecompressionBombError) as error:
        raise UserError(f"{file.path}: is truncated or not a PNG. Get it again.") from error
    side, cells = picture.height / rows, []
    for row, column in np.ndindex(rows, columns):
        left, top = round(column * side), round(row * side)
        cell = np.asarray(picture.crop((left, top, left + int(side), top + int(side))))
        if len(cell) != IMAGE_SIZE:  # Omniglot's own images have no lines
            cell = np.pad(cell[RULE:-RULE, RULE:-RULE], RULE, constant_values=255)
        if size:
            cell = np.asarray(Image.fromarray(cell).resize((size, size), Image.Resampling.BOX))
        if cell.min() > 127:
            raise UserError(f"{file.path}: has a blank cell. Get it again.")
        cells.append(cell <= 127)
    return cells


def _from_omniglot(name: str, drawings: list[Drawing], options: Options) -> Task:
    """Other people's drawings of a character stand in for copies of it, and other characters of an
    alphabet for inventions."""
    generator = np.random.default_rng(derive_seed(name, options.seed))
    characters, alphabets = defaultdict(list), defaultdict(list)
    for n in generator.permutation(len(drawings)):
        characters[drawings[n].alphabet, drawings[n].character].append(drawings[n].image)
    for (alphabet, _), images in characters.items():
        alphabets[alphabet].append(images[0])
    firsts = [images[0] for images in characters.values()]
    groups, shown, drawn = {
        "exemplars": (list(characters.values()), 1, EXEMPLARS),
        "alphabet": (list(alphabets.values()), EXAMPLES, INVENTIONS),
        "unconstrained": ([firsts[n : n + GRID] for n in range(0, len(firsts), GRID)], 0, GRID),
    }[name]
    whole = np.array(
        [one[: shown + drawn] for one in groups if len(one) >= shown + drawn][: options.groups]
    )
    if len(whole) < FEWEST_GROUPS:
        raise UserError(
            f"{options.data}: the {name} task needs {FEWEST_GROUPS} groups of {shown + drawn} "
            f"drawings from alphabets that the library has not seen, and there are {len(whole)}. "
            "Give other data, --tasks or --library."
        )
    return Task(name, whole[:, :shown] if shown else None, {PEOPLE: whole[:, shown:]})
