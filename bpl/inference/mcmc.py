"""MCMC over types and tokens. Each move is a plain function that leaves its target invariant.

Moves over the type target P(type | token); those over the token, P(token | type, image). Every
program of a batch is its own chain, and every acceptance is decided by the model's score.
"""

import torch
from pyro.distributions import Normal
from torch import Tensor

from bpl.distributions import choose
from bpl.inference.fitting import NOISE, TOKEN, step_sizes
from bpl.library import Library
from bpl.parsing import matching
from bpl.program import LEVELS, Programs
from bpl.scoring import log_prob, site_log_probs

# Given the token and the primitives, each of these variables meets one other site, row by row.
# All of them can therefore be proposed together and accepted separately.
OBSERVED_IN = {
    "shapes": "token_shapes",
    "scales": "token_scales",
    "positions": "offsets",
    "spots": "token_spots",
}


def _accept(log_ratio: Tensor) -> Tensor:
    """Refuses where the ratio is NaN, as it can be outside the support."""
    return torch.rand_like(log_ratio).log() < log_ratio


def _rows(condition: Tensor, new: Tensor, old: Tensor) -> Tensor:
    return torch.where(condition.view(-1, *[1] * (new.ndim - 1)), new, old)


def _type_proposals(library: Library, programs: Programs) -> dict[str, Normal]:
    """Gaussians at least as wide as each variable's conditional, and about where it lies."""
    primitives, tokens = programs.types.primitives, programs.tokens
    scales = matching.scales_given_token(library, primitives, tokens.token_scales)
    moments = {
        "shapes": matching.shapes_given_token(library, primitives, tokens.token_shapes),
        "scales": (scales[0], 1.5 * scales[1]),
        "positions": (tokens.offsets, 1.2 * library.start_noise),
        "spots": (tokens.token_spots, 1.2 * library.spot_noise),
    }
    return {name: Normal(*pair, validate_args=False) for name, pair in moments.items()}


def move_type(library: Library, programs: Programs) -> Programs:
    """Metropolis-Hastings on every shape, scale, position and spot."""
    types, proposals = programs.types, _type_proposals(library, programs)
    proposed = {name: proposal.sample() for name, proposal in proposals.items()}
    before = site_log_probs(library, programs)
    after = site_log_probs(library, programs.update(**proposed))
    used = {"positions": types.independent, "spots": types.along}
    moved = {}
    for name, child in OBSERVED_IN.items():
        old, new = getattr(types, name), proposed[name]
        reverse = proposals[name].log_prob(old) - proposals[name].log_prob(new)
        gain = after[name] + after[child] - before[name] - before[child]
        accepted = _accept(gain + reverse.view(len(old), -1).sum(1)) & used.get(name, True)
        moved[name] = _rows(accepted, new, old)
    return programs.update(**moved)


def move_primitives(library: Library, programs: Programs) -> Programs:
    """Gibbs sampling: every other primitive of each chain given its neighbours, then the rest."""
    types, rank = programs.types, programs.layout.sub_stroke_rank
    likelihoods = matching.type_log_likelihoods(library, types.shapes, types.scales)
    primitives, continues = types.primitives.clone(), rank.roll(-1) > 0
    for parity in (0, 1):
        (at,) = torch.where(rank % 2 == parity)
        into = library.next_log_probs[primitives[at - 1]]
        into[rank[at] == 0] = library.first_log_probs
        onward = library.next_log_probs.T[primitives.roll(-1)[at]] * continues[at, None]
        primitives[at] = choose(likelihoods[at] + into + onward, torch.rand(len(at)))
    return programs.update(primitives=primitives)


def move_token(
    library: Library,
    programs: Programs,
    name: str,
    images: Tensor | None,
    pixel_weight: float = 1.0,
) -> Programs:
    """Random-walk Metropolis on one of `TOKEN`'s variables, for all of a program's parts at once.

    Without `images` the target is P(token | type).
    """
    old, owner = getattr(programs.tokens, name), programs.layout.owner(LEVELS[name])
    # A symmetric proposal may not depend on what it moves, so sizes come from the type's scales.
    typical = programs.update(token_scales=programs.types.scales)
    size = step_sizes(library, typical, 1e-4 if images is None else 10 * pixel_weight)[name]
    dimensions = torch.bincount(owner)[owner] * old[0].numel()
    reach = (2.4 * torch.rand(len(programs))[owner] / dimensions.sqrt()).view(
        -1, *[1] * (old.ndim - 1)
    )
    step = size * reach * torch.randn_like(old)
    if name == "token_spots":  # one that no relation uses has no density to keep it in range
        step = step * programs.types.along
    new, jacobian = (old * step.exp(), step) if name in NOISE else (old + step, 0)
    before, after = (
        log_prob(library, one, images, given_type=True, pixel_weight=pixel_weight)
        for one in (programs, programs.update(**{name: new}))
    )
    return programs.update(**{name: _rows(_accept(after - before + jacobian)[owner], new, old)})


def sweep_type(library: Library, programs: Programs) -> Programs:
    """One update of all the type's continuous variables and of its primitives."""
    return move_primitives(library, move_type(library, programs))


def sweep_token(
    library: Library, programs: Programs, images: Tensor | None = None, pixel_weight: float = 1.0
) -> Programs:
    """One update of each of the token's variables."""
    for name in TOKEN:
        programs = move_token(library, programs, name, images, pixel_weight)
    return programs
