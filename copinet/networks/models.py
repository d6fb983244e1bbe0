"""Trained networks as small files that say what they are and how they were trained."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from cogmodels.errors import UserError
from cogmodels.storage import Arrays, load_arrays, save_arrays
from copinet.networks.copinet import CoPINet
from copinet.networks.network import Network
from copinet.networks.settings import SHIPPED, CoPINetSettings

# Each network's name in files, with its class and the class of its settings.
NETWORKS: dict[str, tuple[type[Network], type]] = {"CoPINet": (CoPINet, CoPINetSettings)}
WEIGHTS = Path(__file__).parents[1] / "weights"

_KIND, _VERSION = "matrix model", 1


@dataclass(frozen=True)
class Model:
    name: str
    network: Network
    training: dict[str, Any]  # its data, settings, budget and validation


def describe(network: Network) -> dict[str, Any]:
    return {"network": type(network).__name__, "settings": asdict(network.settings)}


def place(network: Network, device: torch.device | str) -> Network:
    return network.to(device=device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def weights_of(network: Network) -> Arrays:
    return {name: each.cpu().numpy().copy() for name, each in network.state_dict().items()}


def set_weights(network: Network, weights: Arrays) -> None:
    network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})


def save_model(path: Path, network: Network, weights: Arrays, training: dict[str, Any]) -> None:
    """Write `weights` for `network`, in float16 but for running variances, which can exceed it."""
    halved = {name: weights[name].astype("float16") for name, _ in network.named_parameters()}
    metadata = describe(network) | {"training": training}
    save_arrays(path, weights | halved, kind=_KIND, version=_VERSION, metadata=metadata)


def load_model(name: str | Path, device: torch.device | str = "cpu") -> Model:
    """A shipped model by name, or the one in a file, ready to score."""
    path = WEIGHTS / f"{name}.safetensors" if name in SHIPPED else Path(name)
    if not path.is_file():
        raise UserError(
            f"{path}: no such model. Give {' or '.join(SHIPPED)}, or the model.safetensors "
            "that `python -m copinet train` writes."
        )
    weights, metadata = load_arrays(path, kind=_KIND, version=_VERSION)
    try:
        build, settings = NETWORKS[metadata["network"]]
        network = build(settings(**metadata["settings"]))
        set_weights(network, weights)
        return Model(str(name), place(network, device).eval(), metadata["training"])
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise UserError(
            f"{path}: its weights or settings are of another network than {', '.join(NETWORKS)}. "
            "Update cogmodels, or give another model."
        ) from error
