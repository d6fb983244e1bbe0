from dataclasses import replace

import numpy as np
import pytest
import torch

import bpl
import omniglot
from bpl import motor, splines
from bpl.learning.primitives import learn_primitives
from bpl.learning.relations import learn_relations
from bpl.learning.segmentation import PenStroke, segment, split_at_pauses
from bpl.learning.variation import learn_variation
from bpl.learning.warp import learn_warp
from bpl.library import describe
from bpl.model import generate_token
from bpl.program import Programs
from bpl.seeding import seeded
from cogmodels.errors import UserError


def pen_strokes(programs):
    return [
        [
            PenStroke(path, stroke, False)
            for path, stroke in zip(motor.pen_paths(one), one, strict=True)
        ]
        for one in motor.stroke_splines(programs)
    ]


def unwarped(library):
    tiny = {
        name: 1e-8 * getattr(library, name)
        for name in ("stretch_covariance", "shear_sds", "warp_sd")
    }
    return replace(library, **tiny)


def test_strokes_are_cut_where_the_pen_pauses():
    trace = np.array([(0, 0, 0), (40, 0, 400), (40, 0, 700), (40, -30, 1000)], float)
    first, second = split_at_pauses(trace)
    np.testing.assert_allclose([first[-1], second[0], second[-1]], [(40, 0), (40, 0), (40, -30)])
    assert len(split_at_pauses(trace[[0, 1, 3]])) == 1


@pytest.mark.parametrize("times", [[0, 0, 0, 0], [0, 100, 50, 150], [0, 100, 1e15, 1e15 + 100]])
def test_odd_clocks_keep_the_path(times):
    (stroke,) = segment([np.column_stack([[0, 20, 21, 60], np.zeros(4), times])])
    points = splines.evaluate(stroke.controls)
    np.testing.assert_allclose([points[0, 0], points[-1, -1]], [(0, 0), (60, 0)], atol=1)


def test_a_single_point_is_a_dot():
    (stroke,) = segment([np.array([[5.0, -7, 0]])])
    assert stroke.is_dot
    np.testing.assert_allclose(splines.evaluate(stroke.controls)[0, 9], (5, -7))


def test_known_primitives_and_transitions_are_recovered(sketch):
    rng, strokes = np.random.default_rng(0), []
    right, down = sketch([(0, 0), (42, 0)])[0][0], sketch([(0, 0), (0, 21)])[0][0]
    for _ in range(1500):
        chain = [right, down if rng.random() < 0.8 else right]
        controls = np.array(chain) * rng.gamma(100, 0.01, (2, 1, 1)) + rng.normal(0, 0.3, (2, 5, 2))
        strokes.append(PenStroke(np.empty((0, 2)), controls, False))
    learned, scores = learn_primitives(strokes, np.arange(1500), 0, cache=None, workers=1)
    assert len(learned["primitive_probs"]) <= max(scores, key=scores.get)

    # A primitive may come out as several clusters.
    goes_down = np.ptp(learned["shape_means"][..., 1], axis=1) > 50
    first = np.exp(learned["first_log_probs"])
    assert first[~goes_down].sum() > 0.99
    assert (first @ np.exp(learned["next_log_probs"]))[goes_down].sum() == pytest.approx(
        0.8, abs=0.04
    )
    scales = learned["scale_concentrations"] / learned["scale_rates"]
    for chosen, scale in ((goes_down, 0.2), (~goes_down, 0.4)):
        mean = np.average(scales[chosen], weights=learned["primitive_probs"][chosen])
        assert mean == pytest.approx(scale, rel=0.03)


