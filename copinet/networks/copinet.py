"""CoPINet: Zhang et al. (2019), "Learning Perceptual Inference by Contrasting", section 3.3."""

from contextlib import ExitStack

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gumbel_softmax

from copinet.networks.contrast import ContrastModule, contrast_loss
from copinet.networks.layers import Convolution, ResidualBlock, mlp
from copinet.networks.network import Network
from copinet.networks.settings import CoPINetSettings
from copinet.networks.stem import Stem
from copinet.problems.settings import CONTEXT

ATTRIBUTES, RULES = 10, 6  # the paper's N and M
CHANNELS = 64
BLOCKS = ((CHANNELS, 128), (128, 256))  # channels into and out of each residual block

# Places in the context: two complete lines, and the line that an option completes.
ROWS = ((0, 1, 2), (3, 4, 5), (6, 7))
COLUMNS = ((0, 3, 6), (1, 4, 7), (2, 5))


class Encoder(nn.Module):
    """Sums panels into lines and lines into a matrix, so the order of neither matters."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Stem(CHANNELS)
        self.rows = Convolution(CHANNELS, CHANNELS)
        self.columns = Convolution(CHANNELS, CHANNELS)

    def forward(
        self,
        panels: Tensor,  # uint8 [8 + options, problems, 80, 80]; there may be no options
    ) -> tuple[Tensor, Tensor]:  # complete lines [problems, 20, 20, 64]; others [options, ...]
        context, options = self.stem(panels).split([CONTEXT, len(panels) - CONTEXT])
        maps = context.unbind()
        sums = []
        for convolution, lines in [(self.rows, ROWS), (self.columns, COLUMNS)]:
            first, second, third = (sum((maps[i] for i in rest), maps[a]) for a, *rest in lines)
            summed = torch.cat([first[None], second[None], third + options])
            sums.append(convolution(summed, relu=True))
        first, second, completed = (sums[0] + sums[1]).split([1, 1, len(options)])
        return (first + second).squeeze(0), completed


class InferenceBranch(nn.Module):
    """Section 3.2: guesses each attribute's rule from the context, and embeds the guesses."""

    def __init__(self, *, sample: bool) -> None:
        super().__init__()
        self.sample = sample
        self.encoder = Encoder()
        self.predict = nn.Linear(CHANNELS, ATTRIBUTES * RULES)
        self.basis = nn.Linear(RULES, CHANNELS, bias=False)
        self.transforms = nn.ModuleList(mlp(CHANNELS, CHANNELS, CHANNELS) for _ in BLOCKS)

    def forward(
        self,
        context: Tensor,  # uint8 [8, problems, 80, 80]
    ) -> list[Tensor]:  # [problems, 64] for each contrast module
        complete, _ = self.encoder(context)
        logits = self.predict(complete.mean((1, 2))).unflatten(1, (ATTRIBUTES, RULES))
        # Only training samples, so that an answer depends on its problem alone.
        rules = gumbel_softmax(logits) if self.sample and self.training else logits.softmax(-1)
        embedded = self.basis(rules.sum(1))
        return [transform(embedded) for transform in self.transforms]


class CoPINet(Network):
    """Gives each option's negative potential."""

    settings: CoPINetSettings

    def __init__(self, settings: CoPINetSettings = CoPINetSettings()) -> None:  # noqa: B008
        super().__init__(settings)
        infers = settings.contrast and settings.inference != "none"  # only contrast takes rules
        self.encoder = Encoder()
        self.inference = InferenceBranch(sample=settings.inference == "gumbel") if infers else None
        self.contrasts = nn.ModuleList(
            ContrastModule(width, CHANNELS * infers) for width, _ in BLOCKS if settings.contrast
        )
        self.blocks = nn.ModuleList(ResidualBlock(*widths) for widths in BLOCKS)
        self.potential = mlp(256, 256, 1)

    def forward(self, panels: Tensor) -> Tensor:
        panels = panels.transpose(0, 1).contiguous()  # makes each place one block of memory
        rules = self.inference(panels[:CONTEXT]) if self.inference else [None] * len(BLOCKS)
        complete, completed = self.encoder(panels)
        features = complete + completed
        for level, block in enumerate(self.blocks):
            if self.settings.contrast:
                features = self.contrasts[level](features, rules[level])
            features = block(features)
        with torch.autocast(panels.device.type, enabled=False):  # bfloat16 scores would often tie
            pooled = features.mean((2, 3), dtype=next(self.potential.parameters()).dtype)
            return self.potential(pooled).squeeze(2).T

    @torch.no_grad()
    def initialise(self, panels: Tensor) -> None:
        with ExitStack() as hooks:
            for contrast in self.contrasts:
                hooks.enter_context(
                    contrast.register_forward_pre_hook(lambda it, given: it.start_as_mean(given[0]))
                )
            self.train()(panels)

    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        objective = contrast_loss if self.settings.loss == "contrast" else cross_entropy
        return objective(scores, answers)
