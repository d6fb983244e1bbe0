"""Images of characters: boolean arrays [105, 105] in which True is ink."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from cogmodels.errors import UserError
from cogmodels.storage import atomic_path
from omniglot.files import File
from omniglot.intake import pictures
from omniglot.intake.seen import Seen
from omniglot.intake.style import IMAGE_SIZE, in_style, line_length
from omniglot.limits import MAX_IMAGE_BYTES, MAX_IMAGES

Picture = str | os.PathLike | File | Image.Image | ArrayLike
AnyPath = TypeVar("AnyPath", bound=PurePath)

_SIMPLE = 400  # pixels of line, too few to be crowded


def see(picture: Picture, name: str = "image") -> Seen:
    """Bring a file, Pillow image or array to the canvas. Messages call an array `name`."""
    if isinstance(picture, str | os.PathLike):
        picture = File(Path(picture))
    if isinstance(picture, File):
        content = picture.read_bytes(MAX_IMAGE_BYTES)
        with _named(str(picture.path)):
            return _see(pictures.from_bytes(content))
    with _named(name):
        if isinstance(picture, Image.Image):
            return _see(pictures.from_pillow(picture))
        return _see(pictures.from_array(picture))


def read_image(picture: Picture) -> np.ndarray:  # bool [105, 105]
    """The image that `see` gives."""
    return see(picture).image


def write_image(path: str | Path, image: np.ndarray) -> None:  # bool [105, 105]
    """Write black ink on white as a one-bit PNG, as Omniglot does."""
    with atomic_path(path) as temporary:
        Image.fromarray(np.logical_not(image)).save(temporary, format="PNG")


def images_among(paths: Iterable[AnyPath]) -> list[AnyPath]:
    """Those that end as pictures do, but for an unreadable original beside its converted copy."""
    images = [path for path in paths if path.suffix.lower() in pictures.suffixes()]
    foreign = {path for path in images if path.suffix.lower() in pictures.FOREIGN}
    copies = {path.with_suffix("") for path in images if path not in foreign}
    return [path for path in images if path not in foreign or path.with_suffix("") not in copies]


def check_image_count(source: Path, count: int) -> None:
    if count > MAX_IMAGES:
        raise UserError(
            f"{source}: holds {count:,} images, over the limit of {MAX_IMAGES:,}. Split it up."
        )


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{name}: {error}") from error


def _see(picture: Image.Image) -> Seen:
    # `canvas` is imported when needed, as scikit-image takes longer than reading a run does.
    if (ink := _already_on_canvas(picture)) is not None:
        seen = Seen(ink)
    else:
        from omniglot.intake.canvas import to_canvas

        seen = to_canvas(picture)
    if line_length(seen.image) > _SIMPLE:
        from omniglot.intake.canvas import check_simple

        check_simple(seen.image)
    return seen


def _already_on_canvas(picture: Image.Image) -> np.ndarray | None:  # bool [105, 105]
    """The ink of a picture that has Omniglot's size and style, in any two tones."""
    if picture.size != (IMAGE_SIZE, IMAGE_SIZE):
        return None
    grey = np.asarray(picture.convert("L"))
    dark, light = grey == grey.min(), grey == grey.max()
    ink = min(dark, light, key=np.count_nonzero)
    return ink if (dark | light).all() and in_style(ink) else None
