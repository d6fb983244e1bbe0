"""The baselines that are built on ResNet (He et al., 2016): plain, with DRT, and Wild-ResNet."""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, max_pool2d

from cogmodels.errors import UserError
from copinet.networks.baselines import Baseline, Readout, all_sixteen, as_channels
from copinet.networks.layers import Convolution, ResidualBlock, as_images, as_maps
from copinet.networks.settings import ResNetSettings
from copinet.problems.layouts import CONFIGURATION_NAMES, CONFIGURATIONS, MAX_COMPONENTS
from copinet.problems.records import Batch
from copinet.problems.settings import CONTEXT, OPTIONS, PANELS

STAGES = {18: (2, 2, 2, 2), 50: (3, 4, 6, 3)}  # blocks in each, by depth
STEM, HIDDEN, LABEL = 64, 512, 300  # channels, units of the head, and a tree label's embedding


class WildStem(Convolution):
    """Convolves the context with each option, doing the context's eight channels only once."""

    def __init__(self) -> None:
        super().__init__(CONTEXT + 1, STEM, size=7, stride=2)

    def normalised(
        self,
        maps: Tensor,  # [problems, height, width, 8 + options]
    ) -> Tensor:  # [problems, options, height / 2, width / 2, 64]
        parts = maps[:, None, ..., :CONTEXT], maps[..., CONTEXT:, None].movedim(3, 1)
        context, options = (
            as_maps(conv2d(as_images(part.contiguous()), weight, stride=2, padding=3), part)
            for part, weight in zip(parts, self.conv.weight.split(CONTEXT, 1), strict=True)
        )
        return as_maps(self.norm(as_images(context + options)), options)


class Trunk(nn.Module):
    """ResNet up to its global average, and one hidden layer."""

    def __init__(self, stem: Convolution, depth: int) -> None:
        super().__init__()
        self.stem = stem
        self.blocks = nn.Sequential()
        width, bottleneck = STEM, depth == 50
        for stage, count in enumerate(STAGES[depth]):
            outputs = STEM * 2**stage * (4 if bottleneck else 1)
            for index in range(count):
                stride = 2 if stage and not index else 1
                block = ResidualBlock(width, outputs, stride, bottleneck=bottleneck)
                nn.init.zeros_(block.second.norm.weight)  # a deep network starts faster as shallow
                self.blocks.append(block)
                width = outputs
        self.hidden = nn.Linear(width, HIDDEN)

    def forward(self, maps: Tensor) -> Tensor:  # what the stem takes -> [..., 512]
        maps = self.stem(maps)
        pooled = max_pool2d(as_images(maps), 3, stride=2, padding=1)
        # ReLU commutes with the pool, and has a quarter of the values after it.
        return self.hidden(self.blocks(as_maps(pooled, maps).relu()).mean((-3, -2))).relu()


class ResNet(Baseline):
    """Sees the sixteen panels as the channels of one image."""

    def __init__(self, settings: ResNetSettings) -> None:
        super().__init__(settings)
        self.trunk = Trunk(Convolution(PANELS, STEM, size=7, stride=2), settings.depth)
        self.readout = Readout(HIDDEN, OPTIONS)

    def features(self, panels: Tensor) -> Tensor:  # [problems, 512]
        return self.trunk(as_channels(all_sixteen(panels)))

    def forward(self, panels: Tensor) -> Tensor:
        return self.readout(self.features(panels))


class WildResNet(Baseline):
    """Scores each option from an image of nine channels: the context and that option."""

    def __init__(self, settings: ResNetSettings) -> None:
        super().__init__(settings)
        self.trunk = Trunk(WildStem(), settings.depth)
        self.readout = Readout(HIDDEN, 1)

    def forward(self, panels: Tensor) -> Tensor:
        return self.readout(self.trunk(as_channels(panels))).squeeze(2)


class ResidualTree(nn.Module):
    """The dynamic residual tree of Zhang et al. (2019), over a configuration's structure.

    Features enter at each layout and rise through its component to the arrangement, where they are
    summed, and then to the scene. Each depth has one layer over the features and a node's label.
    """

    paths: Tensor  # [configurations, components, depths]: labels from a layout up to the scene
    present: Tensor  # [configurations, components]

    def __init__(self) -> None:
        super().__init__()
        paths = [
            [(part.layout, part.name, each.arrangement, "Scene") for part in each.components]
            for each in CONFIGURATIONS
        ]
        self.names = sorted({name for tree in paths for path in tree for name in path})
        padded = [(tree * MAX_COMPONENTS)[:MAX_COMPONENTS] for tree in paths]
        numbers = [[[self.names.index(name) for name in path] for path in tree] for tree in padded]
        present = [[index < len(tree) for index in range(MAX_COMPONENTS)] for tree in paths]
        self.register_buffer("paths", torch.tensor(numbers), persistent=False)
        self.register_buffer("present", torch.tensor(present), persistent=False)
        self.labels = nn.Embedding(len(self.names), LABEL)
        self.layers = nn.ModuleList(nn.Linear(HIDDEN + LABEL, HIDDEN) for _ in paths[0][0])

    def forward(
        self,
        features: Tensor,  # [problems, 512]
        configurations: Tensor,  # [problems], into CONFIGURATIONS
    ) -> Tensor:  # [problems, 512]
        labels = self.labels(self.paths[configurations])

        def rise(depth: int, below: Tensor) -> Tensor:  # [problems, nodes, 512]
            return self.layers[depth](torch.cat([below, labels[:, : below.shape[1], depth]], 2))

        leaves = features[:, None].expand(-1, MAX_COMPONENTS, -1)
        components = rise(1, rise(0, leaves).relu()).relu()
        summed = (components * self.present[configurations, :, None]).sum(1, keepdim=True)
        return features + rise(3, rise(2, summed).relu()).squeeze(1)


class ResNetDRT(ResNet):
    """Is told each problem's configuration, in testing too."""

    def __init__(self, settings: ResNetSettings) -> None:
        super().__init__(settings)
        self.tree = ResidualTree()

    def require(self, configurations: tuple[str, ...]) -> None:
        if configurations != CONFIGURATION_NAMES:
            raise UserError(
                "ResNet+DRT needs the structure of RAVEN's configurations, which these problems "
                "do not have. Use another network."
            )

    def inputs(self, batch: Batch) -> tuple[Tensor, ...]:
        return batch.panels, batch.configurations.long()

    def forward(self, panels: Tensor, configurations: Tensor) -> Tensor:  # type: ignore[override]
        return self.readout(self.tree(self.features(panels), configurations))
