"""Images of characters: boolean arrays [105, 105] in which True is ink."""

import io
import warnings
from pathlib import Path, PurePath

import numpy as np
from PIL import Image, ImageOps

from cogmodels.errors import UserError
from cogmodels.storage import atomic_path
from omniglot.files import File
from omniglot.limits import MAX_IMAGES

IMAGE_SIZE = 105
SUFFIXES = (".png", ".bmp", ".gif", ".jpeg", ".jpg", ".tif", ".tiff")

_FORMATS = ("PNG", "BMP", "GIF", "JPEG", "TIFF")
_RESIZE = f"Crop or resize it to {IMAGE_SIZE} x {IMAGE_SIZE}."


def read_image(path: str | Path) -> np.ndarray:  # bool [105, 105]
    """Read a dark drawing on a light or transparent background; darker than mid-grey is ink."""
    return decode_image(File(Path(path)))


def write_image(path: str | Path, image: np.ndarray) -> None:  # bool [105, 105]
    """Write black ink on white as a one-bit PNG, as Omniglot does."""
    with atomic_path(path) as temporary:
        Image.fromarray(np.logical_not(image)).save(temporary, format="PNG")


def is_image(path: PurePath) -> bool:
    return path.suffix.lower() in SUFFIXES


def check_image_count(source: Path, count: int) -> None:
    if count > MAX_IMAGES:
        raise UserError(
            f"{source}: holds {count:,} images, over the limit of {MAX_IMAGES:,}. Split it up."
        )


def decode_image(file: File) -> np.ndarray:  # bool [105, 105]
    content = file.read_bytes()
    try:
        # Pillow warns of huge images, which are refused here before they are decoded.
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.size != (IMAGE_SIZE, IMAGE_SIZE):
                raise UserError(f"{file.path}: is {image.width} x {image.height} pixels. {_RESIZE}")
            ink = _dark_pixels(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError as error:
        raise UserError(f"{file.path}: has far too many pixels. {_RESIZE}") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(
            f"{file.path}: is truncated or not an image. Copy it again, or save it as a PNG."
        ) from error
    if not ink.any():
        raise UserError(
            f"{file.path}: is blank (no pixel is darker than mid-grey). Draw in black on white."
        )
    if ink.mean() > 0.5:
        raise UserError(
            f"{file.path}: is {ink.mean():.0%} ink, but a character must be dark on a light "
            "background. If it is light on dark, invert it."
        )
    return ink


def _dark_pixels(image: Image.Image) -> np.ndarray:  # bool [height, width]
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow's conversions clip to 8 bits
        grey = np.asarray(image)
        return (grey < 2**15) & (grey != image.info.get("transparency", -1))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return np.asarray(image.convert("L")) < 2**7
