"""The files that commands are given, and the names of those that they write."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cogmodels.errors import UserError
from omniglot.files import natural_order
from omniglot.images import check_image_count, is_image

GENERATED = "generated"  # the folder of single drawings
PARSE = ".parse"  # ends the stem of what `parse` writes


def _is_drawing(path: Path) -> bool:
    return is_image(path) and not path.name.startswith(".") and not path.stem.endswith(PARSE)


def image_files(paths: Sequence[Path], role: str) -> list[Path]:
    """The paths, with each folder replaced by the images in it, and none twice."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = [one for one in path.iterdir() if _is_drawing(one)]
        if not inside:
            raise UserError(f"{path}: holds no images. Give the folder that they are in.")
        check_image_count(path, len(inside))
        files += sorted(inside, key=lambda one: natural_order(one.name))
    if not files:
        raise UserError(f"No {role} were given. Name at least one image, or a folder of them.")
    return list({file.resolve(): file for file in files}.values())


def output_stems(files: Sequence[Path]) -> list[str]:
    """A name for each file's results: its stem, numbered if another file has that too."""
    uses = Counter(file.stem.casefold() for file in files)
    if len(uses) == len(files):
        return [file.stem for file in files]
    return [f"{n}-{file.stem}" for n, file in enumerate(files, start=1)]


def protect_inputs(files: Sequence[Path], out: Path, command: str) -> None:
    """Refuse an image that the command would replace with its own results."""
    replaced = [*out.glob(f"{command}.*"), *out.glob(f"{GENERATED}/bpl_{command}_*")]
    doomed = {path.resolve() for path in replaced}
    for file in files:
        if file.resolve() in doomed:
            raise UserError(f"{file}: this run would replace it. Choose another --out.")
