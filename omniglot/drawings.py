"""Drawings of characters: each image with the pen trace that made it."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import ndimage

from cogmodels.errors import UserError
from omniglot.downloads import official_file
from omniglot.files import File, Files, natural_order, open_files
from omniglot.images import check_image_count, see
from omniglot.intake.pictures import suffixes as image_suffixes
from omniglot.intake.seen import Seen
from omniglot.intake.style import PEN
from omniglot.pen import decode_strokes

SPLITS = {
    "background": ("background",),
    "evaluation": ("evaluation",),
    "small1": ("background_small1",),
    "small2": ("background_small2",),
    "small": ("background_small1", "background_small2"),
}

_NAME = re.compile(r".+_([0-9]+)")  # 0108_01 is drawer 1's drawing of character 108
_Key = tuple[str, str, str]  # alphabet, character, name


@dataclass(frozen=True, eq=False)
class Drawing:
    """One person's drawing of one character. Drawers are numbered within an alphabet."""

    alphabet: str
    character: str
    drawer: int
    name: str
    image: np.ndarray = field(repr=False)  # bool [105, 105], True is ink
    strokes: tuple[np.ndarray, ...] | None = field(default=None, repr=False)  # [points, 3]: x, y, t


def load_drawings(source: str | Path, *, strokes: bool = False) -> list[Drawing]:
    """Load one of `SPLITS`, or a folder or zip of `alphabet/character/name_drawer.png` files.

    With `strokes`, each drawing gets the pen file of the same name, from the source itself or
    else from the `strokes_*` folder or zip beside it. The order is by alphabet, character, name.
    """
    is_split = isinstance(source, str) and source in SPLITS
    if not is_split and not Path(source).exists():
        raise UserError(
            f"{source}: no such file or folder. Give a path or one of {', '.join(SPLITS)}."
        )
    with ExitStack() as stack:

        def find(kind: str, suffixes: Sequence[str]) -> dict[_Key, File]:
            if is_split:
                paths = [official_file(f"{kind}_{part}.zip") for part in SPLITS[str(source)]]
                return _index([stack.enter_context(open_files(path)) for path in paths], suffixes)
            for path in (Path(source), *_siblings(Path(source), kind)):
                if found := _index([stack.enter_context(open_files(path))], suffixes):
                    return found
            return {}

        images = find("images", image_suffixes())
        if not images:
            raise UserError(
                f"{source}: holds no images. Give a folder or zip that is laid out as "
                "alphabet/character01/0001_01.png, such as images_background.zip."
            )
        check_image_count(Path(source), len(images))
        pens = find("strokes", [".txt"]) if strokes else {}
        if strokes and (missing := next((key for key in images if key not in pens), None)):
            raise UserError(
                f"{images[missing].path}: has no pen file {'/'.join(missing)}.txt. Put the pen "
                "files with the images, or in a strokes_* folder or zip beside the images_* one."
            )
        return [_drawing(key, images[key], pens.get(key)) for key in images]


def _siblings(source: Path, kind: str) -> list[Path]:
    """The official folder or zip of the other `kind` that lies beside `source`."""
    source = source.absolute()
    named = re.fullmatch(r"(?:images|strokes)(.*?)(?:\.zip)?", source.name)
    paths = [source.with_name(f"{kind}{named[1]}{end}") for end in ("", ".zip")] if named else []
    return [path for path in paths if path != source and path.exists()]


def _index(listings: Sequence[Files], suffixes: Sequence[str]) -> dict[_Key, File]:
    index: dict[_Key, File] = {}
    for file in (file for files in listings for file in files.values()):
        if file.path.suffix.lower() not in suffixes:
            continue
        if not _NAME.fullmatch(file.path.stem):
            if file.path.suffix.lower() == ".txt":  # a licence or a note
                continue
            raise UserError(
                f"{file.path}: its name gives no drawer. Name it like 0108_01.png (for drawer 1), "
                "or move it out."
            )
        character = file.path.absolute().parent
        first = index.setdefault((character.parent.name, character.name, file.path.stem), file)
        # The two five-alphabet splits share Greek and Latin.
        if first is not file and first.read_bytes() != file.read_bytes():
            raise UserError(f"{file.path}: differs from {first.path}. Rename or remove one.")
    return {key: index[key] for key in sorted(index, key=lambda key: [*map(natural_order, key)])}


def _drawing(key: _Key, image: File, pen: File | None) -> Drawing:
    alphabet, character, name = key
    drawer = int(name.rpartition("_")[2])
    seen = see(image)
    strokes = _on_canvas(pen, seen) if pen else None
    return Drawing(alphabet, character, drawer, name, seen.image, strokes)


def _on_canvas(pen: File, seen: Seen) -> tuple[np.ndarray, ...]:  # each [points, 3]
    """A pen trace in its picture's pixels, moved as the picture was."""
    strokes = decode_strokes(pen)
    if seen.treatment == "untouched":
        return strokes
    for stroke in strokes:
        stroke[:, :2] = seen.on_canvas(stroke[:, :2] * [1, -1])
    places = np.concatenate(strokes)[:, 1::-1] * [-1, 1]
    near = ndimage.maximum_filter(seen.image, PEN)
    if ndimage.map_coordinates(near, places.T, order=0).mean() < 0.7:
        raise UserError(
            f"{pen.path}: its points do not lie on the image's ink. Give x as the image's column "
            "and y as minus its row."
        )
    return strokes
