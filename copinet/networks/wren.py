"""The Wild Relation Network of Barrett et al. (2018), with or without tags and meta-targets."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from copinet.networks.baselines import Baseline, Readout, SmallEncoder, ink
from copinet.networks.settings import WReNSettings
from copinet.problems.records import Batch
from copinet.problems.settings import CONTEXT

CHANNELS, EMBEDDING, WIDTH = 32, 256, 512
PLACES = CONTEXT + 1  # in the matrix; every option has the last
META = 12  # bits of PGM's meta-target; RAVEN's has 9, and uses the first 9 outputs
AUXILIARY_WEIGHT = 10


class Relations(nn.Module):
    """For each option, sums an MLP over the 81 ordered pairs among the context and that option.

    The context's 64 pairs are the same for every option, so eight options need 200 pairs and not
    648. The first layer is linear in each member of a pair, so it is applied to panels.
    """

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(2 * EMBEDDING, WIDTH)
        layers = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, EMBEDDING)
        self.rest = nn.ModuleList(layers)

    def forward(
        self,
        embedded: Tensor,  # [problems, 8 + options, 256]
    ) -> Tensor:  # [problems, options, 256]
        sizes = [CONTEXT, embedded.shape[1] - CONTEXT]
        as_first, as_second = self.first.weight.chunk(2, 1)
        left = nn.functional.linear(embedded, as_first, self.first.bias)
        right_context, right_options = (embedded @ as_second.T).split(sizes, 1)
        left_context, left_options = left.split(sizes, 1)
        groups = [
            left[:, :, None] + right_context[:, None],  # every panel with each of the context
            left_context[:, None] + right_options[:, :, None],
            (left_options + right_options)[:, :, None],
        ]
        first, second, own = (self._summed(pairs) for pairs in groups)
        shared, first = first.split(sizes, 1)
        return shared.sum(1, keepdim=True) + first + second + own

    def _summed(self, pairs: Tensor) -> Tensor:  # [problems, panels, partners, 512] -> [..., 256]
        for layer in self.rest:
            pairs = layer(pairs.relu())
        return pairs.relu().sum(2, dtype=self.first.weight.dtype)


class WReN(Baseline):
    """In training with `auxiliary`, `forward` gives the meta-target's logits beside the scores."""

    settings: WReNSettings

    def __init__(self, settings: WReNSettings) -> None:
        super().__init__(settings)
        self.encoder = SmallEncoder(1, CHANNELS)
        self.embed = nn.Linear(self.encoder.features + PLACES * settings.tags, EMBEDDING)
        self.relations = Relations()
        self.hidden = nn.Sequential(
            nn.Linear(EMBEDDING, EMBEDDING), nn.ReLU(), nn.Linear(EMBEDDING, EMBEDDING), nn.ReLU()
        )
        self.readout = Readout(EMBEDDING, 1 + META * settings.auxiliary)

    def forward(self, panels: Tensor) -> Tensor | tuple[Tensor, Tensor]:  # type: ignore[override]
        features = self.encoder(ink(panels)[..., None])
        if self.settings.tags:
            places = torch.arange(panels.shape[1], device=panels.device).clamp(max=CONTEXT)
            tags = torch.eye(PLACES, dtype=features.dtype, device=panels.device)[places]
            features = torch.cat([features, tags.expand(len(panels), -1, -1)], 2)
        related = self.relations(self.embed(features))
        with torch.autocast(panels.device.type, enabled=False):  # options differ little in this sum
            outputs = self.readout(self.hidden(related))
        if self.training and self.settings.auxiliary:
            return outputs[..., 0], outputs[..., 1:].sum(1)
        return outputs[..., 0]

    def objective(
        self, outputs: Tensor | tuple[Tensor, Tensor], batch: Batch
    ) -> tuple[Tensor, Tensor]:
        if isinstance(outputs, Tensor):
            return super().objective(outputs, batch)
        scores, logits = outputs
        loss, correct = super().objective(scores, batch)
        targets = batch.rules.amax(1).to(logits.dtype)  # the meta-target: what any rule marks
        auxiliary = binary_cross_entropy_with_logits(logits[:, : targets.shape[1]], targets)
        return loss + AUXILIARY_WEIGHT * auxiliary, correct
