"""Fit the continuous variables of a batch of programs to images, by the model's own gradient."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bpl.inference.lbfgs import minimise
from bpl.ink.constants import BLUR_RANGE, PIXEL_NOISE_RANGE
from bpl.library import Library
from bpl.parsing import matching
from bpl.program import LEVELS, TYPE_VARIABLES, Programs
from bpl.scoring import log_prob
from bpl.splines import FIRST_SPOT, LAST_SPOT, SHAPE_SIZE, SMALLEST_SCALE

MOTOR = ("token_shapes", "token_scales", "token_spots", "offsets")
NOISE = ("blur", "pixel_noise")
TOKEN = (*MOTOR, "stretch", "shift", "shear", "warp", *NOISE)
UNWARPED_PROGRAM = ("shapes", "scales", "spots", "positions", *MOTOR, *NOISE)

BOUNDS = {
    "scales": (SMALLEST_SCALE, np.inf),
    "token_scales": (SMALLEST_SCALE, np.inf),
    "spots": (FIRST_SPOT, LAST_SPOT),
    "token_spots": (FIRST_SPOT, LAST_SPOT),
    "stretch": (0.1, np.inf),
    "blur": BLUR_RANGE,
    "pixel_noise": PIXEL_NOISE_RANGE,
}
STIFFNESS = 0.5  # the likelihood's curvature, in nats, as a pixel's length of line moves a pixel
RADIUS = 18.0  # pixels from a character's centre to typical ink


def step_sizes(
    library: Library, programs: Programs, pixel_weight: Tensor | float
) -> dict[str, Tensor]:
    """Rough posterior standard deviations, which broadcast against the variables.

    Only speed depends on them. Those of `NOISE` are for logarithms.
    """
    layout, types, scales = programs.layout, programs.types, programs.tokens.token_scales
    weight = torch.as_tensor(pixel_weight).expand(len(layout))[layout.character_of_sub_stroke]
    length = weight * scales * SHAPE_SIZE  # of line, as the likelihood counts it
    of_stroke = torch.bincount(layout.stroke_of_sub_stroke, length)
    of_character = layout.total(length, "sub_stroke")

    def sd(prior_sd: Tensor, moved: Tensor, pixels: Tensor | float) -> Tensor:
        """For a variable of which one unit moves a length `moved` of line by `pixels`."""
        return (prior_sd**-2 + STIFFNESS * moved * pixels**2) ** -0.5

    stretch_sds = library.stretch_covariance.diag().sqrt()
    return {
        "shapes": matching.shapes_given_token(library, types.primitives, types.shapes)[1],
        "scales": matching.scales_given_token(library, types.primitives, types.scales)[1],
        "spots": library.spot_noise,
        "positions": library.start_noise,
        "token_shapes": sd(library.shape_noise, length / 4, scales)[:, None, None],
        "token_scales": sd(
            library.scale_noise, of_stroke[layout.stroke_of_sub_stroke] / 4, SHAPE_SIZE
        ),
        "token_spots": sd(library.spot_noise, of_stroke, 8.0),
        "offsets": sd(library.start_noise, of_stroke[:, None], 1.0),
        "stretch": sd(stretch_sds, of_character[:, None], RADIUS),
        "shift": sd(library.shift_sds, of_character[:, None], 1.0),
        "shear": sd(library.shear_sds, of_character[:, None], RADIUS),
        "warp": sd(library.warp_sd, of_character[:, None, None] / 6, 1.0),
        "blur": (0.5 * of_character) ** -0.5,
        "pixel_noise": (0.5 * of_character) ** -0.5,
    }


@dataclass(frozen=True, eq=False)
class _Packing:
    """Some of a batch's variables as one vector, each in units of its step size."""

    shapes: dict[str, torch.Size]
    unit: np.ndarray
    logarithmic: np.ndarray  # indices
    low: np.ndarray
    high: np.ndarray

    def pack(self, natural: np.ndarray) -> np.ndarray:
        vector = natural.copy()
        vector[self.logarithmic] = np.log(natural[self.logarithmic])
        return vector / self.unit

    def unpack(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The natural values, and their slopes."""
        natural, slope = vector * self.unit, self.unit.copy()
        natural[self.logarithmic] = np.exp(natural[self.logarithmic])
        slope[self.logarithmic] *= natural[self.logarithmic]
        return natural.clip(self.low, self.high), slope  # rounding could cross a bound

    def named(self, natural: np.ndarray) -> dict[str, Tensor]:
        parts = torch.from_numpy(natural).split([shape.numel() for shape in self.shapes.values()])
        return {n: p.view(self.shapes[n]) for n, p in zip(self.shapes, parts, strict=True)}


def fit(
    library: Library,
    programs: Programs,
    images: Tensor,  # [programs, 105, 105]
    free: tuple[str, ...],
    steps: int,
    pixel_weight: Tensor | float = 1.0,
) -> Programs:
    """Raise each program's joint probability with its image, changing the variables `free`."""
    values = {name: programs.values()[name] for name in free}
    given_type = not TYPE_VARIABLES.keys() & free
    images = images.contiguous()

    def flat(parts: dict) -> np.ndarray:
        arrays = (np.broadcast_to(np.asarray(parts[n]), v.shape) for n, v in values.items())
        return np.concatenate([array.ravel() for array in arrays])

    low, high = (flat({n: BOUNDS.get(n, (-np.inf, np.inf))[end] for n in free}) for end in (0, 1))
    packing = _Packing(
        {name: value.shape for name, value in values.items()},
        flat(step_sizes(library, programs, pixel_weight)),
        np.flatnonzero(flat({name: name in NOISE for name in free})),
        low,
        high,
    )
    owners = {
        n: programs.layout.owner(LEVELS[n]).view(-1, *[1] * (v.ndim - 1)) for n, v in values.items()
    }

    @torch.enable_grad()
    def objective(vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        natural, slope = packing.unpack(vector)
        leaves = {name: value.requires_grad_() for name, value in packing.named(natural).items()}
        trial = programs.update(**leaves)
        score = log_prob(library, trial, images, given_type=given_type, pixel_weight=pixel_weight)
        gradients = torch.autograd.grad(score.sum(), list(leaves.values()), materialize_grads=True)
        return -score.detach().numpy(), -torch.cat([g.flatten() for g in gradients]).numpy() * slope

    start, low, high = map(packing.pack, (flat(values), low, high))
    best = minimise(objective, start, flat(owners), low, high, steps)
    return programs.update(**packing.named(packing.unpack(best)[0]))
