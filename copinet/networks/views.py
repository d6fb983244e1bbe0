"""How the one-shot networks see a character: cropped to its ink, oriented, and warped."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate

CROP, SIDE = 48, 32  # px: as kept, and as networks see it
ORIENTATIONS = 8  # quarter turns and their mirror images
KNOTS = 5  # a warp moves this many points each way, and interpolates between them

_REACH = 2.3  # standard deviations of the ink from a crop's centre to its edge
_ROUNDNESS = 0.4  # 0 would stretch every character to a square, and 1 would keep its proportions
_LEAST_VARIANCE = 0.01  # keeps a dot from filling the crop; the image spans -1 to 1
_CHUNK = 64  # images


def crop(images: np.ndarray) -> Tensor:  # bool [images, 105, 105] -> uint8 [images, 48, 48]
    """Centre and scale each image by the moments of its own ink."""
    chunks = (images[i : i + _CHUNK].astype(np.float32) for i in range(0, len(images), _CHUNK))
    return torch.cat([_crop(torch.from_numpy(chunk)) for chunk in chunks])


def orient(images: Tensor, orientation: int) -> Tensor:  # [..., side, side]
    turned = images.rot90(orientation // 2, (-2, -1))
    return turned.flip(-1) if orientation % 2 else turned


def compositions() -> Tensor:  # [8, 8]
    """At [a, b], the one orientation that is b followed by a."""
    corners = [orient(torch.arange(4).view(2, 2), each) for each in range(ORIENTATIONS)]
    plain = torch.stack(corners)
    twice = torch.stack([orient(plain, each) for each in range(ORIENTATIONS)])
    return (twice[:, :, None] == plain).flatten(3).all(3).int().argmax(2)


def view(
    crops: Tensor,  # uint8 [images, 48, 48]
    warps: Tensor | None = None,  # [images, 2, 5, 5]: each knot's shift in x and y
) -> Tensor:  # [images, 32, 32], where 1 is ink
    knots = _knots().expand(len(crops), -1, -1, -1).to(crops.device)
    grid = interpolate(
        knots if warps is None else knots + warps, SIDE, mode="bilinear", align_corners=True
    )
    return grid_sample(crops[:, None] / 255, grid.movedim(1, 3), align_corners=True)[:, 0]


def random_warps(count: int, generator: np.random.Generator) -> Tensor:  # [count, 2, 5, 5]
    """An affine map, a shift, and a smooth bend of the kind that another hand would make."""

    def normal(deviation: float, *shape: int) -> Tensor:
        return deviation * torch.from_numpy(generator.standard_normal((count, *shape), np.float32))

    linear = torch.einsum("nij,jyx->niyx", normal(0.12, 2, 2), _knots())
    return linear + normal(0.05, 2, 1, 1) + normal(0.05, 2, KNOTS, KNOTS)


def _knots() -> Tensor:  # [2, 5, 5]: x and y
    line = torch.linspace(-1, 1, KNOTS)
    return torch.stack(torch.meshgrid(line, line, indexing="xy"))


def _crop(ink: Tensor) -> Tensor:
    places = torch.linspace(-1, 1, ink.shape[1])
    mass = torch.stack([ink.sum(1), ink.sum(2)], 1)  # [images, x and y, 105]
    mass = mass / mass.sum(2, keepdim=True).clamp(min=1)
    centre = (mass * places).sum(2, keepdim=True)
    variance = (mass * (places - centre) ** 2).sum(2)
    variance = variance.lerp(variance.mean(1, keepdim=True), _ROUNDNESS) + _LEAST_VARIANCE
    window = torch.cat([torch.diag_embed(_REACH * variance.sqrt()), centre], 2)
    # Sampled finely and then shrunk, because sampling alone could step over a thin stroke.
    grid = affine_grid(window, [len(ink), 1, 2 * CROP, 2 * CROP], align_corners=True)
    fine = grid_sample(ink[:, None], grid, align_corners=True)
    return (255 * interpolate(fine, CROP, mode="bilinear", antialias=True)[:, 0]).round().byte()
