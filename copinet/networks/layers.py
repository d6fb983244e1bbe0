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

    def forward(
        self,
        maps: Tensor,  # [..., height, width, inputs]
        *,
        plus: Tensor | None = None,  # is added to the result
        relu: bool = False,  # comes last
    ) -> Tensor:  # [..., height, width, outputs]
        result = self.normalised(maps)
        result = result if plus is None else result + plus
        return result.relu() if relu else result

    def normalised(self, maps: Tensor) -> Tensor:  # a subclass may get these maps another way
        return as_maps(self.norm(self.conv(as_images(maps))), maps)


class ResidualBlock(nn.Module):
    """ResNet's basic or bottleneck block, by default halving the height and width."""

    def __init__(
        self, inputs: int, outputs: int, stride: int = 2, *, bottleneck: bool = False
    ) -> None:
        super().__init__()
        self.stride, width = stride, outputs // 4 if bottleneck else outputs
        self.narrow = Convolution(inputs, width, size=1) if bottleneck else None
        self.first = Convolution(width if bottleneck else inputs, width, stride=stride)
        self.second = Convolution(width, outputs, size=1 if bottleneck else 3)
        reshapes = stride > 1 or inputs != outputs
        self.shortcut = Convolution(inputs, outputs, size=1) if reshapes else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:  # [..., height, width, inputs -> outputs]
        skipped = self.shortcut(maps[..., :: self.stride, :: self.stride, :].contiguous())
        maps = self.narrow(maps, relu=True) if self.narrow else maps
        return self.second(self.first(maps, relu=True), plus=skipped, relu=True)


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def as_images(maps: Tensor) -> Tensor:  # a view, [count, channels, height, width]
    return maps.flatten(0, -4).permute(0, 3, 1, 2)


def as_maps(images: Tensor, like: Tensor) -> Tensor:  # a view, with the leading sizes of `like`
    return images.permute(0, 2, 3, 1).unflatten(0, like.shape[:-3])
