"""Colour pictures: uint8 [height, width, 3]."""

import io
import warnings
from pathlib import PurePath

import numpy as np
from PIL import Image, ImageOps

from cogmodels.errors import UserError
from omniglot.files import File

SUFFIXES = (".png", ".jpg", ".jpeg", ".avif", ".webp", ".gif", ".bmp", ".tif", ".tiff")
MAX_PIXELS = 50_000_000  # of one picture; a phone's photograph has about 12 million

_FORMATS = ("PNG", "JPEG", "AVIF", "WEBP", "GIF", "BMP", "TIFF")
_TOO_LARGE = f"has over {MAX_PIXELS:,} pixels. Shrink it."


class CutError(ValueError):
    """Why an item cannot be cut, said of one option's picture or else of the matrix's."""

    def __init__(self, cause: str, option: int | None = None) -> None:
        super().__init__(cause)
        self.option = option


def is_picture(path: PurePath) -> bool:
    return path.suffix.lower() in SUFFIXES


def decode_picture(file: File) -> np.ndarray:  # uint8 [height, width, 3]
    """The picture as a viewer shows it on white paper."""
    content = file.read_bytes()
    try:
        # Pillow warns of huge pictures, which are refused here before they are decoded.
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise UserError(f"{file.path}: {_TOO_LARGE}")
            return _on_paper(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError as error:
        raise UserError(f"{file.path}: {_TOO_LARGE}") from error
    except (OSError, SyntaxError, ValueError, RuntimeError) as error:
        raise UserError(
            f"{file.path}: is truncated or not a picture. Copy it again, or save it as a PNG."
        ) from error


def resized(picture: np.ndarray, height: int, width: int) -> np.ndarray:
    if picture.shape[:2] == (height, width):
        return picture
    return np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC))


def paper_colour(pictures: np.ndarray) -> np.ndarray:  # uint8 [..., height, width, 3] -> [3]
    """The commonest colour."""
    step = max(1, min(pictures.shape[-3:-1]) // 48)
    pixels = pictures[..., ::step, ::step, :].reshape(-1, 3)
    bins = (pixels // 8).astype(int) @ [1024, 32, 1]
    return np.median(pixels[bins == np.bincount(bins).argmax()], axis=0).astype(np.uint8)


def _on_paper(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow's conversions clip to 8 bits
        grey = np.asarray(image)
        clear = grey == image.info.get("transparency", -1)
        image = Image.fromarray(np.where(clear, 255, grey >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))
