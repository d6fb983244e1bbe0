"""Where a network runs, and in what precision."""

import os

import torch

from cogmodels.errors import UserError
from copinet.networks.settings import Device, Precision


def choose_device(name: Device) -> torch.device:
    """The CPU, or the GPU that belongs to this process under torchrun."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(os.environ.get("LOCAL_RANK", 0))
    if index >= torch.cuda.device_count():
        raise UserError(f"--device {name}: torch finds no GPU number {index}. Use --device cpu.")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def autocast(device: torch.device, precision: Precision) -> torch.autocast:
    """A context for the forward pass."""
    halved = choose_precision(device, precision) == "bfloat16"
    return torch.autocast(device.type, torch.bfloat16, enabled=halved)


def choose_precision(device: torch.device, precision: Precision) -> Precision:
    """What `auto` stands for: bfloat16, unless that would be emulated."""
    if precision != "auto":
        return precision
    return "bfloat16" if _has_bfloat16(device) else "float32"


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
