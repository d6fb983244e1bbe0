"""Row contrast: CoPINet's principles, with the contrast moved from the options to the rows.

Each option is scored alone, so nothing can be learned from how the options resemble each other.
A panel is encoded as eight factors, one for each rule that a problem can have. One small network,
shared by the factors, reads a rule off each row. An option is good where the row that it completes
has the same rules as both full rows.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from copinet.networks.contrast import contrast_loss
from copinet.networks.layers import Convolution
from copinet.networks.network import Network
from copinet.networks.settings import RowContrastSettings
from copinet.problems.records import Batch
from copinet.problems.settings import CONTEXT, SIDE

PATCH = 4  # px
FACTORS, FACTOR_SIZE = 8, 32  # two components' layout, type, size and colour
RULE_SIZE = 64
RULE_LABELS = 6  # of RAVEN's nine: the four rules, and whether it is on number or on position
RULE_WEIGHT = 3.0


class Residual(nn.Module):
    """Two layers on the channels of each place. As 1 x 1 convolutions, they are trained by Muon."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = Convolution(channels, channels, size=1)
        self.second = Convolution(channels, channels, size=1)
        nn.init.constant_(self.second.norm.weight, 0.3)  # so that it starts near the identity

    def forward(self, maps: Tensor) -> Tensor:  # [..., height, width, channels]
        return self.second(self.first(maps, relu=True), plus=maps)


class PanelEncoder(nn.Module):
    """Sees the whole map at once, so that a factor can count objects or say where they are."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = Convolution(PATCH**2, 32, size=1)
        self.halve = Convolution(32, 48, stride=2)
        self.refine = Convolution(48, 48)
        self.quarter = Convolution(48, 64, stride=2)
        self.gather = Convolution((SIDE // PATCH // 4) ** 2 * 64, FACTORS * FACTOR_SIZE, size=1)
        self.mix = Residual(FACTORS * FACTOR_SIZE)

    def forward(self, panels: Tensor) -> Tensor:  # uint8 [..., 80, 80] -> [..., 8, 1, 32]
        patches = (255 - panels).unflatten(-1, (-1, PATCH)).unflatten(-3, (-1, PATCH))
        ink = patches.transpose(-3, -2).flatten(-2).to(self.patches.conv.weight.dtype) / 255
        maps = self.halve(self.patches(ink, relu=True), relu=True)
        maps = self.quarter(self.refine(maps, plus=maps, relu=True), relu=True)
        factors = self.mix(self.gather(maps.flatten(-3)[..., None, None, :]))
        return factors.reshape(*panels.shape[:-2], FACTORS, 1, FACTOR_SIZE)


class RowContrast(Network):
    """In training, `forward` gives each row's rules beside the scores."""

    settings: RowContrastSettings

    def __init__(self, settings: RowContrastSettings) -> None:
        super().__init__(settings)
        width = settings.width
        self.encoder = PanelEncoder()
        self.relate = Convolution(3 * FACTOR_SIZE, width, size=1)
        self.reason = nn.Sequential(Residual(width), Residual(width))
        self.rule = Convolution(width, RULE_SIZE, size=1)
        self.name_rule = nn.Linear(RULE_SIZE, RULE_LABELS)
        self.compare = Convolution(3 * RULE_SIZE, 96, size=1)
        self.potential = nn.Linear(96, 1)

    def forward(self, panels: Tensor) -> Tensor | tuple[Tensor, Tensor]:  # type: ignore[override]
        factors = self.encoder(panels.transpose(0, 1))  # [8 + options, problems, 8, 1, 32]
        options = factors[CONTEXT:]
        columns = [
            torch.cat([factors[0:6:3], factors[6].expand_as(options)]),
            torch.cat([factors[1:6:3], factors[7].expand_as(options)]),
            torch.cat([factors[2:6:3], options]),
        ]
        rules = self.rule(self.reason(self.relate(torch.cat(columns, -1), relu=True)).relu())
        first, second, completed = rules.split([1, 1, len(options)])
        contrasts = [  # each is symmetric in the two full rows
            (completed - first).abs() + (completed - second).abs(),
            (first - second).abs().expand_as(completed),
            completed,
        ]
        evidence = self.compare(torch.cat(contrasts, -1), relu=True)
        with torch.autocast(panels.device.type, enabled=False):  # bfloat16 scores would often tie
            dtype = self.potential.weight.dtype
            scores = self.potential(evidence.sum((2, 3), dtype=dtype))[..., 0].T
            return (
                (scores, self.name_rule(rules[:, :, :, 0].to(dtype))) if self.training else scores
            )

    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        return cross_entropy(scores, answers) + contrast_loss(scores, answers)

    def objective(self, outputs: tuple[Tensor, Tensor], batch: Batch) -> tuple[Tensor, Tensor]:
        """Where a problem states its rules as RAVEN does, its three true rows must name them."""
        scores, named = outputs  # [problems, options], [2 + options, problems, 8, 6]
        loss, correct = super().objective(scores, batch)
        labels = batch.rules[..., :RULE_LABELS].to(named.dtype)
        if labels.shape[1] != FACTORS or not self.settings.learns_rules:
            return loss + 0 * named.sum(), correct  # every parameter needs a gradient
        third = named[2:].take_along_dim(batch.answers[None, :, None, None], 0)
        rows, stated = torch.cat([named[:2], third]), labels.amax(-1, keepdim=True)
        errors = binary_cross_entropy_with_logits(
            rows, labels.expand_as(rows), stated, reduction="sum"
        )
        return loss + RULE_WEIGHT * errors / stated.sum().clamp(min=1), correct
