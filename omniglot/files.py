"""One view of the files in a folder or a zip, in the same order on every system."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from cogmodels.errors import UserError
from omniglot.limits import MAX_FILE_BYTES, MAX_FILES

PADDING = " \t\xa0,;|\"'"  # what editors and spreadsheets leave around the cells of a row

# zipfile raises RuntimeError for a password or an unknown compression method.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


@dataclass(frozen=True)
class File:
    """A file on disk or in an open zip. `path` is what messages call it."""

    path: Path
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None

    def read_bytes(self, limit: int = MAX_FILE_BYTES) -> bytes:
        if self.member is None:
            if not self.path.is_file():
                cause = "is not a file" if self.path.exists() else "no such file"
                raise UserError(f"{self.path}: {cause}. Check the path.")
            self._check_size(self.path.stat().st_size, limit)
            return self.path.read_bytes()
        archive, info = self.member
        self._check_size(info.file_size, limit)
        try:
            return archive.read(info)
        except _ZIP_ERRORS as error:
            raise UserError(
                f"{self.path}: cannot be unpacked, as the zip is damaged, locked or unusually "
                "compressed. Get the zip again, or unpack it and give the folder."
            ) from error

    def read_lines(self) -> list[str]:
        try:
            return self.read_bytes().decode("utf-8-sig").splitlines()
        except UnicodeDecodeError as error:
            raise UserError(f"{self.path}: is not UTF-8 text. Save it as UTF-8.") from error

    def _check_size(self, size: int, limit: int) -> None:
        if size > limit:
            raise UserError(
                f"{self.path}: is over the limit of {limit // 2**20} MB for one file. "
                "Check that it is the right file."
            )


Files = Mapping[PurePosixPath, File]


@contextmanager
def open_files(source: Path) -> Iterator[Files]:
    """The files in a folder or zip by their path below it, without hidden and macOS ones."""
    if source.is_dir():
        yield _listing(source, _walk(source))
        return
    if not source.exists():
        raise UserError(f"{source}: no such file or folder. Check the path.")
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UserError(
            f"{source}: is truncated or not a zip. Give a folder or a whole zip; an official "
            "file is downloaded again if you delete it from the data folder."
        ) from error
    with archive:
        yield _listing(source, _members(source, archive))


def natural_order(name: object) -> tuple[list[int | str], str]:
    """A sort key that puts run2 before run10."""
    pieces = re.split(r"([0-9]+)", str(name))
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], str(name)


def _listing(source: Path, entries: Iterator[tuple[str, File]]) -> Files:
    files = {}
    for count, (name, file) in enumerate(entries, start=1):
        if count > MAX_FILES:
            raise UserError(
                f"{source}: holds over {MAX_FILES:,} files. Give only the folder with the data."
            )
        path = PurePosixPath(name)
        if not any(map(_is_hidden, path.parts)):
            files[path] = file
    return {path: files[path] for path in sorted(files, key=natural_order)}


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _members(source: Path, archive: zipfile.ZipFile) -> Iterator[tuple[str, File]]:
    for info in archive.infolist():
        name = info.filename.replace("\\", "/").lstrip("/")  # PowerShell writes backslashes
        if name and not name.endswith("/"):
            yield name, File(source / name, (archive, info))


def _walk(
    folder: Path, above: tuple[Path, ...] = (), prefix: str = ""
) -> Iterator[tuple[str, File]]:
    real = folder.resolve()
    if real in above:  # a link back up the tree
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield prefix + entry.name, File(folder / entry.name)
            elif not _is_hidden(entry.name):
                yield from _walk(folder / entry.name, (*above, real), f"{prefix}{entry.name}/")
