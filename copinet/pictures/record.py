"""One item as pictures."""

from dataclasses import dataclass

import numpy as np

from cogmodels.errors import UserError
from copinet.pictures.grid import MAX_PANEL, cut
from copinet.pictures.images import CutError, decode_picture, resized
from omniglot.files import File

MAX_OPTIONS = 32
MIN_PANEL = 16  # px

_GUTTER, _GUTTER_GREY = 2, 150  # between the panels of a composed matrix: px, and level


@dataclass(frozen=True, eq=False)
class PictureItem:
    name: str
    context: np.ndarray  # uint8 [8, height, width, 3], row by row
    options: np.ndarray  # uint8 [options, height, width, 3]
    answer: int | None  # counting from 0
    template: str  # shared by items that are variants of one design; else the item's name
    configuration: str | None = None  # RAVEN's, or PGM's regime
    picture: np.ndarray | None = None  # uint8 [rows, columns, 3]: what the context was cut from
    files: tuple[str, ...] = ()  # the name of each option's file

    @property
    def matrix(self) -> np.ndarray:  # uint8 [rows, columns, 3]
        """The whole matrix, for display."""
        if self.picture is not None:
            return self.picture
        cells = [*self.context, np.full_like(self.context[0], 255)]
        edges = (_GUTTER, _GUTTER), (_GUTTER, _GUTTER), (0, 0)
        framed = [np.pad(cell, edges, constant_values=_GUTTER_GREY) for cell in cells]
        return np.vstack([np.hstack(framed[start : start + 3]) for start in (0, 3, 6)])


def item_from_files(
    name: str,
    matrix: File,
    options: list[File],
    answer: int | None = None,
    template: str | None = None,
) -> PictureItem:
    """An item from the picture of its matrix and one picture for each option."""
    if not 2 <= len(options) <= MAX_OPTIONS:
        raise UserError(
            f"{matrix.path}: has {len(options)} pictures of options. Give from 2 to {MAX_OPTIONS}."
        )
    whole = decode_picture(matrix)
    if min(whole.shape[:2]) < 3 * MIN_PANEL:
        raise UserError(f"{matrix.path}: is under {3 * MIN_PANEL} px a side. Give a larger one.")
    # One factor for all, as the cut may rely on options having the matrix's scale.
    factor = min(1, 4 * MAX_PANEL / max(whole.shape))
    pictures = [_scaled(decode_picture(each), factor) for each in options]
    whole = _scaled(whole, factor)
    try:
        context, choices = cut(whole, pictures)
    except CutError as error:
        file = matrix if error.option is None else options[error.option]
        raise UserError(f"{file.path}: {error}") from error
    files = tuple(each.path.name for each in options)
    return PictureItem(name, context, choices, answer, template or name, picture=whole, files=files)


def _scaled(picture: np.ndarray, factor: float) -> np.ndarray:
    return resized(picture, *(max(1, round(factor * each)) for each in picture.shape[:2]))
