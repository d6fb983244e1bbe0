"""The images that the Python API takes: files or arrays, checked and named."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from bpl.ink.constants import CANVAS
from cogmodels.errors import UserError
from omniglot import read_image

ImageLike = str | os.PathLike | np.ndarray
Images = ImageLike | Sequence[ImageLike] | Mapping[str, Any]
NamedImage = tuple[str, np.ndarray]  # the name is for messages


def _from_array(name: str, value: Any) -> np.ndarray:  # bool [105, 105]
    array = np.asarray(value)
    if array.shape != (CANVAS, CANVAS):
        raise UserError(f"{name}: has shape {array.shape}. Give an array of ({CANVAS}, {CANVAS}).")
    if not np.isin(array, (0, 1)).all():
        raise UserError(f"{name}: is not binary. Give True or 1 for ink, as in `grey < 128`.")
    if not array.any():
        raise UserError(f"{name}: is blank. Give True or 1 for ink.")
    if array.mean() > 0.5:
        raise UserError(
            f"{name}: is {array.mean():.0%} ink. Give True or 1 for ink, not for paper."
        )
    return np.array(array, dtype=bool, order="C")


def named_images(images: Images, role: str = "image") -> list[NamedImage]:
    """Read a list of images, one image, or a dict from names to images."""
    if isinstance(images, str | os.PathLike) or getattr(images, "ndim", 3) == 2:
        images = [cast(ImageLike, images)]
    pairs = images.items() if isinstance(images, Mapping) else enumerate(cast(Sequence, images))
    named = []
    for key, value in pairs:
        name = key if isinstance(key, str) else f"{role} {key}"
        if isinstance(value, str | os.PathLike):
            named.append((os.fspath(value), read_image(os.fspath(value))))
        else:
            named.append((name, _from_array(name, value)))
    if not named:
        raise UserError(f"There is no {role}. Give at least one.")
    return named
