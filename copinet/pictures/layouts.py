"""Which pictures make which items: in MaRs-IB's layout, or with a folder for each item."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from cogmodels.errors import UserError
from copinet.pictures.images import is_picture
from copinet.pictures.marks import marked_answer, marked_item
from copinet.pictures.preview import PREVIEW
from copinet.pictures.record import PictureItem, item_from_files
from omniglot.files import File, Files

Readers = dict[str, Callable[[], PictureItem]]  # by the item's name

_MARS = re.compile(r"(?P<item>\d+)_(?P<part>m|t[1-4])_ss(?P<shapes>\d+)(_(?P<kind>md|pd))?")


def mars_name(item: object, shape_set: object, distractor: object) -> str:
    """The name of the item that a row of MaRs-IB's data.csv shows, such as 11_ss1_md."""
    return f"{item}_ss{shape_set}_{distractor}"


def item_from_paths(paths: Sequence[Path]) -> PictureItem:
    """The matrix is the picture named so, or else the first. The rest are options, in order."""
    matrix = next((each for each in paths if each.stem.lower() == "matrix"), paths[0])
    options = [File(each) for each in paths if each != matrix]
    return marked_item(matrix.name, File(matrix), options, marked_answer(options))


def picture_readers(source: Path, files: Files) -> Readers:
    """Empty if the files are in neither layout."""
    pictures = {
        path: file for path, file in files.items() if is_picture(path) and path.name != PREVIEW
    }
    return _mars_readers(source, pictures) or _folder_readers(source, pictures)


def _mars_readers(source: Path, pictures: Files) -> Readers:
    parts: dict[str, File] = {}
    items: dict[tuple[str, str, str], None] = {}  # an ordered set
    for path, file in pictures.items():
        if found := _MARS.fullmatch(path.stem.lower()):
            if (first := parts.setdefault(found[0], file)) is not file:
                raise UserError(f"{file.path}: is there twice, also as {first.path}. Remove one.")
            if found["kind"]:
                items[found["item"], found["shapes"], found["kind"]] = None
    readers: Readers = {}
    for item, shapes, kind in items:
        wanted = [f"{item}_M_ss{shapes}", *(f"{item}_T{n}_ss{shapes}_{kind}" for n in range(1, 5))]
        if missing := [each for each in wanted if each.lower() not in parts]:
            raise UserError(f"{source}: lacks MaRs-IB's picture {missing[0]}. Copy it again.")
        name, (matrix, *options) = mars_name(item, shapes, kind), (parts[w.lower()] for w in wanted)
        readers[name] = partial(item_from_files, name, matrix, options, 0, item)
    return readers


def _folder_readers(source: Path, pictures: Files) -> Readers:
    folders: dict[PurePosixPath, list[File]] = defaultdict(list)
    for path, file in pictures.items():
        folders[path.parent].append(file)
    matrices = {
        folder: [each for each in files if each.path.stem.lower() == "matrix"]
        for folder, files in folders.items()
    }
    if not any(matrices.values()):
        return {}
    # A zip of a folder holds that folder, which is no part of the items' names.
    tops = {folder.parts[:1] for folder in folders}
    wrapped = source.is_file() and len(tops) == 1 and all(len(each.parts) > 1 for each in folders)
    readers: Readers = {}
    for folder, files in folders.items():
        if not folder.parts and not matrices[folder]:  # such as a logo beside the items
            continue
        if len(matrices[folder]) != 1:
            raise UserError(
                f"{source / folder}: has {len(matrices[folder])} pictures named matrix. An item's "
                "folder needs one, such as matrix.png, beside a picture of each option."
            )
        (matrix,) = matrices[folder]
        options = [each for each in files if each is not matrix]
        parts = folder.parts[wrapped:] or (source.resolve().stem,)
        name, template = "/".join(parts), "/".join(parts[:-1])
        answer = marked_answer(options)
        readers[name] = partial(marked_item, name, matrix, options, answer, template)
    return readers
