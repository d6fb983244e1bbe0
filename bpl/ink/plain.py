"""The ink model in plain torch: the readable twin that the fused kernel is tested against."""

import math

import torch
from torch import Tensor
from torch.nn.functional import conv2d

from bpl.ink import constants as c
from bpl.splines import even_basis


def trajectory(controls: Tensor) -> Tensor:  # [5, 2] -> [points, 2]
    """A sub-stroke's pen positions; longer sub-strokes get more."""
    coarse = torch.from_numpy(even_basis(c.FEWEST_POINTS)).to(controls) @ controls.detach()
    wanted = math.ceil(coarse.diff(dim=0).norm(dim=1).sum() / c.POINT_SPACING)
    count = min(max(wanted, c.FEWEST_POINTS), c.MOST_POINTS)
    return torch.from_numpy(even_basis(count)).to(controls) @ controls


def _ink_amounts(points: Tensor) -> Tensor:  # [n, 2] -> [n]
    steps = points.diff(dim=0).norm(dim=1).clamp(max=c.FULL_INK)
    ink = torch.cat([steps[:1], steps])
    if ink.sum() < c.NO_INK:
        return points.new_ones(len(points)) * c.FULL_INK / len(points)
    return ink * (c.FULL_INK / ink.sum()).clamp(min=1)


def _splat(controls: Tensor) -> Tensor:  # [sub-strokes, 5, 2] -> [105, 105]
    paths = [trajectory(one) * controls.new_tensor([1, -1]) for one in controls]
    paths = [path[((path >= 0) & (path <= c.CANVAS - 1)).all(1)] for path in paths]
    ink = torch.cat([_ink_amounts(path) for path in paths])
    share = (1 - (torch.cat(paths)[..., None] - torch.arange(c.CANVAS)).abs()).relu()
    return (share[:, 1].T * ink) @ share[:, 0]


def render(controls: Tensor, blur: Tensor, pixel_noise: Tensor) -> Tensor:
    """Probability of ink [105, 105] for one character's splines [sub-strokes, 5, 2]."""
    edge = [c.CORNER, c.SIDE, c.CORNER]
    broaden = controls.new_tensor([edge, [c.SIDE, c.CENTRE, c.SIDE], edge])[None, None]
    canvas = _splat(controls)[None]
    canvas = conv2d(conv2d(canvas, broaden, padding=1), broaden, padding=1)[0].clamp(max=1)

    distance = torch.arange(c.CANVAS) - torch.arange(c.CANVAS)[:, None]
    band = torch.exp(-0.5 * (distance / blur) ** 2) * (distance.abs() <= c.BLUR_RADIUS)
    band = band / band[c.CANVAS // 2].sum()
    twice = band @ band
    return pixel_noise + (1 - 2 * pixel_noise) * (twice @ canvas @ twice)


def log_likelihood(controls: Tensor, blur: Tensor, pixel_noise: Tensor, image: Tensor) -> Tensor:
    """Log-probability of one image [105, 105], True where there is ink."""
    probability = render(controls, blur, pixel_noise)
    return torch.where(image, probability, 1 - probability).log().sum()
