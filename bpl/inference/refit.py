"""Make one image's programs draw another image: new tokens of the same types."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from bpl import motor
from bpl.inference.fitting import TOKEN, fit
from bpl.inference.posterior import Posterior
from bpl.library import Library
from bpl.program import Programs
from bpl.settings import RefitSettings

SPREAD_FLOOR = 4.0  # pixels; keeps a thin character from being stretched to match a wide one
BLUR0, NOISE0 = 4.0, 0.02


def _moments(image: np.ndarray) -> np.ndarray:  # [2, 2] the centre and the spread of its ink
    rows, columns = np.nonzero(image)
    ink = np.column_stack([columns, -rows])
    return np.stack([ink.mean(0), np.hypot(ink.std(0), SPREAD_FLOOR)])


def refit(
    library: Library, pairs: Sequence[tuple[Posterior, np.ndarray]], settings: RefitSettings
) -> tuple[Programs, Tensor]:
    """Each posterior's programs with tokens fitted to its paired image, and each one's image."""
    programs = Programs.concatenate([posterior.programs for posterior, _ in pairs])
    pair = torch.repeat_interleave(torch.tensor([len(one.programs) for one, _ in pairs]))
    images = torch.from_numpy(np.stack([image for _, image in pairs]))[pair]
    moments = torch.from_numpy(np.array([[_moments(p.image), _moments(i)] for p, i in pairs]))
    (old_centre, old_spread), (centre, spread) = moments[pair].permute(1, 2, 0, 3)

    types, tokens = programs.types, programs.tokens
    pivot = motor.centres(types.layout, tokens, motor.place(types, tokens))
    stretch = spread / old_spread
    start = programs.update(
        stretch=stretch,
        shift=centre - pivot - stretch * (old_centre - pivot),
        blur=torch.full_like(tokens.blur, BLUR0),
        pixel_noise=torch.full_like(tokens.blur, NOISE0),
    )
    return fit(library, start, images, TOKEN, settings.steps, settings.pixel_weight), images
