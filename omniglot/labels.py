"""class_labels.txt: on each line, a test image and the training image of its class."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from cogmodels.errors import UserError
from omniglot.files import PADDING, File
from omniglot.intake.pictures import suffixes

_FOLDER = re.compile(r"(?:(.*)/)?(test|training)/(.+)", re.I)
_EXAMPLE = "Write each line like: run01/test/item01.png run01/training/class08.png"


@dataclass(frozen=True)
class Labels:
    classes: dict[str, str]  # from a file's name in test/ to its class's name in training/
    prefix: str  # what the paths call the run's folder; empty if they leave it out


def read_labels(file: File, tests: Iterable[str], classes: Iterable[str]) -> Labels:
    """Match each line to one of the `tests` and one of the `classes`, both given by file name."""
    test_index, class_index = _index(tests), _index(classes)
    labelled: dict[str, str] = {}
    run = ""
    for place, paths in _rows(file):
        test, answer = map(_split, paths)
        if (test.folder, answer.folder) == ("training", "test"):
            test, answer = answer, test
        for path in (test, answer):
            run = run or path.run
            if path.run and _fold(path.run) != _fold(run):
                raise UserError(
                    f"{place}: names a file in {path.run}, after files in {run}. "
                    "Use only the run's own images."
                )
        test_name = _find(place, test, "test", test_index)
        class_name = _find(place, answer, "training", class_index)
        if labelled.setdefault(test_name, class_name) != class_name:
            raise UserError(f"{place}: gives {test_name} a second class. Keep one of its lines.")
    if not labelled:
        raise UserError(f"{file.path}: holds no labels. {_EXAMPLE}")
    return Labels(labelled, run)


@dataclass(frozen=True)
class _ImagePath:
    text: str
    run: str
    folder: str  # "test", "training", or empty for a bare file name
    name: str


@cache
def _path_end() -> re.Pattern[str]:
    """A path ends at its image suffix, so any separator will do and names may hold spaces."""
    return re.compile(rf"(?:{'|'.join(map(re.escape, suffixes()))})(?=[{PADDING}]|$)", re.I)


def _rows(file: File) -> Iterator[tuple[str, list[str]]]:
    """Each line's place and two paths, passing over empty rows, comments, a title and a header."""
    started = False
    for number, text in enumerate(file.read_lines(), start=1):
        line = text.strip(PADDING).replace("\\", "/")
        ends = [match.end() for match in _path_end().finditer(line)]
        is_title = not started and not ends and not re.search(r"/(test|training)/", line, re.I)
        if not line or line.startswith("#") or is_title:
            continue
        place = f"{file.path}, line {number}"
        if len(ends) != 2:
            raise UserError(f"{place}: {text[:100]!r} does not name two images. {_EXAMPLE}")
        started = True
        yield place, [line[: ends[0]].strip(PADDING), line[ends[0] : ends[1]].strip(PADDING)]


def _split(text: str) -> _ImagePath:
    if match := _FOLDER.fullmatch(text.removeprefix("./")):
        return _ImagePath(text, match[1] or "", match[2].lower(), match[3])
    return _ImagePath(text, "", "", text)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()  # macOS stores accents decomposed


def _index(names: Iterable[str]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for name in names:
        index.setdefault(_fold(name), []).append(name)
    return index


def _find(place: str, path: _ImagePath, folder: str, index: dict[str, list[str]]) -> str:
    matches = index.get(_fold(path.name), []) if path.folder in (folder, "") else []
    if path.name in matches:
        return path.name
    if len(matches) == 1:
        return matches[0]
    cause = f"could be {' or '.join(matches)}" if matches else "names no file"
    raise UserError(
        f"{place}: {path.text[:200]} {cause} in this run's {folder} folder. "
        "Correct the line, or add the file."
    )
