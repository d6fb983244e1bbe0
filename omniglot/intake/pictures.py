"""Files and arrays as upright, opaque, 8-bit pictures: Pillow's modes L and RGB."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps

from cogmodels.errors import UserError
from omniglot.limits import MAX_PIXELS

# Pillow runs Ghostscript for EPS, also inside IPTC, and Windows for WMF. The rest it only names.
_UNREAD = {"EPS", "IPTC", "WMF", "BUFR", "GRIB", "HDF5", "MPEG"}
# Pictures that must be converted first. In a folder they are refused, not passed over.
FOREIGN = (".eps", ".heic", ".heif", ".pdf", ".svg")
_LAYERED = ("MPO", "PSD")  # further frames are previews or layers of the first
_TOO_LARGE = f"has over {MAX_PIXELS:,} pixels, which is the limit. Crop it or scale it down."
_LIGHT = 180  # of 255: ink that would hardly show on white


@cache
def _formats() -> list[str]:
    Image.init()
    return [name for name in Image.ID if name not in _UNREAD]


@cache
def suffixes() -> tuple[str, ...]:
    """The endings of the files that count as images."""
    known, read = Image.registered_extensions(), [*_formats(), "MPO"]
    return (*(suffix for suffix, name in known.items() if name in read), ".npy", *FOREIGN)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        # Pillow warns of huge images, for which there is a limit here.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (Image.DecompressionBombError, MemoryError) as error:
        raise UserError(_TOO_LARGE) from error
    except UserError:
        raise
    except Exception as error:  # each of Pillow's decoders has errors of its own
        raise UserError(
            "is truncated or not an image that can be read (EPS, HEIC, PDF and SVG cannot). "
            "Copy it again, or save it as a PNG."
        ) from error


@_decoding()
def from_bytes(content: bytes) -> Image.Image:
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        return from_array(np.load(io.BytesIO(content), allow_pickle=False))
    picture = Image.open(io.BytesIO(content), formats=_formats())
    if picture.format not in _LAYERED and getattr(picture, "is_animated", False):
        raise UserError("holds several pages or frames. Save each drawing as a file.")
    return from_pillow(picture)


@_decoding()
def from_pillow(picture: Image.Image) -> Image.Image:
    if math.prod(picture.size) > MAX_PIXELS:
        raise UserError(_TOO_LARGE)
    picture = ImageOps.exif_transpose(picture)
    if picture.mode[0] in "IF":  # over 8 bits, which Pillow's conversions would clip
        values = np.asarray(picture)
        if (clear := picture.info.get("transparency")) is not None:
            return _opaque(Image.merge("LA", [from_array(values), from_array(values != clear)]))
        return from_array(values)
    if picture.has_transparency_data:
        return _opaque(picture)
    if picture.mode == "LAB":
        return picture.getchannel("L")
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def from_array(array: ArrayLike) -> Image.Image:
    """Numbers on any scale: [height, width], or with up to four channels, last or as in torch."""
    values = np.asarray(array.detach().cpu() if hasattr(array, "detach") else array)
    if values.dtype.kind not in "buif":
        raise UserError("is neither a path nor an array of numbers. Give one of those.")
    shape, values = values.shape, values.squeeze()
    if hasattr(array, "detach") and values.ndim == 3 and len(values) <= 4 < values.shape[2]:
        values = values.transpose(1, 2, 0)
    if values.ndim not in (2, 3) or not values.size or math.prod(values.shape[2:]) > 4:
        raise UserError(
            f"has shape {shape}. Give one image, as [height, width] or [height, width, channels]."
        )
    if math.prod(values.shape[:2]) > MAX_PIXELS:
        raise UserError(_TOO_LARGE)
    if values.dtype == bool:
        values = values * np.uint8(255)
    elif values.dtype != np.uint8:
        values = values.astype(np.float32)
        if not np.isfinite(values).all():
            raise UserError("holds NaN or infinite values. Replace them with the paper's value.")
        values -= min(values.min(), 0)
        values = np.rint(values / (values.max() or 1) * 255).astype(np.uint8)
    picture = Image.fromarray(values)
    return _opaque(picture) if picture.has_transparency_data else picture


def _opaque(picture: Image.Image) -> Image.Image:
    """Lay a cut-out sheet on more of its own paper, and bare ink on whatever shows it."""
    picture = picture.convert("RGBA")
    alpha = picture.getchannel("A")
    lowest, highest = np.array(alpha.getextrema()).tolist()
    if lowest == highest:
        return picture.convert("RGB") if highest else Image.new("L", picture.size)
    solid = alpha.point(lambda level: 255 * (2 * level > lowest + highest))
    greys = np.cumsum(picture.convert("L").histogram(solid))
    darkest, usual, lightest = np.searchsorted(greys, greys[-1] * np.array([0.002, 0.5, 0.998]))
    left, top, right, bottom = solid.getbbox() or (0, 0, 0, 0)
    if 2 * greys[-1] > (right - left) * (bottom - top) and lightest - darkest > 255 - _LIGHT:
        ground = int(usual)
    else:
        ground = 255 * int(darkest < _LIGHT)
    flat = Image.new("RGB", picture.size, (ground,) * 3)
    flat.paste(picture, mask=alpha)
    return flat