def test_known_relations_are_recovered(library, from_prior):
    truth = {"relation_probs": [0.3, 0.15, 0.2, 0.35], "start_noise": [1.5, 0.8]}
    known = replace(unwarped(library), **{n: torch.tensor(v).double() for n, v in truth.items()})
    learned = learn_relations(pen_strokes(from_prior(known, 2000)), seed=0)
    np.testing.assert_allclose(learned["relation_probs"], truth["relation_probs"], atol=0.035)
    np.testing.assert_allclose(learned["start_noise"], truth["start_noise"], rtol=0.1)
    np.testing.assert_allclose(
        learned["position_weights"][0] @ learned["position_means"][0],
        library.position_weights[0] @ library.position_means[0],
        atol=1.5,
    )


def test_known_token_noise_is_recovered(library):
    truth = {"shape_noise": 2.0, "scale_noise": 0.02, "spot_noise": 0.2, "start_noise": [0.1, 0.1]}
    truth |= {"shift_sds": [6.0, 3.5]}  # motor noise also moves the centre, by a pixel or so
    known = replace(unwarped(library), **{n: torch.tensor(v).double() for n, v in truth.items()})
    types = bpl.sample(150, library=known).programs.repeat_each(6).types
    with seeded(0):
        programs = Programs(types, generate_token(known, types))
    drawings = list(zip(bpl.render(programs), pen_strokes(programs), strict=True))
    drawings = [drawings[n : n + 6] for n in range(0, 900, 6)]
    learned = learn_variation([one for one in drawings if all(image.any() for image, _ in one)])
    # Fitting the warp and the shapes' size absorbs some of the noise, so the match is loose.
    for name in ("shape_noise", "scale_noise", "spot_noise", "shift_sds"):
        np.testing.assert_allclose(learned[name], truth[name], rtol=0.3, err_msg=name)


def test_known_warps_are_recovered():
    rng, pairs = np.random.default_rng(0), []
    for _ in range(500):
        points = rng.uniform(-35, 35, (30, 2))
        heights = motor.bumps(torch.tensor(points)).numpy()
        pairs.append(
            [
                points
                + points[:, ::-1] * rng.normal(0, [0.15, 0.05])
                + heights @ rng.normal(0, 2.5, (motor.BUMPS, 2))
                + rng.normal(0, 0.7, points.shape)
                for _ in range(2)
            ]
        )
    learned = learn_warp(pairs)
    np.testing.assert_allclose(learned["shear_sds"], [0.15, 0.05], rtol=0.15)
    assert learned["warp_sd"] == pytest.approx(2.5, rel=0.1)


def test_the_shipped_library_is_what_learning_gives(data_folder, library):
    learned = bpl.learn_library(omniglot.load_drawings("small", strokes=True))
    assert learned.origin["data_fingerprint"] == library.origin["data_fingerprint"]
    expected, got = describe(library), describe(learned)
    # Rounding differs between processors, and clustering magnifies it.
    assert got.pop("primitives") == pytest.approx(expected.pop("primitives"), rel=0.3)
    for name in got:
        np.testing.assert_allclose(got[name], expected[name], rtol=0.02, err_msg=name)


def test_too_little_data_is_refused(data_folder):
    drawings = omniglot.load_drawings("small1", strokes=True)
    with pytest.raises(UserError, match="too few to learn from"):
        bpl.learn_library(drawings[:40])
    with pytest.raises(UserError, match="each drawn by several people"):
        bpl.learn_library(drawings[::20])
    with pytest.raises(UserError, match="no pen trace"):
        bpl.learn_library([replace(drawings[0], strokes=None)])


@pytest.mark.parametrize(
    ("units", "cause"),
    [([1, -1, 1], "do not lie on"), ([1, 1, 1e-3], "milliseconds"), ([1, 1, 1e3], "milliseconds")],
)
def test_traces_in_other_units_are_refused(draw, units, cause):
    trace = np.linspace((20, -30, 0), (80, -60, 900), 30)
    drawing = omniglot.Drawing("a", "c", 1, "c_1", draw([(20, 30), (80, 60)]), (trace * units,))
    with pytest.raises(UserError, match=cause):
        bpl.learn_library([drawing])
