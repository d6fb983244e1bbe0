"""Which option the files' names mark as the answer."""

import re

import numpy as np
from scipy.ndimage import uniform_filter

from cogmodels.errors import UserError
from copinet.pictures.record import PictureItem, item_from_files
from omniglot.files import File

_MARK = re.compile(r"(?!.*(wrong|false|incorrect|not[\W_]))(.*[^a-z])?(correct|answer|solution)")
_MARK_ALONE = re.compile(r"(the|right|correct|answer|solution|[\W_])+")
_RESAVED = 12  # grey levels, averaged over a twelfth of the side, that saving again may change


def marked_answer(options: list[File]) -> int | None:
    """The option whose name ends in `correct`, `answer` or `solution`, and does not deny it."""
    stems = (each.path.stem.lower() for each in options)
    marked = [place for place, stem in enumerate(stems) if _MARK.fullmatch(stem)]
    if len(marked) > 1:
        first, second = (options[place].path for place in marked[:2])
        raise UserError(f"{second}: is marked as the answer, and so is {first.name}. Rename one.")
    return marked[0] if marked else None


def marked_item(
    name: str, matrix: File, options: list[File], marked: int | None, template: str | None = None
) -> PictureItem:
    """A marked picture that is a copy of an option only points at it. Other twins are kept."""
    item = item_from_files(name, matrix, options, marked, template)
    if marked is None:
        return item
    path, others = options[marked].path, options[:marked] + options[marked + 1 :]
    gaps = np.delete(item.options, marked, 0) - item.options[marked].astype(np.float32)
    twins = np.flatnonzero(~gaps.any((1, 2, 3)))
    if len(twins) == 1:
        return item_from_files(name, matrix, others, int(twins[0]), template)
    if len(twins):
        first, second = (others[each].path.name for each in twins[:2])
        raise UserError(f"{path}: is the same as both {first} and {second}. Keep one of those.")
    width = max(1, gaps.shape[1] // 12)
    blurred = abs(uniform_filter(gaps, (1, width, width, 1))).max((1, 2, 3))
    twin, stem = others[blurred.argmin()].path, path.stem.lower()
    # A faint difference may be meant, if the marked file has an option's name of its own.
    unnamed = any(map(_MARK_ALONE.fullmatch, (stem, stem.removeprefix(twin.stem.lower()))))
    if unnamed and blurred.min() < _RESAVED:
        raise UserError(
            f"{path}: looks like a copy of {twin.name}. If so, remove it and rename that to "
            f"{twin.stem}-correct{twin.suffix}. If not, name it like x-correct{path.suffix}."
        )
    return item
