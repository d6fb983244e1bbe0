from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import ndimage

import bpl
from analyses.hausdorff import hausdorff_distances
from bpl.generate.drawing import bounds, centred, first_that_pass, redrawn
from bpl.generate.exemplars import TRIES, _redraw, _watched
from bpl.generate.legibility import Style, topology
from bpl.generate.reuse import adapted, generate_reusing
from bpl.parsing.sketches import FITTED, to_programs
from bpl.program import Programs
from bpl.scoring import log_prob
from bpl.seeding import seeded
from cogmodels.errors import UserError


@pytest.fixture(scope="module")
def examples(letters):
    return np.stack([pair[0] for pair in letters.values()])


def spread(images):
    return hausdorff_distances(images, images).mean()


def test_exemplars_are_new_drawings_of_their_own_character(examples):
    samples = bpl.exemplars(examples, 9)
    nearest = hausdorff_distances(examples, np.concatenate(samples.images)).argmin(1)
    assert (nearest == np.repeat([0, 1, 2], 9)).mean() > 0.9
    assert len(np.unique(np.concatenate([*samples.images, examples]), axis=0)) == 30
    assert len(samples.strokes(0, 0)) == samples.programs.layout.stroke_counts[0]
    np.testing.assert_equal(bpl.exemplars(iter(examples[1:2]), 9).images[0], samples.images[1])


def test_watching_the_pen_keeps_joints_joined(library, sketch):
    square = sketch([(35, 35), (70, 35), (70, 70), (35, 70), (35, 33)])
    programs, rows = to_programs(library, [square], FITTED), torch.zeros(200, dtype=torch.long)
    with seeded(0):
        blind, watched = (draw(library, programs, rows) for draw in (redrawn, _watched))
    closed = [(topology(bpl.render(one)) == [1, 1, 0]).all(1).mean() for one in (blind, watched)]
    assert closed[0] < 0.6
    assert closed[1] == pytest.approx(1 - (1 - closed[0]) ** TRIES, abs=0.12)


def test_variation_scales_how_much_exemplars_differ(examples, tmp_path):
    low, usual, high = (
        spread(bpl.exemplars(examples[2], 20, variation=v, cache=tmp_path).images[0])
        for v in (0.2, 1, 2)
    )
    assert 2 * low < usual < high / 1.3


def test_programs_are_picked_with_weight_one_over_rank(library, sketch):
    sketches = [
        sketch(*[[(40 + 9 * n, 40), (40 + 9 * n, 60)] for n in range(k)]) for k in (1, 2, 3)
    ]
    programs, zeros = to_programs(library, sketches, FITTED), torch.zeros(3)
    posterior = bpl.Posterior(None, programs, zeros, zeros, 1, programs.repeat_each(2).types)
    with seeded(0):
        counts = _redraw([library] * 3, posterior, 3000).layout.stroke_counts
    np.testing.assert_allclose(counts.bincount()[1:] / 3000, np.array([6, 3, 2]) / 11, atol=0.03)


@pytest.mark.parametrize(
    "corners", [[(1, 1), (103, 1), (103, 103), (1, 103)], [(50, 50), (51, 50)]]
)
def test_a_drawing_that_fills_the_canvas_or_is_a_dot_can_be_copied_and_imitated(draw, corners):
    assert bpl.exemplars(draw(corners), 3).images.any((2, 3)).all()
    assert bpl.concepts([draw(corners)], 3).images.any((2, 3)).all()


def test_centring_moves_the_drawing_and_keeps_its_density(library, from_prior):
    programs = from_prior(library, 50)
    moved = centred(programs)
    low, high = bounds(moved)
    np.testing.assert_allclose((low + high) / 2 - moved.tokens.shift, [[52, -52]] * 50, atol=1e-6)
    densities = [log_prob(library, one, given_type=True) for one in (programs, moved)]
    torch.testing.assert_close(*densities)


def strokes_of(types):
    return [
        tuple(one.tolist()) for one in types.scales.split(types.layout.sub_stroke_counts.tolist())
    ]


@pytest.mark.parametrize("remembered", [0, 4])
def test_strokes_repeat_as_in_a_chinese_restaurant(library, from_prior, remembered):
    three = replace(library, stroke_count_probs=torch.eye(10).double()[2])
    one = replace(library, stroke_count_probs=torch.eye(10).double()[0])
    memory = from_prior(one, remembered, seed=1).types if remembered else None
    with seeded(0):
        types = generate_reusing(three, 4000, 2.0, memory)
    strokes, known = strokes_of(types), strokes_of(memory) if memory else []
    for rank in range(3):
        met = [strokes[n + rank] in known + strokes[n : n + rank] for n in range(0, 12000, 3)]
        assert np.mean(met) == pytest.approx(
            (remembered + rank) / (remembered + rank + 2), abs=0.03
        )
    from_memory = np.mean([stroke in known for stroke in strokes])
    assert from_memory == pytest.approx(remembered / (remembered + 2), abs=0.02)
    parent_sizes = types.layout.sub_stroke_counts[types.layout.eldest + types.parents]
    assert (types.parent_parts < parent_sizes).all()


