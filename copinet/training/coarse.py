"""Early training on shrunken panels, which costs less and carries over to full ones.

It suits networks that, like CoPINet, average their last maps and so take panels of any size.
"""

from torch import Tensor
from torch.nn.functional import interpolate

from copinet.training.settings import Training

SIDES = (40, 40, 40, 40, 48, 56, 64)  # px, for equal parts of the coarse steps


def panels_at(step: int, training: Training, panels: Tensor) -> Tensor:
    """Panels, uint8 [problems, panels, 80, 80], at the size that this step trains on."""
    if step >= training.coarse_steps:
        return panels
    side = SIDES[step * len(SIDES) // training.coarse_steps]
    exact = panels if panels.is_cpu else panels.float()  # only a CPU resizes bytes
    return interpolate(exact, side, mode="bilinear", antialias=True).round().byte()
