"""What the Python API takes for an image: a picture of any kind, or a parse of one."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from bpl.inference.posterior import Posterior
from cogmodels.errors import UserError
from omniglot import Batch, see
from omniglot.files import natural_order
from omniglot.images import check_image_count, images_among

ImageLike = str | os.PathLike | np.ndarray | Image.Image | Posterior
Images = ImageLike | Sequence[ImageLike] | Mapping[str, Any]
NamedImage = tuple[str, np.ndarray]  # the name is for messages
NamedInput = tuple[str, np.ndarray | Posterior]

PARSE, SAVED = ".parse", ".safetensors"  # what `python -m bpl parse` adds to a stem


def named_inputs(images: Images, role: str = "image") -> list[NamedInput]:
    """Read one image, a list, a folder, or a dict from names to images. Parses stay parses."""
    named = ((name, loaded(value)) for name, value in _named(images, role))
    return [(n, one if isinstance(one, Posterior) else see(one, n).image) for n, one in named]


def named_images(images: Images, role: str = "image") -> list[NamedImage]:
    """The same, with each parse's image in its place."""
    return [(name, image_of(one)) for name, one in named_inputs(images, role)]


def read_images(images: Images, *, progress: bool = False) -> Batch:
    """Read what can be read, and list the rest. Any task takes the result's `images`."""
    batch, named = Batch(), list(_named(images, "image"))
    for name, value in tqdm(named, "Reading", disable=not progress, leave=False, delay=2):
        try:
            batch.add(name, image_of(loaded(value)))
        except UserError as error:
            batch.refused[name] = str(error)
    return batch


def is_saved(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and Path(value).suffix.lower() == SAVED


def loaded(value: Any) -> Any:
    return Posterior.load(value) if is_saved(value) else value


def image_of(value: Any) -> Any:
    return value.image if isinstance(value, Posterior) else value


def folder_images(folder: Path) -> list[Path]:
    """A folder's images; failing those, the images of its subfolders, or its saved parses."""
    files = _drawings(folder, "[!.]*") or nested_images(folder)
    if not (files := files or sorted(filter(is_saved, folder.glob("[!.]*")), key=natural_order)):
        raise UserError(f"{folder}: holds no images. Give the folder that they are in.")
    check_image_count(folder, len(files))
    return files


def nested_images(folder: Path) -> list[Path]:
    return _drawings(folder, "[!.]*/[!.]*")


def _drawings(folder: Path, pattern: str) -> list[Path]:
    """Without the pictures that `python -m bpl parse` makes of them."""
    found = images_among(folder.glob(pattern))
    return sorted((p for p in found if not p.stem.endswith((PARSE, ".seen"))), key=natural_order)


def _named(images: Images, role: str) -> Iterator[tuple[str, Any]]:
    if isinstance(images, str | os.PathLike) and Path(images).is_dir():
        images = folder_images(Path(images))
    elif _is_one(images):
        images = [cast(ImageLike, images)]
    pairs = list(images.items() if isinstance(images, Mapping) else enumerate(cast(Any, images)))
    if not pairs:
        raise UserError(f"There is no {role}. Give at least one.")
    for key, value in pairs:
        own = os.fspath(value) if isinstance(value, str | os.PathLike) else f"{role} {key}"
        yield key if isinstance(key, str) else own, value


def _is_one(images: Any) -> bool:
    """An array of three axes is a stack of images, unless its last could be channels."""
    if shape := getattr(images, "shape", None):
        if isinstance(images, Tensor) and images.dtype != torch.bool and shape[:-2] in [(3,), (4,)]:
            raise UserError(
                f"A tensor of shape {list(shape)} could be one image in colour or {shape[0]} in "
                "grey. Give [tensor] for the first, or list(tensor) for the second."
            )
        return len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)
    return isinstance(images, str | os.PathLike | Image.Image | Posterior)