def test_an_adapted_library_is_normalised_and_follows_its_examples(library, sketch, from_prior):
    comb = sketch([(20, 20), (80, 20)], *[[(x, 20), (x, 70)] for x in (30, 50, 70)])
    prior = adapted(library, to_programs(library, [comb] * 9, FITTED))
    for probs in (prior.first_log_probs.exp(), prior.next_log_probs.exp(), prior.position_weights):
        np.testing.assert_allclose(probs.sum(-1), 1)
    assert prior.stroke_count_probs[3] == pytest.approx((9 + library.stroke_count_probs[3]) / 10)
    programs = from_prior(prior, 500)
    assert (programs.types.primitives >= len(library.primitive_probs)).double().mean() > 0.85
    assert log_prob(prior, programs).isfinite().all()


def upright_share(images):
    """Of the ink's edges, the share that is horizontal or vertical."""
    down, across = np.gradient(ndimage.gaussian_filter(1.0 * images, (0, 1.5, 1.5)), axis=(1, 2))
    weights, angles = np.hypot(down, across), np.arctan2(down, across)
    return np.average(np.cos(4 * angles) > 0.8, weights=weights)


def test_concepts_take_the_style_of_their_examples_without_copying_them(draw, tmp_path):
    square = [
        [[(25, 25), (80, 25)], [(52, 25), (52, 80)]],
        [[(30, 20), (30, 80), (75, 80)]],
        [[(25, 25), (25, 80)], [(25, 50), (75, 50)], [(75, 25), (75, 80)]],
        [[(25, 25), (75, 25), (75, 80)], [(30, 55), (75, 55)]],
    ]
    turned = [[(np.array(s) - 52) @ [[0.6, 0.6], [-0.6, 0.6]] + 52 for s in c] for c in square]
    shares = []
    for alphabet in (square, turned):
        examples = np.stack([draw(*character) for character in alphabet])
        new = bpl.concepts(examples, 20, cache=tmp_path).images[:, 0]
        assert hausdorff_distances(examples, new).min() > 1.5
        shares.append(upright_share(new))
    plain = upright_share(bpl.concepts(examples, 20, reuse=False, cache=tmp_path).images[:, 0])
    assert shares[1] + 0.1 < plain < shares[0] - 0.1


def test_free_concepts_are_seeded_and_repeat_strokes_only_with_reuse():
    def repeats(samples):
        return len(strokes := strokes_of(samples.programs.types)) - len(set(strokes))

    reusing = bpl.concepts(count=40, seed=1)
    assert repeats(reusing) > 5
    assert repeats(bpl.concepts(count=40, reuse=False)) == 0
    np.testing.assert_equal(bpl.concepts(count=40, seed=1).images, reusing.images)
    assert (bpl.concepts(count=40, seed=2).images != reusing.images).any()


def test_specks_scribbles_scatterings_and_copies_are_not_admitted(library, sketch):
    zigzag = sketch([(25, 25), (80, 25), (25, 80), (80, 80)])
    sketches = [
        zigzag,
        sketch([(50, 50), (55, 55)]),
        sketch([(25, 25), (80, 25), (25, 27), (80, 29), (25, 31), (25, 70)]),
        sketch(*[[(25, y), (80, y)] for y in (25, 50, 75)]),
    ]
    programs = to_programs(library, sketches, FITTED)
    assert Style.of(None).admits(programs).tolist() == [True, False, False, False]
    mirrored = to_programs(library, [sketch([(80, 25), (25, 25), (25, 80), (80, 80)])], FITTED)
    both = Programs.concatenate([programs.select([0]), mirrored])
    assert Style.of(programs.select([0])).loosened(8).admits(both).tolist() == [False, True]


def test_impossible_requests_are_refused(library, examples, from_prior):
    for call, message in [
        (lambda: bpl.exemplars(examples[0], 0), "at least one"),
        (lambda: bpl.exemplars(examples[0], variation=float("nan")), "variation is nan"),
        (lambda: bpl.concepts([]), "no example"),
        (lambda: bpl.concepts([examples[0]] * 201), "over the limit"),
    ]:
        with pytest.raises(UserError, match=message):
            call()
    batch = from_prior(library, 1024)
    with pytest.raises(UserError, match="Hardly any"):
        first_that_pass(lambda _: batch, 1, lambda _: torch.zeros(1024, dtype=torch.bool))
