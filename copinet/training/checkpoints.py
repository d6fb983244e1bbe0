"""The one file from which a run resumes, and from which its other files follow."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cogmodels.errors import UserError
from cogmodels.storage import Arrays, load_arrays, save_arrays
from copinet.networks.models import set_weights, weights_of
from copinet.networks.network import Network
from copinet.training.optimizers import Optimizers

CHECKPOINT = "checkpoint.safetensors"
_KIND, _VERSION = "training checkpoint", 1


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0
    # Loss and accuracy in training, each summed over the steps since the last validation.
    sums: list[float] = field(default_factory=lambda: [0.0, 0.0])
    curve: list[dict[str, Any]] = field(default_factory=list)  # a row for each validation
    best_weights: Arrays = field(default_factory=dict)

    @property
    def best(self) -> dict[str, Any]:
        return min(self.curve, key=lambda row: row["val_loss"])


def save_checkpoint(
    out: Path, run: dict[str, Any], network: Network, optimizers: Optimizers, progress: Progress
) -> None:
    numbers = dict(vars(progress))
    parts = {
        "network": weights_of(network),
        "optimizers": optimizers.state(),
        "best": numbers.pop("best_weights"),
    }
    arrays = {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}
    metadata = {"run": run, "progress": numbers}
    save_arrays(out / CHECKPOINT, arrays, kind=_KIND, version=_VERSION, metadata=metadata)


def resume(out: Path, run: dict[str, Any], network: Network, optimizers: Optimizers) -> Progress:
    """Restore the run in `out` if it is the one that `run` describes, or begin if there is none."""
    if not (out / CHECKPOINT).exists():
        return Progress()
    arrays, metadata = load_arrays(out / CHECKPOINT, kind=_KIND, version=_VERSION)
    for name, wanted in run.items():
        if (found := metadata["run"].get(name)) != wanted:
            raise UserError(
                f"{out}: holds another run, whose {name} is {found}, not {wanted}. "
                "Repeat its command to resume it, or give a new folder as --out."
            )
    parts: dict[str, Arrays] = {"network": {}, "optimizers": {}, "best": {}}
    for key, array in arrays.items():
        part, name = key.split("/")
        parts[part][name] = array
    set_weights(network, parts["network"])
    optimizers.restore(parts["optimizers"])
    return Progress(**metadata["progress"], best_weights=parts["best"])
