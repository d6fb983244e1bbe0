"""What the paper's baselines share, and the two simplest: the CNN and the LSTM."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from cogmodels.errors import UserError
from copinet.networks.fused_stem_norm import Moments, fold_norm
from copinet.networks.layers import Convolution
from copinet.networks.network import Network
from copinet.networks.settings import WidthSettings
from copinet.problems.settings import CONTEXT, OPTIONS, PANELS, SIDE

DROPOUT = 0.5  # before each baseline's last layer


class Baseline(Network):
    """Learns by cross-entropy over the options."""

    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        return cross_entropy(scores, answers)


class Readout(nn.Linear):
    """Dropout and a last layer. It stays in float32, because bfloat16 scores would often tie.

    A problem's options lose the same units, or noise from what they share would drown the rest.
    """

    def forward(self, features: Tensor) -> Tensor:  # [problems, ..., inputs -> outputs]
        with torch.autocast(features.device.type, enabled=False):
            units = self.weight.new_ones(
                len(features), *[1] * (features.ndim - 2), self.in_features
            )
            return super().forward(features * torch.dropout(units, DROPOUT, self.training))


class PanelConvolution(Convolution):
    """A 3 x 3 `Convolution` of stride 2 from one channel, as one product with the norm folded in.

    Libraries convolve one channel slowly, and these maps are the largest to normalise.
    """

    def __init__(self, outputs: int) -> None:
        super().__init__(1, outputs, stride=2)

    def normalised(self, maps: Tensor) -> Tensor:
        height, width = maps.shape[-3:-1]
        padded = pad(maps[..., 0].to(self.conv.weight.dtype), [1] * 4)
        shifted = [
            padded[..., row : row + height : 2, column : column + width : 2]
            for row in range(3)
            for column in range(3)
        ]
        patches, moments = torch.stack(shifted).flatten(1), None
        with torch.autocast(maps.device.type, enabled=False):
            if self.training:
                total, centre = patches.shape[1], patches.mean(1)
                spread = patches - centre[:, None]
                moments = Moments(total, centre, spread @ spread.T / total)
            weights, biases = fold_norm(self.conv.weight.flatten(1), self.norm, moments)
        return torch.addmm(biases, patches.T, weights).unflatten(0, shifted[0].shape)


class SmallEncoder(nn.Module):
    """Four 3 x 3 convolutions of stride 2."""

    def __init__(self, inputs: int, channels: int) -> None:
        super().__init__()
        first = PanelConvolution(channels) if inputs == 1 else Convolution(inputs, channels, 3, 2)
        rest = (Convolution(channels, channels, stride=2) for _ in range(3))
        self.layers = nn.ModuleList([first, *rest])
        self.features = channels * (SIDE // 2 ** len(self.layers)) ** 2

    def forward(self, maps: Tensor) -> Tensor:  # [..., 80, 80, inputs] -> [..., features]
        for layer in self.layers:
            maps = layer(maps, relu=True)
        return maps.flatten(-3)


def ink(panels: Tensor) -> Tensor:  # uint8 -> float, with white 0 and black 1
    return (255 - panels) / 255


def as_channels(panels: Tensor) -> Tensor:  # uint8 [..., panels, 80, 80] -> [..., 80, 80, panels]
    return ink(panels.movedim(-3, -1).contiguous())


def all_sixteen(panels: Tensor) -> Tensor:  # [problems, 16, 80, 80]
    """The panels, for a network that has an output for each of eight places."""
    if panels.shape[1] != PANELS:
        raise UserError(
            f"This network takes {OPTIONS} options, not {panels.shape[1] - CONTEXT}. "
            "Use one that scores each option, such as CoPINet or WReN."
        )
    return panels


class CNN(Baseline):
    """Sees the sixteen panels as the channels of one image."""

    def __init__(self, settings: WidthSettings) -> None:
        super().__init__(settings)
        self.encoder = SmallEncoder(PANELS, settings.channels)
        self.hidden = nn.Linear(self.encoder.features, settings.hidden)
        self.readout = Readout(settings.hidden, OPTIONS)

    def forward(self, panels: Tensor) -> Tensor:
        features = self.encoder(as_channels(all_sixteen(panels)))
        return self.readout(self.hidden(features).relu())


class LSTM(Baseline):
    """Reads the context and then the options, one panel at a time."""

    def __init__(self, settings: WidthSettings) -> None:
        super().__init__(settings)
        self.encoder = SmallEncoder(1, settings.channels)
        self.lstm = nn.LSTM(self.encoder.features, settings.hidden, batch_first=True)
        self.readout = Readout(settings.hidden, OPTIONS)

    def forward(self, panels: Tensor) -> Tensor:
        features = self.encoder(ink(all_sixteen(panels))[..., None])
        with torch.autocast(panels.device.type, enabled=False):  # rounding would build up
            states, _ = self.lstm(features.to(self.readout.weight.dtype))
        return self.readout(states[:, -1])
