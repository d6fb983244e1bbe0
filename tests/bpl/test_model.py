import numpy as np
import pyro
import pytest
import torch
from scipy import stats
from scipy.interpolate import BSpline

import bpl
from bpl import motor, splines
from bpl.distributions import GaussianMixture, TruncatedNormal
from bpl.inference.fitting import TOKEN, UNWARPED_PROGRAM
from bpl.model import model
from bpl.parsing.sketches import Pen, to_programs
from bpl.program import LEVELS, Programs, Relation
from bpl.scoring import log_prob, pixel_weights, site_log_probs
from bpl.seeding import seeded
from cogmodels.errors import UserError

RARE = 1e-4  # the p-value below which a seeded sample is taken not to fit


def truncated(mean, sd, low, high):
    return stats.truncnorm((low - mean) / sd, (high - mean) / sd, mean, sd)


def by_hand(library, program):
    """One program's log-probability, by loops and scipy."""
    p = {name: value.numpy() for name, value in library.tensors().items()}
    v = {name: value.numpy() for name, value in program.values().items()}
    (count,), s = v["stroke_counts"], 0
    total = float(library.stroke_count_log_probs[count])
    for i, parts in enumerate(v["sub_stroke_counts"]):
        total += float(library.sub_stroke_count_log_probs[min(count, 10) - 1, parts])
        for j in range(parts):
            z, shape, scale = v["primitives"][s], v["shapes"][s], v["scales"][s]
            total += (
                p["next_log_probs"][v["primitives"][s - 1], z] if j else p["first_log_probs"][z]
            )
            total += stats.norm(p["shape_means"][z], p["shape_sds"][z]).logpdf(shape).sum()
            total += stats.gamma(p["scale_concentrations"][z], 0, 1 / p["scale_rates"][z]).logpdf(
                scale
            )
            total += stats.norm(shape, p["shape_noise"]).logpdf(v["token_shapes"][s]).sum()
            total += truncated(scale, p["scale_noise"], 0, np.inf).logpdf(v["token_scales"][s])
            s += 1
        relation, aim, row = v["relations"][i], 0, min(i, 2)
        total += np.log(p["relation_probs"][relation]) if i else 0
        if relation == Relation.INDEPENDENT:
            aim = v["positions"][i]
            bumps = stats.norm(p["position_means"][row], p["position_sds"][row]).pdf(aim).prod(1)
            total += np.log(p["position_weights"][row] @ bumps)
        else:
            total -= np.log(i)
        if relation == Relation.ALONG:
            total -= np.log(4 * v["sub_stroke_counts"][v["parents"][i]])
            total += truncated(v["spots"][i], p["spot_noise"], 2, 6).logpdf(v["token_spots"][i])
        total += stats.norm(aim, p["start_noise"]).logpdf(v["offsets"][i]).sum()
    total += stats.multivariate_normal([1, 1], p["stretch_covariance"]).logpdf(v["stretch"][0])
    for name, sd in (("shift", "shift_sds"), ("shear", "shear_sds"), ("warp", "warp_sd")):
        total += stats.norm(0, p[sd]).logpdf(v[name]).sum()
    return total - np.log(15.5) - np.log(0.4999)


def test_scores_match_a_calculation_by_hand(library, from_prior):
    programs = from_prior(library, 40)
    assert set(programs.types.relations.tolist()) >= {0, 2, 3}
    expected = [by_hand(library, programs.select([n])) for n in range(40)]
    np.testing.assert_allclose(log_prob(library, programs), expected, atol=1e-5)


def test_pyros_own_handlers_give_the_same_score(library):
    with seeded(0):
        trace = pyro.poutine.trace(model).get_trace(library, 5)
    values = {name: trace.nodes[name]["value"] for name in [*LEVELS, "image"]}
    score = log_prob(library, Programs.from_values(values), values["image"])
    assert float(trace.log_prob_sum()) == pytest.approx(float(score.sum()))
    assert set(site_log_probs(library, Programs.from_values(values), values["image"])) == set(
        values
    )


def assert_counts_fit(values, probs):
    expected = np.asarray(probs) / np.asarray(probs).sum() * len(values)
    seen, common = np.bincount(values, minlength=len(expected)), expected > 5
    seen, expected = (np.append(x[common], x[~common].sum() + 1) for x in (seen, expected))
    assert stats.chisquare(seen, expected).pvalue > RARE


