"""The files that commands are given, and the names of those that they write."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bpl.images import PARSE, folder_images, is_saved, nested_images, read_images
from cogmodels.errors import UserError
from omniglot import Batch
from omniglot.record import SEEN, output_stems


def image_files(paths: Sequence[Path], role: str) -> list[Path]:
    """The paths, with each folder replaced by the images in it, and none twice."""
    files = []
    for path in paths:
        files += folder_images(path) if path.is_dir() else [path]
        if path.is_dir() and files[-1].parent == path and (nested := nested_images(path)):
            print(
                f"note: {path} holds images itself, so those in its subfolders, such as "
                f"{nested[0]}, are left out.",
                file=sys.stderr,
            )
    if not files:
        raise UserError(f"No {role} were given. Name at least one image, or a folder of them.")
    return list({file.resolve(): file for file in files}.values())


def read_files(files: Sequence[Path], out: Path, replaced: Sequence[str] = ()) -> Batch:
    """Read the files, unless the command would replace one: in `out`, these patterns match it."""
    doomed = {path.resolve() for pattern in (f"{SEEN}/*", *replaced) for path in out.glob(pattern)}
    for file in files:
        if file.resolve() in doomed:
            raise UserError(f"{file}: this run would replace it. Choose another --out.")
    return read_images({file.as_posix(): file for file in files}, progress=True)


def usable(batch: Batch, files: Sequence[Path]) -> dict[str, Any]:
    """Those that were not refused, for the API: each as its image, or its saved parse's path."""
    named = {file.as_posix(): file for file in files if file.as_posix() in batch.seen}
    if not named:
        raise UserError(batch.refusals())
    return {
        name: file if is_saved(file) else batch.seen[name].image for name, file in named.items()
    }


def result_stems(files: Sequence[Path]) -> dict[str, str]:
    stems = output_stems([file.stem.removesuffix(PARSE) for file in files])
    return {file.as_posix(): stem for file, stem in zip(files, stems, strict=True)}
