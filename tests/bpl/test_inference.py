from functools import partial

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

import bpl
from bpl import motor
from bpl.inference.refit import refit
from bpl.inference.search import climb, rearrangements, restructurings, score_sketches
from bpl.parsing.sketches import Pen
from bpl.program import Relation
from bpl.scoring import log_prob
from bpl.work import Execution, parse_all
from cogmodels.errors import UserError

QUICK = bpl.Settings(bpl.ParseSettings(type_sweeps=1))


def ends(paths):
    return np.array([path[[0, -1]] for path in paths]) * [1, -1]


@pytest.mark.parametrize(
    ("strokes", "relations"),
    [
        ([[(25, 25), (80, 25)], [(52, 25), (52, 85)]], [Relation.ALONG]),
        ([[(25, 25), (80, 80)], [(80, 25), (25, 80)]], [Relation.INDEPENDENT]),
        ([[(25, 25), (80, 25), (25, 80), (80, 80)]], []),
        ([[(25, 30), (80, 30)], [(25, 70), (80, 70)]], [Relation.INDEPENDENT]),
    ],
)
def test_known_programs_are_recovered_with_order_and_direction(draw, strokes, relations):
    posterior = bpl.parse(draw(*strokes), settings=QUICK)
    expected = [[stroke[0], stroke[-1]] for stroke in strokes]
    np.testing.assert_allclose(ends(posterior.strokes()), expected, atol=2.5)
    assert posterior.programs.select([0]).types.relations[1:].tolist() == relations


def test_programs_sampled_from_the_prior_are_recovered():
    samples, overlaps, distances, counts = bpl.sample(20, seed=11), [], [], []
    for image, truth in zip(
        samples.images[:, 0], motor.stroke_splines(samples.programs), strict=True
    ):
        posterior = bpl.parse(image, settings=QUICK)
        redrawn = bpl.render(posterior.programs)[0]
        overlaps.append((redrawn & image).sum() / (redrawn | image).sum())
        apart = cdist(np.concatenate(motor.pen_paths(truth)), np.concatenate(posterior.strokes()))
        distances.append(max(apart.min(0).mean(), apart.min(1).mean()))
        counts.append(len(truth) in posterior.programs.layout.stroke_counts)
    # Now and then strokes run together into a blot, from which nobody could recover them.
    assert np.quantile(overlaps, 0.15) > 0.8
    assert np.quantile(distances, 0.85) < 2.5
    assert np.mean(counts) >= 0.7  # a stroke can hide under another


def test_search_restores_direction_and_order(library, sketch):
    backwards = sketch([(52, 85), (52, 25)], [(80, 25), (25, 25)])
    prior = partial(score_sketches, library, image=None, pen=Pen(1, 0.01))
    (found,) = climb([backwards], rearrangements, prior, rounds=6)
    expected = [[(25, 25), (80, 25)], [(52, 25), (52, 85)]]
    np.testing.assert_allclose(ends(motor.pen_paths(found)), expected, atol=0.5)


def test_search_merges_a_line_that_was_in_two_halves(library, sketch, draw):
    image = torch.tensor(draw([(20, 50), (80, 50)]))
    joint = partial(score_sketches, library, image=image, pen=Pen(1, 0.01))
    halves = sketch([(20, 50), (48, 50)], [(80, 50), (51, 50)])
    (found,) = climb([halves], restructurings, joint, rounds=3)
    assert [len(stroke) for stroke in found] == [1]


def test_search_offers_to_split_a_corner_but_not_to_round_it(sketch):
    options = restructurings(sketch([(25, 85), (25, 25), (80, 25)]))
    assert [[len(stroke) for stroke in one] for one in options] == [[1, 1]] * 4


def test_a_refit_finds_the_other_drawing(library, letters):
    source, target = letters["T"]
    programs, scores = refit(library, [(bpl.parse(source), target)], bpl.RefitSettings(steps=80))
    best = motor.stroke_splines(programs)[int(scores.argmax())]
    np.testing.assert_allclose(
        ends(motor.pen_paths(best)), [[(20, 35), (65, 30)], [(41, 33), (46, 80)]], atol=2.5
    )


def test_a_posterior_is_sorted_scored_by_the_model_and_saved_whole(library, letters, tmp_path):
    settings = bpl.Settings(bpl.ParseSettings(type_sweeps=2, token_sweeps=1, type_samples=3))
    posterior = bpl.parse(letters["T"][1], settings=settings)
    images = torch.tensor(posterior.image).expand(5, -1, -1)
    expected = log_prob(library, posterior.programs, images, pixel_weight=posterior.pixel_weight)
    torch.testing.assert_close(posterior.log_joints, expected)
    assert (posterior.weights.diff() <= 0).all()
    assert len(posterior.type_samples.layout) == 15

    posterior.save(tmp_path / "t.safetensors")
    loaded = bpl.Posterior.load(tmp_path / "t.safetensors")
    np.testing.assert_equal(loaded.to_arrays(), posterior.to_arrays())
    assert torch.equal(loaded.type_samples.layout.sizes, posterior.type_samples.layout.sizes)


@pytest.mark.parametrize(
    "ink",
    [
        np.s_[0, 0],
        np.s_[104, :],
        np.s_[30:70, 30:70],
        np.s_[10:100:20, 10:100:15],  # thirty strokes
        np.s_[10:90:2, 20:22],
    ],
)
def test_odd_drawings_get_finite_scores(letters, ink):
    """Parsed directly, since most of these would be refused as pictures."""
    image = np.zeros((105, 105), bool)
    image[ink] = True
    alone = Execution(1, None, False)
    (odd,) = parse_all(bpl.load_library(), [("odd", image)], QUICK.parse, 0, alone)
    result = bpl.classify([letters["L"][0], odd], [odd], settings=QUICK)
    assert np.isfinite(result.two_way_scores).all()
    assert result.choices.tolist() == [1]


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((105, 105)), "blank"),
        (np.ones((105, 105)), "blank"),
        (np.ones(784), r"shape \(784,\)"),
        (np.random.default_rng(0).random((105, 105)) < 0.2, "noise"),
    ],
)
def test_bad_arrays_are_refused_by_name(image, cause):
    with pytest.raises(UserError, match=f"scan: .*{cause}"):
        bpl.parse_images({"scan": image})