def test_discrete_samplers_match_their_densities(loose_library, from_prior):
    library, types = loose_library, from_prior(loose_library, 20_000).types
    layout, rank = types.layout, types.layout.sub_stroke_rank
    assert_counts_fit(layout.stroke_counts, library.stroke_count_log_probs.exp())
    for count in (1, 3):
        chosen = layout.stroke_counts[layout.character_of_stroke] == count
        probs = library.sub_stroke_count_log_probs[count - 1].exp()
        assert_counts_fit(layout.sub_stroke_counts[chosen], probs)
    assert_counts_fit(types.primitives[rank == 0], library.first_log_probs.exp())
    for before in range(3):
        chosen = (rank > 0) & (types.primitives.roll(1) == before)
        assert_counts_fit(types.primitives[chosen], library.next_log_probs[before].exp())
    assert types.independent[layout.stroke_rank == 0].all()
    assert_counts_fit(types.relations[layout.stroke_rank > 0], library.relation_probs)
    assert_counts_fit(types.parents[layout.stroke_rank == 3], np.ones(3))
    of_three = layout.sub_stroke_counts[layout.eldest + types.parents] == 3
    assert_counts_fit(types.parent_parts[of_three], np.ones(3))


def test_continuous_samplers_match_their_densities(loose_library, from_prior):
    library, programs = loose_library, from_prior(loose_library, 3000)
    t, k, z = programs.types, programs.tokens, programs.types.primitives
    aim = t.positions * t.independent[:, None]
    for values, distribution in [
        (t.shapes, stats.norm(library.shape_means[z], library.shape_sds[z])),
        (t.scales, stats.gamma(library.scale_concentrations[z], 0, 1 / library.scale_rates[z])),
        (t.spots, stats.uniform(2, 4)),
        (k.token_shapes, stats.norm(t.shapes, library.shape_noise)),
        (k.token_scales, truncated(t.scales, library.scale_noise, 0, np.inf)),
        (k.token_spots, truncated(t.spots, library.spot_noise, 2, 6)),
        (k.offsets, stats.norm(aim, library.start_noise)),
        (k.stretch[:, 1], stats.norm(1, library.stretch_covariance[1, 1].sqrt())),
        (k.shift, stats.norm(0, library.shift_sds)),
        (k.shear, stats.norm(0, library.shear_sds)),
        (k.warp, stats.norm(0, library.warp_sd)),
        (k.blur, stats.uniform(0.5, 15.5)),
        (k.pixel_noise, stats.uniform(1e-4, 0.4999)),
    ]:
        assert stats.kstest(distribution.cdf(values).ravel(), "uniform").pvalue > RARE


