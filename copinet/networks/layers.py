"""Building blocks.

Maps are [..., height, width, channels] throughout, which is the layout that convolutions are
fastest in, and which sums, splits and their gradients then cannot lose.
"""

from torch import Tensor, nn


class Convolution(nn.Module):
    """A convolution without bias, then batch normalisation over all leading dimensions."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        nn.init.kaiming_normal_(self.conv.weight, mode="fan_out", nonlinearity="relu")

    def forward(self, maps: Tensor) -> Tensor:  # [..., height, width, inputs -> outputs]
        result = self.norm(self.conv(maps.flatten(0, -4).permute(0, 3, 1, 2)))
        return result.permute(0, 2, 3, 1).unflatten(0, maps.shape[:-3])


class ResidualBlock(nn.Module):
    """ResNet's basic block, halving the height and width."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first = Convolution(inputs, outputs, stride=2)
        self.second = Convolution(outputs, outputs)
        self.shortcut = Convolution(inputs, outputs, size=1)

    def forward(self, maps: Tensor) -> Tensor:  # [..., height, width, inputs -> outputs]
        skipped = self.shortcut(maps[..., ::2, ::2, :].contiguous())
        return (self.second(self.first(maps).relu()) + skipped).relu()


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
