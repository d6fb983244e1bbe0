"""The generative model: a type, a token of that type, and an image of that token.

These three functions follow the paper's GenerateType and GenerateToken, with each loop over
strokes or sub-strokes written as a plate. Calling them samples; `bpl.scoring` conditions them to
get densities and gradients. Sites have the names of the fields in `bpl.program`.
"""

import pyro
import torch
from pyro import sample
from pyro.distributions import Gamma, MultivariateNormal, Normal
from torch import Tensor

from bpl import motor
from bpl.distributions import (
    GaussianMixture,
    Interval,
    PrimitiveChains,
    Table,
    TruncatedNormal,
    UniformIndex,
)
from bpl.ink.constants import BLUR_RANGE, PIXEL_NOISE_RANGE
from bpl.ink.distribution import Ink
from bpl.library import TABULATED, Library
from bpl.program import Layout, Relation, Tokens, Types
from bpl.splines import FIRST_SPOT, LAST_SPOT


def generate_type(library: Library, count: int) -> Types:
    """Invent `count` characters."""
    with pyro.plate("types", count):
        lengths = Table(library.stroke_count_log_probs[None], torch.zeros(count, dtype=torch.long))
        stroke_counts = sample("stroke_counts", lengths)

    given = stroke_counts.clamp(max=TABULATED).repeat_interleave(stroke_counts) - 1
    strokes = pyro.plate("type_strokes", len(given))
    with strokes:
        counts = sample("sub_stroke_counts", Table(library.sub_stroke_count_log_probs, given))
    layout = Layout(stroke_counts, counts)

    with pyro.plate("type_sub_strokes", len(layout.sub_stroke_rank)):
        chains = PrimitiveChains(library.first_log_probs, library.next_log_probs, layout)
        primitives = sample("primitives", chains)
        shape = Normal(library.shape_means[primitives], library.shape_sds[primitives])
        shapes = sample("shapes", shape.to_event(2))
        scale = Gamma(library.scale_concentrations[primitives], library.scale_rates[primitives])
        scales = sample("scales", scale)

    with strokes:
        earlier = layout.stroke_rank
        first_is_independent = torch.eye(len(Relation))[Relation.INDEPENDENT]
        options = torch.stack([first_is_independent, library.relation_probs]).log()
        relations = sample("relations", Table(options, earlier.clamp(max=1)))
        independent, along = relations == Relation.INDEPENDENT, relations == Relation.ALONG

        positions = sample("positions", position_prior(library, earlier).mask(independent))
        parents = sample("parents", UniformIndex(earlier.clamp(min=1)).mask(~independent))
        parts = sample("parent_parts", UniformIndex(counts[layout.eldest + parents]).mask(along))
        spots = sample("spots", Interval(FIRST_SPOT, LAST_SPOT, len(along)).mask(along))

    return Types(layout, primitives, shapes, scales, relations, positions, parents, parts, spots)


def generate_token(library: Library, types: Types) -> Tokens:
    """Decide how each type is drawn this time."""
    count = len(types.layout)
    with pyro.plate("token_sub_strokes", len(types.scales)):
        shapes = sample("token_shapes", Normal(types.shapes, library.shape_noise).to_event(2))
        scales = sample("token_scales", TruncatedNormal(types.scales, library.scale_noise, low=0))

    with pyro.plate("token_strokes", len(types.relations)):
        spot = TruncatedNormal(types.spots, library.spot_noise, FIRST_SPOT, LAST_SPOT)
        spots = sample("token_spots", spot.mask(types.along))
        aim = types.positions * types.independent[:, None]
        offsets = sample("offsets", Normal(aim, library.start_noise).to_event(1))

    with pyro.plate("tokens", count):
        ones = torch.ones(count, 2, dtype=torch.float64)
        stretch = sample("stretch", MultivariateNormal(ones, scale_tril=library.stretch_root))
        shift = sample("shift", Normal(0 * ones, library.shift_sds).to_event(1))
        shear = sample("shear", Normal(0 * ones, library.shear_sds).to_event(1).mask(library.warps))
        flat = torch.zeros(count, motor.BUMPS, 2, dtype=torch.float64)
        warp = sample("warp", Normal(flat, library.warp_sd).to_event(2).mask(library.warps))
        blur = sample("blur", Interval(*BLUR_RANGE, count))
        pixel_noise = sample("pixel_noise", Interval(*PIXEL_NOISE_RANGE, count))

    return Tokens(shapes, scales, spots, offsets, stretch, shift, shear, warp, blur, pixel_noise)


def generate_image(types: Types, tokens: Tokens) -> Tensor:  # [characters, 105, 105] bool
    """Move the pen, and sample the pixels that it inks."""
    splines = motor.trajectories(types, tokens)
    with pyro.plate("images", len(types.layout)):
        return sample("image", Ink(splines, types.layout.sizes, tokens.blur, tokens.pixel_noise))


def model(library: Library, count: int) -> Tensor:  # [count, 105, 105] bool
    """The whole of Bayesian Program Learning's generative process."""
    types = generate_type(library, count)
    return generate_image(types, generate_token(library, types))


def position_prior(library: Library, earlier: Tensor) -> GaussianMixture:
    """Where an independent stroke begins, given how many strokes [strokes] came before it."""
    row = earlier.clamp(max=len(library.position_weights) - 1)
    return GaussianMixture(
        library.position_weights[row], library.position_means[row], library.position_sds[row]
    )
