"""The first layers, which see one panel at a time."""

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d

from copinet.networks.cpu_stem import cpu_stem
from copinet.networks.cpu_stem_inference import inference_stem
from copinet.networks.fused_stem import can_fuse, fused_stem


class Stem(nn.Module):
    """A 7 x 7 convolution of stride 2, batch normalisation, ReLU and a 3 x 3 max pool of stride 2.

    A fast form is a function with the arguments and the result of `plain_stem`.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(1, channels, 7, stride=2, padding=3, bias=False)
        self.norm = nn.BatchNorm2d(channels)
        nn.init.kaiming_normal_(self.conv.weight, mode="fan_out", nonlinearity="relu")

    def forward(self, panels: Tensor) -> Tensor:  # uint8 [..., 80, 80] -> [..., 20, 20, channels]
        if panels.is_cpu:
            learns = self.norm.training or torch.is_grad_enabled()
            form = cpu_stem if learns else inference_stem
        else:
            form = fused_stem if can_fuse(self.conv.weight) else plain_stem
        return form(panels.flatten(0, -3), self.conv, self.norm).unflatten(0, panels.shape[:-2])


def plain_stem(
    panels: Tensor,  # uint8 [panels, 80, 80]
    conv: nn.Conv2d,
    norm: nn.BatchNorm2d,
) -> Tensor:  # [panels, 20, 20, channels]
    maps = norm(conv(panels[:, None].to(conv.weight.dtype))).relu()
    return max_pool2d(maps, 3, stride=2, padding=1).permute(0, 2, 3, 1)
