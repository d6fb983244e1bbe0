"""A draw from the model is a draw from every conditional of it. So if a move is right, applying it
to such draws changes the mean of no statistic, beyond Monte Carlo error."""

import pyro
import pytest
import torch
from pyro.distributions import Normal

from bpl.inference import mcmc
from bpl.inference.fitting import TOKEN
from bpl.model import generate_image
from bpl.program import LEVELS
from bpl.scoring import site_log_probs, total
from bpl.seeding import seeded


def largest_drift(library, before, after, names, images=None):
    """In standard errors, over each site's score and each moved variable's first two moments."""

    def statistics(programs):
        terms = site_log_probs(library, programs, images)
        columns = [total(programs.layout, terms, [site]) for site in terms]
        for name in names:
            value = programs.values()[name].double()
            for power in (value, value**2):
                columns.append(
                    programs.layout.total(power.view(len(value), -1).sum(1), LEVELS[name])
                )
        return torch.stack(columns)

    for name in names:
        assert (before.values()[name] != after.values()[name]).double().mean() > 0.05
    change = statistics(after) - statistics(before)
    assert change.isfinite().all()
    return (change.mean(1) / (change.std(1) / len(before) ** 0.5 + 1e-12)).abs().max()


def repeat(times, move, programs):
    with seeded(1):
        for _ in range(times):
            programs = move(programs)
    return programs


@pytest.mark.parametrize(
    ("move", "names"),
    [(mcmc.move_type, list(mcmc.OBSERVED_IN)), (mcmc.move_primitives, ["primitives"])],
)
def test_type_moves_leave_their_target_invariant(loose_library, from_prior, move, names):
    before = from_prior(loose_library, 8000)
    after = repeat(4, lambda programs: move(loose_library, programs), before)
    assert largest_drift(loose_library, before, after, names) < 4


def test_the_check_notices_a_missing_hastings_term(loose_library, from_prior, monkeypatch):
    class Forgetful(Normal):
        def log_prob(self, value):
            return 0 * value

    monkeypatch.setattr(mcmc, "Normal", Forgetful)
    before = from_prior(loose_library, 2000)
    after = repeat(4, lambda programs: mcmc.move_type(loose_library, programs), before)
    assert largest_drift(loose_library, before, after, list(mcmc.OBSERVED_IN)) > 8


@pytest.mark.parametrize("name", TOKEN)
@pytest.mark.parametrize("observed", [False, True])
def test_token_moves_leave_their_target_invariant(library, from_prior, name, observed):
    before = from_prior(library, 1000)
    with seeded(2), pyro.validation_enabled(False):
        images = generate_image(before.types, before.tokens) if observed else None
    after = repeat(8, lambda programs: mcmc.move_token(library, programs, name, images), before)
    assert largest_drift(library, before, after, [name], images) < 4


def test_type_samples_have_the_conjugate_posterior(loose_library, from_prior):
    library = loose_library
    chains = from_prior(library, 1).repeat_each(3000)
    after = repeat(2, lambda programs: mcmc.move_type(library, programs), chains)
    primitive, seen = chains.types.primitives[0], chains.tokens.token_shapes[0]
    precisions = library.shape_sds[primitive] ** -2, library.shape_noise**-2
    variance = 1 / sum(precisions)
    mean = variance * (precisions[0] * library.shape_means[primitive] + precisions[1] * seen)
    drawn = after.types.shapes.view(3000, -1, 5, 2)[:, 0]
    assert ((drawn.mean(0) - mean).abs() < 4 * (variance / 3000).sqrt()).all()
    assert ((drawn.var(0) / variance - 1).abs() < 4 * (2 / 3000) ** 0.5).all()
