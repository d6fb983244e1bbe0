"""One update, on the fast path of the device."""

from collections.abc import Callable

import torch
from torch import Tensor, distributed, nn
from torch._functorch import config as tracing
from torch.nn.parallel import DistributedDataParallel
from torch.utils._triton import has_triton

from cogmodels.runtime import derive_seed
from copinet.networks.devices import autocast
from copinet.networks.fused_stem import TRITON_BUILDS
from copinet.networks.network import Examples, Network
from copinet.training.optimizers import Optimizers


def make_step(
    network: Network, optimizers: Optimizers, *, rank: int = 0, compiled: bool = True
) -> Callable[[int, Examples], Tensor]:
    """Gives a function from a step's number and batch to its loss and accuracy, [2].

    `compiled` turns on compilation and CUDA graphs on a GPU that Triton can build for. A CPU
    never needs a compiler.
    """
    training, device = optimizers.training, next(network.parameters()).device
    shared: nn.Module = (
        DistributedDataParallel(network) if distributed.is_initialized() else network
    )
    graphed = compiled and device.type == "cuda" and TRITON_BUILDS and has_triton()
    forward = torch.compile(shared, dynamic=False, mode="reduce-overhead") if graphed else shared

    def step(number: int, batch: Examples) -> Tensor:
        # Seeding every step leaves no random state for a checkpoint to hold.
        torch.manual_seed(derive_seed("step", training.seed, number, rank))
        if graphed:
            torch.compiler.cudagraph_mark_step_begin()
        network.train().zero_grad()
        # Compilation would assume that the backward pass is autocast too, float32 layers included.
        with autocast(device, training.precision), tracing.patch(backward_pass_autocast="off"):
            outputs = forward(*network.inputs(batch))
        loss, correct = network.objective(outputs, batch)
        loss.backward()
        optimizers.update(number)
        return torch.stack([loss.detach(), correct.float().mean()])

    return step
