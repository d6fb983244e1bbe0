"""AdamW, alone or beside Muon, under a schedule that is a function of the step."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from cogmodels.storage import Arrays
from copinet.training.settings import Training


def schedule(step: int, training: Training) -> float:
    """The share of the peak learning rate: a linear rise, times a half cosine."""
    rise = min(1, (step + 1) / max(1, training.warmup * training.steps))
    return rise * (1 + math.cos(math.pi * step / training.steps)) / 2


class Optimizers:
    """For a network that is on its device, with its convolutions' channels last."""

    def __init__(self, network: nn.Module, training: Training) -> None:
        self.training = training
        self.kernels: list[Tensor] = []
        weights: list[Tensor] = []
        others: list[Tensor] = []
        for each in network.parameters():
            if training.optimizer == "muon" and each.ndim == 4 and each.shape[1] > 1:
                self.kernels.append(each)
            else:
                (weights if each.ndim > 1 else others).append(each)
        groups: list[dict[str, Any]] = [{"params": weights}, {"params": others, "weight_decay": 0}]
        decay = training.weight_decay
        adamw = torch.optim.AdamW(groups, weight_decay=decay, fused=True)
        self.parts: list[tuple[torch.optim.Optimizer, float]] = [(adamw, training.learning_rate)]
        # Muon takes only matrices, so it gets views that share the kernels' memory.
        self.matrices = [each.detach().movedim(1, 3).view(len(each), -1) for each in self.kernels]
        if self.matrices:
            muon = torch.optim.Muon(self.matrices, weight_decay=decay, momentum=0.9)
            self.parts.append((muon, training.muon_rate))

    def update(self, step: int) -> None:
        for kernel, matrix in zip(self.kernels, self.matrices, strict=True):
            assert kernel.grad is not None
            matrix.grad = kernel.grad.movedim(1, 3).flatten(1)
        for optimizer, peak in self.parts:
            for group in optimizer.param_groups:
                group["lr"] = peak * schedule(step, self.training)
            optimizer.step()

    def state(self) -> Arrays:
        return {
            f"{part}.{index}.{name}": value.cpu().numpy()
            for part, (optimizer, _) in enumerate(self.parts)
            for index, entries in optimizer.state_dict()["state"].items()
            for name, value in entries.items()
        }

    def restore(self, arrays: Arrays) -> None:
        for part, (optimizer, _) in enumerate(self.parts):
            parameters = [each for group in optimizer.param_groups for each in group["params"]]
            state: dict[int, dict[str, Tensor]] = {}
            for key, array in arrays.items():
                owner, index, name = key.split(".")
                if int(owner) == part:
                    value = torch.from_numpy(array)
                    if value.ndim:  # fused AdamW assumes its parameter's memory layout
                        value = torch.empty_like(parameters[int(index)]).copy_(value)
                    state.setdefault(int(index), {})[name] = value
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
