"""The few numbers that are fitted to people's choices."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cogmodels.errors import UserError
from cogmodels.storage import load_arrays, save_arrays

SHIPPED = Path(__file__).parents[1] / "weights" / "rules.safetensors"

_KIND, _VERSION = "rule model", 1


@dataclass(frozen=True)
class Parameters:
    """Floats, or tensors while they are fitted. All but `noise` set the odds of holding a rule."""

    capacity: Any  # symbols of rules at which an otherwise easy rule is held half of the time
    steepness: Any  # how fast the odds fall as the rules outgrow the capacity
    clutter: Any  # against the logarithm of the number of parts in a panel
    interference: Any  # against values that other objects have too
    variety: Any  # against the logarithm of the number of values that the attribute takes
    colour: Any  # for a rule about colour
    spread: Any  # for half of the people, and against the other half
    noise: Any  # the chance of overlooking that an option breaks a held rule


def save_parameters(path: Path, parameters: Parameters, fitting: dict[str, Any]) -> None:
    arrays = {name: np.array([value], float) for name, value in asdict(parameters).items()}
    save_arrays(path, arrays, kind=_KIND, version=_VERSION, metadata=fitting)


def load_parameters(path: Path | None = None) -> Parameters:
    """The shipped ones, or those that `python -m analyses.rule_model --fit` wrote."""
    arrays, _ = load_arrays(path or SHIPPED, kind=_KIND, version=_VERSION)
    try:
        return Parameters(**{name: value.item() for name, value in arrays.items()})
    except (TypeError, ValueError) as error:
        raise UserError(
            f"{path}: holds other parameters than the model's. Fit them anew."
        ) from error
