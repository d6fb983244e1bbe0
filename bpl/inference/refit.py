"""Make one image's programs draw another, and from that the two-way classification score."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from bpl import motor
from bpl.inference.fitting import TOKEN, fit
from bpl.inference.posterior import Posterior
from bpl.library import Library
from bpl.program import TYPE_VARIABLES, Programs
from bpl.scoring import log_prob, pixel_weights, site_log_probs
from bpl.settings import RefitSettings

SPREAD_FLOOR = 4.0  # pixels; keeps a thin character from being stretched to match a wide one
# A refit starts blurred, to feel distant ink. Wider blurs fill the filter and lose their gradient.
FIRST_BLUR, FIRST_PIXEL_NOISE = 3.0, 0.005

Pair = tuple[Posterior, np.ndarray]  # programs, and the image that they are to draw


def _moments(image: np.ndarray) -> np.ndarray:  # [2, 2] the centre and the spread of its ink
    rows, columns = np.nonzero(image)
    ink = np.column_stack([columns, -rows])
    return np.stack([ink.mean(0), np.hypot(ink.std(0), SPREAD_FLOOR)])


def _aligned(programs: Programs, moments: Tensor) -> Programs:
    """Unwarped programs, moved from one set of moments to another [programs, 2, 2, 2]."""
    (old_centre, old_spread), (centre, spread) = moments.permute(1, 2, 0, 3)
    types, tokens = programs.types, programs.tokens
    pivot = motor.centres(types.layout, tokens, motor.place(types, tokens))
    stretch = spread / old_spread
    return programs.update(
        stretch=stretch,
        shift=centre - pivot - stretch * (old_centre - pivot),
        blur=torch.full_like(tokens.blur, FIRST_BLUR),
        pixel_noise=torch.full_like(tokens.blur, FIRST_PIXEL_NOISE),
    )


def refit_tokens(
    library: Library,
    programs: Programs,
    pairs: Sequence[Pair],
    pair: Tensor,
    settings: RefitSettings,
) -> tuple[Programs, Tensor]:
    """New tokens that draw the image of each program's `pair`, and their weighted likelihoods."""
    images = torch.from_numpy(np.stack([image for _, image in pairs]))
    images, weights = images[pair], pixel_weights(images, settings.effective_ink)[pair]
    moments = torch.from_numpy(np.array([[_moments(one.image), _moments(i)] for one, i in pairs]))
    programs = fit(
        library, _aligned(programs, moments[pair]), images, TOKEN, settings.steps, weights
    )
    return programs, weights * site_log_probs(library, programs, images, given_type=True)["image"]


def refit(
    library: Library, pairs: Sequence[Pair], settings: RefitSettings
) -> tuple[Programs, Tensor]:
    """Every pair's programs with new tokens that draw its image, and their log-probabilities.

    Each is the image's likelihood times the token's density, averaged over the sampled types.
    """
    programs = Programs.concatenate([one.programs for one, _ in pairs])
    pair = torch.repeat_interleave(torch.tensor([len(one.programs) for one, _ in pairs]))
    programs, likelihoods = refit_tokens(library, programs, pairs, pair, settings)

    types = [one.type_samples for one, _ in pairs]
    sampled = {name: torch.cat([getattr(one, name) for one in types]) for name in TYPE_VARIABLES}
    samples = len(types[0].layout) // len(pairs[0][0].programs)
    densities = log_prob(library, programs.repeat_each(samples).update(**sampled), given_type=True)
    mean_densities = densities.view(-1, samples).logsumexp(1) - math.log(samples)
    return programs, likelihoods + mean_densities


def _log_joints(posterior: Posterior, settings: RefitSettings) -> Tensor:  # [K]
    """With the image counted just as it is when another image's programs draw it."""
    weight = pixel_weights(torch.from_numpy(posterior.image), settings.effective_ink)
    return posterior.log_priors + weight * posterior.log_likelihoods


def two_way_scores(
    library: Library, classes: Sequence[Posterior], test: Posterior, settings: RefitSettings
) -> Tensor:  # [classes]
    """log P(test | class) + log P(class | test) - log P(class)."""
    pairs = [(one, test.image) for one in classes] + [(test, one.image) for one in classes]
    joints = [_log_joints(one, settings) for one, _ in pairs]
    refits = refit(library, pairs, settings)[1].split([len(one) for one in joints])
    conditionals = [
        (j.log_softmax(0) + r).logsumexp(0) for j, r in zip(joints, refits, strict=True)
    ]
    test_given_class, class_given_test = torch.stack(conditionals).view(2, -1)
    evidence = torch.stack([one.logsumexp(0) for one in joints[: len(classes)]])
    return test_given_class + class_given_test - evidence
