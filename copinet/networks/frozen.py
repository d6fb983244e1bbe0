"""A network as a fast function, for when its weights are settled."""

from collections.abc import Callable
from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from copinet.networks.devices import autocast, choose_precision
from copinet.networks.layers import Convolution, as_images, as_maps
from copinet.networks.settings import Precision

_BATCH_SIZES = {"cpu": 16, "cuda": 256}  # on a CPU, larger batches fall out of the cache


def freeze(network: nn.Module, precision: Precision = "auto") -> Callable[..., Tensor]:
    """The network in evaluation, from inputs [count, ...] on any device to scores [count, ...].

    The function has its own copy of the weights as they are now, with the batch norms folded in.
    The network itself holds nothing folded, so it has nothing that could go stale.
    """
    copy = deepcopy(network).eval().requires_grad_(False)
    weight = next(copy.parameters())
    device = weight.device
    dtype = torch.bfloat16 if choose_precision(device, precision) == "bfloat16" else weight.dtype
    for name, layer in list(copy.named_modules()):
        if type(layer) is Convolution:  # a subclass may compute something else
            layer.conv = fuse_conv_bn_eval(layer.conv, layer.norm).to(dtype)
            layer.add_module("norm", nn.Identity())
            if _has_onednn(device, dtype):
                copy.set_submodule(name, _OneDNNConvolution(layer.conv))

    def scores(*inputs: Tensor) -> Tensor:
        with torch.no_grad(), autocast(device, precision):
            parts = [each.to(device).split(_BATCH_SIZES[device.type]) for each in inputs]
            return torch.cat([copy(*part) for part in zip(*parts, strict=True)])

    return scores


def _has_onednn(device: torch.device, dtype: torch.dtype) -> bool:
    x86 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if not (x86 and torch.backends.mkldnn.is_available()):
        return False
    if dtype == torch.bfloat16:
        return torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return dtype == torch.float32


class _OneDNNConvolution(nn.Module):
    """A folded `Convolution` as one call, with its weights already in oneDNN's order."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = conv
        self.geometry = conv.padding, conv.stride, conv.dilation, conv.groups
        self.packed: dict[torch.Size, Tensor] = {}  # the best order depends on the input's shape

    def forward(self, maps: Tensor, *, plus: Tensor | None = None, relu: bool = False) -> Tensor:
        onednn, weight = torch.ops.mkldnn, self.conv.weight
        images, last = as_images(maps.to(weight.dtype)), "relu" if relu else "none"
        if images.shape not in self.packed:
            order = onednn._reorder_convolution_weight
            self.packed[images.shape] = order(weight, *self.geometry, images.shape)
        convolution = self.packed[images.shape], self.conv.bias, *self.geometry
        if plus is None:
            result = onednn._convolution_pointwise(images, *convolution, last, [], "")
        else:
            added = as_images(plus.to(weight.dtype))
            result = onednn._convolution_pointwise.binary(
                images, added, *convolution, "add", None, last if relu else None, [], ""
            )
        return as_maps(result, maps)
