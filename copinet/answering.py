"""Any matrix model's answers to picture items."""

from collections.abc import Iterable

import numpy as np
from PIL import Image
from scipy.special import log_softmax

from cogmodels.errors import UserError
from copinet.networks.settings import Device, Precision
from copinet.pictures.items import PictureItem
from copinet.problems.settings import SIDE

RULES = "rules"  # the rule model's name


def with_defaults(
    model: str | None, device: Device, precision: Precision, *, pictures: bool
) -> tuple[str, Precision]:
    """The model and precision that a command uses. The networks know only RAVEN's look."""
    from copinet.networks.devices import choose_device, choose_precision

    model = model or (RULES if pictures else "rowcontrast")
    return model, "float32" if model == RULES else choose_precision(
        choose_device(device), precision
    )


def option_log_probs(
    model: str,
    items: Iterable[PictureItem],
    *,
    device: Device = "auto",
    precision: Precision = "float32",
) -> list[np.ndarray]:  # [options] for each item
    """The log-probability of each option, by the rule model, a shipped network or one in a file.

    Options can tie: count that as a draw among the best, not as a choice of the first.
    """
    if model == RULES:
        from copinet.induction.solver import solve

        return [solve(item).log_probs for item in items]

    import torch

    from copinet.networks.devices import choose_device
    from copinet.networks.frozen import freeze
    from copinet.networks.models import load_model
    from copinet.problems.layouts import CONFIGURATION_NAMES
    from copinet.problems.records import Batch

    network = load_model(model, choose_device(device)).network
    frozen, answers = freeze(network, precision), []
    for item in items:
        known = item.configuration in CONFIGURATION_NAMES
        network.require(CONFIGURATION_NAMES if known else ("pictures",))
        kind = torch.tensor([CONFIGURATION_NAMES.index(str(item.configuration)) if known else 0])
        options = _grey(item.options)
        panels = torch.from_numpy(np.concatenate([_grey(item.context), options]))[None]
        scores = frozen(*network.inputs(Batch(panels, kind, kind, kind, [item.name])))[0]
        if not scores.isfinite().all():
            raise UserError(f"{model}: its scores for {item.name} are not finite. Train it anew.")
        answers.append(log_softmax(scores.double().cpu().numpy()))
    return answers


def _grey(panels: np.ndarray) -> np.ndarray:  # uint8 [panels, height, width, 3] -> [panels, 80, 80]
    """As the networks saw RAVEN's files."""
    from copinet.problems.sprites import resize  # loads torch

    images = (Image.fromarray(panel).convert("L") for panel in panels)
    return np.stack([resize(np.asarray(each), SIDE) for each in images])