def test_start_positions_match_their_density(library):
    torch.manual_seed(0)
    parts = [library.position_weights, library.position_means, library.position_sds]
    drawn = GaussianMixture(*(one[[1] * 20_000] for one in parts)).sample()
    centres = torch.arange(-99.5, 200).double()
    density = GaussianMixture(*(one[[1]] for one in parts)).log_prob(
        torch.cartesian_prod(centres, -centres)[:, None]
    )
    cells = density.exp().view(30, 10, 30, 10).sum((1, 3))
    assert float(cells.sum()) == pytest.approx(1, abs=1e-4)
    column, row = ((drawn * torch.tensor([1, -1]) + 100) // 10).long().T
    assert_counts_fit(column * 30 + row, cells.flatten())


def test_values_outside_the_support_score_minus_infinity(library, from_prior):
    programs = from_prior(library, 3)
    for name, value in [
        ("scales", -0.1),
        ("token_scales", -0.1),
        ("blur", 0.4),
        ("pixel_noise", 0.6),
    ]:
        bad = programs.values()[name].clone()
        bad[0] = value
        scores = log_prob(library, programs.update(**{name: bad}))
        assert scores[0] == -np.inf
        assert scores[1:].isfinite().all()
    spot = TruncatedNormal(torch.tensor([5.9]), torch.tensor(1.0), 2, 6)
    assert spot.log_prob(torch.tensor([6.1])) == -np.inf


def test_thirty_strokes_are_unlikely_but_possible(library, sketch):
    dashes = [
        [(10 + 15 * (n % 6), 10 + 15 * (n // 6)), (18 + 15 * (n % 6), 12 + 15 * (n // 6))]
        for n in range(30)
    ]
    assert log_prob(library, to_programs(library, [sketch(*dashes)], Pen(1, 0.1))).isfinite()
    probs = library.stroke_count_log_probs.exp()
    assert float(probs.sum()) == pytest.approx(1)
    assert 0 < probs[30] < probs[11] < probs[10] < 0.01


def test_the_basis_is_scipys_b_spline():
    spots = np.linspace(2, 6, 41)
    elements = [BSpline.basis_element(np.arange(i, i + 5), extrapolate=False) for i in range(5)]
    weights = np.nan_to_num(np.column_stack([element(spots) for element in elements]))
    expected = weights / weights.sum(1, keepdims=True)
    np.testing.assert_allclose(splines.even_basis(41), expected, atol=1e-12)


def test_strokes_begin_where_their_relations_say(loose_library, from_prior):
    programs = from_prior(loose_library, 200)
    types, tokens, layout = programs.types, programs.tokens, programs.layout
    strokes = motor.place(types, tokens).split(layout.sub_stroke_counts.tolist())

    def point(stroke, part, spot):
        return splines.basis(torch.as_tensor(spot).double()) @ strokes[stroke][part]

    for i, stroke in enumerate(strokes):
        parent = layout.eldest[i] + types.parents[i]
        attachment = {
            Relation.INDEPENDENT: 0,
            Relation.START: point(parent, 0, 2),
            Relation.END: point(parent, -1, 6),
            Relation.ALONG: point(parent, types.parent_parts[i], tokens.token_spots[i]),
        }[int(types.relations[i])]
        torch.testing.assert_close(point(i, 0, 2), attachment + tokens.offsets[i])
        for part in range(1, len(stroke)):
            torch.testing.assert_close(point(i, part, 2), point(i, part - 1, 6))


def test_the_affine_warp_acts_about_the_centre_of_mass(library, sketch):
    cross = to_programs(library, [sketch([(30, 50), (70, 50)], [(50, 30), (50, 70)])], Pen(1, 0.1))
    warp = {"stretch": [2, 0.5], "shear": [0.1, 0], "shift": [3, -4]}
    warped = cross.update(**{name: torch.tensor([value]).double() for name, value in warp.items()})
    ends = [path[[0, -1]] for path in motor.pen_paths(motor.stroke_splines(warped)[0])]
    np.testing.assert_allclose(ends, [[(13, -54), (93, -54)], [(55, -44), (51, -64)]], atol=0.2)


@pytest.mark.parametrize("name", sorted({*TOKEN, *UNWARPED_PROGRAM}))
def test_gradients_match_finite_differences(library, name):
    samples = bpl.sample(24, library=library, seed=1)
    programs = samples.programs.update(blur=torch.full([24], 2.0).double())
    images = torch.tensor(samples.images[:, 0]).roll(2, 1)
    value = programs.values()[name].clone().requires_grad_()
    direction = torch.randn(value.shape, generator=torch.Generator().manual_seed(0)).double()
    direction *= {"token_shapes": 3, "offsets": 1, "shift": 1, "warp": 1, "blur": 1}.get(name, 0.02)

    def score(value):
        return log_prob(library, programs.update(**{name: value}), images)

    (gradient,) = torch.autograd.grad(score(value).sum(), value)
    exact = programs.layout.total((gradient * direction).view(len(value), -1).sum(1), LEVELS[name])
    numeric = (score(value + 0.001 * direction) - score(value - 0.001 * direction)).detach() / 0.002
    # The score has small jumps, where a sub-stroke gains a point.
    assert exact.abs().max() > 0
    assert (
        torch.isclose(exact, numeric, rtol=0.03, atol=0.02 * exact.abs().mean().item()).sum() >= 20
    )


def test_selecting_and_joining_batches_keeps_scores(library, from_prior):
    programs = from_prior(library, 10)
    mixed = Programs.concatenate([programs.select([7, 2]), programs.select([2, 9, 0])])
    torch.testing.assert_close(
        log_prob(library, mixed), log_prob(library, programs)[[7, 2, 2, 9, 0]]
    )


def test_an_image_never_counts_for_more_than_its_pixels():
    images = torch.zeros(2, 105, 105, dtype=torch.bool)
    images[0, :2, :25], images[1, :8, :50] = True, True
    assert pixel_weights(images, 100).tolist() == [1, 0.25]


def test_samples_are_seeded_whole_and_share_their_type(library):
    state = torch.get_rng_state()
    samples = bpl.sample(50, tokens=4, library=library, seed=3)
    assert torch.equal(state, torch.get_rng_state())
    assert samples.images.shape == (50, 4, 105, 105)
    assert samples.images.any((2, 3)).all()
    assert (samples.images == bpl.sample(50, tokens=4, seed=3).images).all()
    assert (samples.images != bpl.sample(50, tokens=4, seed=4).images).any()
    first, last = (samples.programs.select(range(n, 200, 4)) for n in (0, 3))
    assert torch.equal(first.types.shapes, last.types.shapes)
    assert (first.tokens.token_shapes != last.tokens.token_shapes).all()


@pytest.mark.parametrize(("count", "tokens"), [(0, 1), (1, -1), (10**6, 1)])
def test_impossible_sample_sizes_are_refused(count, tokens):
    with pytest.raises(UserError, match="at least one"):
        bpl.sample(count, tokens=tokens)
