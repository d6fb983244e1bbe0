"""Trained networks as small files that say what they are and how they were trained."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cogmodels.errors import UserError
from cogmodels.storage import Arrays, load_arrays, save_arrays
from copinet.networks.network import Network
from copinet.networks.oneshot import Contrast, Convnet, Siamese
from copinet.networks.registry import REGISTRY
from copinet.networks.settings import MATRIX, ONE_SHOT, ConvnetSettings, Kind, OneShotSettings

# Each network's name in files, with its class and the class of its settings.
NETWORKS: dict[str, tuple[type[Network], type]] = {
    **{
        entry.network_class.__name__: (entry.network_class, type(entry.settings))
        for entry in REGISTRY.values()
    },
    "Convnet": (Convnet, ConvnetSettings),
    "Siamese": (Siamese, OneShotSettings),
    "Contrast": (Contrast, OneShotSettings),
}
WEIGHTS = Path(__file__).parents[1] / "weights"

_VERSION = 1
_SEEN = "seen images"  # beside the weights


@dataclass(frozen=True)
class Model:
    name: str
    network: Network
    training: dict[str, Any]  # its data, settings, budget and validation
    seen: np.ndarray  # uint64 [images]: hashes of a one-shot model's training images


def describe(network: Network) -> dict[str, Any]:
    return {"network": type(network).__name__, "settings": asdict(network.settings)}


def place(network: Network, device: torch.device | str) -> Network:
    return network.to(device=device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def weights_of(network: Network) -> Arrays:
    return {name: each.cpu().numpy().copy() for name, each in network.state_dict().items()}


def set_weights(network: Network, weights: Arrays) -> None:
    network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})


def save_model(
    path: Path,
    network: Network,
    weights: Arrays,
    training: dict[str, Any],
    seen: np.ndarray | None = None,
) -> None:
    """Write `weights` for `network`, in float16 but for running variances, which can exceed it."""
    halved = {name: weights[name].astype("float16") for name, _ in network.named_parameters()}
    metadata = describe(network) | {"training": training}
    arrays = weights | halved | ({_SEEN: seen} if seen is not None and len(seen) else {})
    save_arrays(path, arrays, kind=network.kind.name, version=_VERSION, metadata=metadata)


def load_model(
    name: str | Path, device: torch.device | str = "cpu", *, kind: Kind = MATRIX
) -> Model:
    """A shipped model by name, or the one in a file, ready to score. Other kinds are refused."""
    shipped = name in MATRIX.shipped + ONE_SHOT.shipped
    path = WEIGHTS / f"{name}.safetensors" if shipped else Path(name)
    if not path.is_file():
        raise UserError(
            f"{path}: no such model. Give {' or '.join(kind.shipped)}, or the model.safetensors "
            f"that `python -m copinet {kind.command}` writes."
        )
    weights, metadata = load_arrays(path, kind=kind.name, version=_VERSION)
    seen = weights.pop(_SEEN, np.empty(0, np.uint64))
    known = {title: pair for title, pair in NETWORKS.items() if pair[0].kind == kind}
    try:
        build, settings = known[metadata["network"]]
        network = build(settings(**metadata["settings"]))
        set_weights(network, weights)
        return Model(str(name), place(network, device).eval(), metadata["training"], seen)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise UserError(
            f"{path}: its weights or settings are of another network than {', '.join(known)}. "
            "Update cogmodels, or give another model."
        ) from error
