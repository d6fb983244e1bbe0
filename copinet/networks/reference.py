"""CoPINet written out with nothing fused or rearranged: the tests' oracle and the speed baseline.

It uses a `CoPINet`'s parameters, with maps as [count, channels, height, width].
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import max_pool2d


def reference_scores(network: Any, panels: Tensor) -> Tensor:
    """What the full network with soft inference gives for uint8 [problems, panels, 80, 80]."""
    count, branch = len(panels), network.inference
    pixels = panels.to(branch.basis.weight.dtype)

    def layer(module: Any, maps: Tensor) -> Tensor:  # [problems, several, channels, height, width]
        return module.norm(module.conv(maps.flatten(0, 1))).unflatten(0, (count, -1))

    def encode(encoder: Any, pixels: Tensor) -> Tensor:  # two complete lines, then one an option
        maps = layer(encoder.stem, pixels[:, :, None]).relu()
        maps = max_pool2d(maps.flatten(0, 1), 3, 2, 1).unflatten(0, (count, -1))
        context, options = maps[:, :8], maps[:, 8:]
        matrix = torch.cat([context, torch.zeros_like(context[:, :1])], 1).unflatten(1, (3, 3))
        rows, columns = (
            layer(module, torch.cat([lines[:, :2], lines[:, 2:] + options], 1)).relu()
            for module, lines in [(encoder.rows, matrix.sum(2)), (encoder.columns, matrix.sum(1))]
        )
        return rows + columns

    logits = branch.predict(encode(branch.encoder, pixels[:, :8]).sum(1).mean((2, 3)))
    rules = branch.basis(logits.view(count, 10, 6).softmax(2)).sum(1)
    lines = encode(network.encoder, pixels)
    features = lines[:, :1] + lines[:, 1:2] + lines[:, 2:]
    stages = zip(branch.transforms, network.contrasts, network.blocks, strict=True)
    for transform, contrast, block in stages:
        planes = transform(rules)[:, None, :, None, None].expand(-1, 1, -1, *features.shape[3:])
        total = torch.cat([features.sum(1, keepdim=True), planes], 2)
        features = features - layer(contrast.common, total)
        residual = layer(block.second, layer(block.first, features).relu())
        features = (residual + layer(block.shortcut, features[..., ::2, ::2])).relu()
    return network.potential(features.mean((3, 4))).squeeze(2)
