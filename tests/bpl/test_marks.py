from dataclasses import replace

import numpy as np
import pytest
import torch

import bpl
from bpl import motor
from bpl.inference.second_look import contenders, votes
from bpl.learning import likelihood as learning
from bpl.marks import variation
from bpl.marks.alignment import align, mismatch
from bpl.marks.evidence import gather
from bpl.marks.likelihood import turned
from bpl.marks.outline import outline
from bpl.marks.points import END, JUNCTION, LOOP, SMALL, read_marks
from bpl.marks.surroundings import LIES, RADII, TOWARDS, WINDOW, surroundings
from bpl.settings import ROUGH_PARSE
from cogmodels.errors import UserError
from omniglot import Drawing, image_hashes


@pytest.fixture(scope="module")
def outlined(library):
    def make(image, library=library):
        programs = bpl.parse(image, library=library, settings=bpl.MODELS["bpl-quick"]).programs
        return outline(library, image, programs, 0)

    return make


def test_marks_know_ends_junctions_loops_and_dots(draw):
    box = [(20, 20), (50, 20), (50, 50), (20, 50), (20, 20)]
    marks, frame = read_marks(draw(box, [(35, 50), (35, 90)], [(85, 30), (85, 31)]))
    x, y = marks.points * frame.unit[:, None] + frame.centre[:, None]
    dot, stem = x > 80, y < -62
    assert (dot.sum(), marks.traits[END, ~dot].sum(), marks.traits[JUNCTION].sum()) == (1, 1, 3)
    assert marks.traits[SMALL, dot] > 0.9 > 0.1 > marks.traits[SMALL, ~dot].max()
    assert marks.traits[LOOP, (y > -45) & ~dot].all()
    assert not marks.traits[LOOP, stem].any()
    assert marks.lengths.sum() * np.sqrt(frame.unit.prod()) == pytest.approx(160, rel=0.06)


def test_a_blot_and_a_speck_are_both_one_mark():
    rows, columns = np.ogrid[:105, :105]
    for radius in 1, 7:
        marks, _ = read_marks(np.hypot(rows - 50, columns - 40) <= radius)
        assert marks.points.shape == (2, 1)


def test_surroundings_are_moments_about_each_point(letters):
    marks, _ = read_marks(letters["Z"][1])
    at = np.random.default_rng(0).uniform(-25, 25, (2, 30)).astype(np.float32)
    seen = surroundings(marks, marks.points, at)
    offsets = [1, 1j] @ marks.points - ([1, 1j] @ at)[:, None]
    for window, radius in zip(seen.reshape(-1, WINDOW, 30), RADII, strict=True):
        weights = marks.lengths * (1 - np.abs(offsets / radius) ** 2 / 8).clip(min=0) ** 4
        for row, power, scale in (TOWARDS, 1, 3), (LIES, 2, 2):
            moment = (weights * (offsets / radius) ** power).sum(1) / (weights.sum(1) + radius)
            np.testing.assert_allclose([1, 1j] @ window[row : row + 2], scale * moment, atol=1e-3)


def test_the_mismatch_has_the_gradient_that_it_reports(letters):
    source, target = (read_marks(image)[0] for image in letters["T"])
    generator = np.random.default_rng(0)
    unlike = generator.uniform(0, 4, (len(source.weights), len(target.weights))).astype(np.float32)

    def cost(moved):
        covers = mismatch(source, moved.astype(np.float32), target, unlike, 3.0)[:2]
        pairs = zip(covers, (source, target), strict=True)
        return -sum(np.average(np.log(cover), weights=marks.weights) for cover, marks in pairs)

    gradient = mismatch(source, source.points, target, unlike, 3.0)[2]
    for step in 0.05 * generator.normal(size=(5, *gradient.shape)):
        change = (cost(source.points + step) - cost(source.points - step)) / 2
        assert change == pytest.approx((gradient * step).sum(), rel=0.02, abs=1e-5)


def test_modes_have_the_variance_that_the_library_gives(library, letters):
    """With nothing but the shift left, there are two modes, and their sizes are known."""
    noises = {name: 1e-6 * getattr(library, name) for name in variation.BETWEEN_TOKENS}
    shifting = replace(library, **noises | {"shift_sds": torch.tensor([10.0, 4.0]).double()})
    image = letters["L"][0]
    one = outline(shifting, image, bpl.parse(image, settings=bpl.Settings(ROUGH_PARSE)).programs, 0)
    expected = variation.BETWEEN_TOKENS["shift_sds"] * np.array([10, 4]) / read_marks(image)[1].unit
    np.testing.assert_allclose(np.sqrt(one.variances[:-3:-1]), expected, rtol=0.15)
    assert one.variances[:-2].max() < 1e-2


def test_separate_strokes_move_apart_and_one_stroke_holds_together(library, draw):
    image = draw([(25, 20), (25, 85)], [(80, 20), (80, 85)])
    noises = {name: 1e-6 * getattr(library, name) for name in variation.BETWEEN_TOKENS}
    starts = replace(library, **noises | {"start_noise": library.start_noise})
    programs = bpl.parse(image, settings=bpl.Settings(ROUGH_PARSE)).programs.select([0])
    assert len(motor.stroke_splines(programs)[0]) == 2
    one = outline(starts, image, programs, 0)
    left = one.marks.points[0] < 0
    together = np.corrcoef(one.modes[:, : len(left)].T)
    assert together[left][:, left].min() > 0.99
    assert np.abs(together[left][:, ~left]).max() < 0.3


def test_alignment_recovers_a_token(outlined, letters):
    one = outlined(letters["Z"][0])
    token = np.random.default_rng(1).normal(size=len(one.modes)).astype(np.float32)
    target = one.marks._replace(points=one.marks.points + (token @ one.modes).reshape(2, -1))
    seen = surroundings(target, target.points, target.points)
    moved = align(one.marks, one.seen, one.modes, one.variances, target, seen, 16)[1]
    before, after = (np.hypot(*(at - target.points)).mean() for at in (one.marks.points, moved))
    assert after < 0.3 * before


@pytest.mark.parametrize(
    "matrix", [[[0, -1], [1, 0]], [[-1, 0], [0, 1]], [[0.8, 0.6], [0.6, -0.8]]]
)
def test_turning_the_evidence_equals_turning_the_marks(outlined, letters, matrix):
    matrix = np.array(matrix, np.float32)

    def turn(one):
        marks = one.marks._replace(points=matrix @ one.marks.points)
        modes = (matrix @ one.modes.reshape(len(one.modes), 2, -1)).reshape(one.modes.shape)
        return one._replace(
            marks=marks, seen=surroundings(marks, marks.points, marks.points), modes=modes
        )

    pair = outlined(letters["T"][1]), outlined(letters["Z"][1])
    expected = gather([tuple(map(turn, pair))], 8).local
    np.testing.assert_allclose(gather([pair], 8).local @ turned(matrix).T, expected, atol=0.02)


def test_scores_are_the_same_whichever_image_is_the_class(outlined, letters):
    a, b = map(outlined, letters["L"])
    scores = bpl.load_likelihood()(gather([(a, b), (b, a)], 16))
    assert scores[0].item() == pytest.approx(scores[1].item(), abs=1e-4)


@pytest.fixture(scope="module")
def alphabet():
    images = bpl.sample(6, tokens=3, seed=2).images
    return [
        Drawing("generated", f"character{c}", d, f"{c}_{d}", images[c, d], None)
        for c, d in np.ndindex(6, 3)
    ]


def test_learning_lowers_the_loss_and_resumes_exactly(alphabet, outlined, tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "RUNS", 4)
    whole = bpl.learn_likelihood(alphabet, rounds=3, workers=1)
    pairs = learning.sheet_pairs(alphabet, [outlined(one.image) for one in alphabet])
    runs = [learning.lesson(*pair, np.random.default_rng(0)) for pair in pairs]
    plain = bpl.load_likelihood("plain")
    after, before = (sum(learning.loss(one, run) for run in runs) for one in (whole, plain))
    assert after < 0.8 * before

    calls, one_round = [], learning._round

    def interrupted(*arguments):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        one_round(*arguments)

    monkeypatch.setattr(learning, "_round", interrupted)
    with pytest.raises(KeyboardInterrupt):
        bpl.learn_likelihood(alphabet, rounds=3, workers=1, cache=tmp_path)
    resumed = bpl.learn_likelihood(alphabet, rounds=3, workers=1, cache=tmp_path)
    assert (len(calls), resumed.fingerprint) == (4, whole.fingerprint)

    whole.save(tmp_path / "likelihood.safetensors")
    loaded = bpl.load_likelihood(tmp_path)
    assert (loaded.fingerprint, loaded.origin) == (whole.fingerprint, whole.origin)
    assert set(loaded.seen) == set(image_hashes(one.image for one in alphabet))


def test_one_drawer_is_too_few_to_learn_from(alphabet):
    with pytest.raises(UserError, match="drawn by the same two drawers"):
        bpl.learn_likelihood(alphabet[::3], workers=1)


def test_the_shipped_weights_still_get_the_evidence_that_they_learned_on(outlined, letters):
    """If this changes, learn the likelihood again and raise its format's version."""
    evidence = gather([(outlined(letters["T"][1]), outlined(letters["Z"][1]))], 16)
    found = [*evidence.overall.mean(0)[:3].tolist(), evidence.local.abs().mean().item()]
    assert found == pytest.approx([0.925, 0.244, 1.183, 0.415], abs=0.03)


def test_only_close_contenders_get_a_second_look():
    assert contenders(np.array([-9, 0.5, -3, 0, -3.6, -1]), 3).tolist() == [1, 3, 5]
    assert contenders(np.array([-9, 0.5, -3.6]), 3).tolist() == [1]


def test_pixels_vote_for_the_same_letter_and_change_no_other_score(library, letters):
    first, test = letters["T"]
    classes = [first, letters["L"][0], np.roll(first, 9, 1)]
    settings = bpl.MODELS["bpl"]
    parses = bpl.parse_images([*classes[:2], test], settings=settings)
    right, wrong = votes(library, parses[:2], parses[2])
    assert right == pytest.approx(-wrong)
    assert right > 0.5

    without, again = (
        bpl.classify(classes, test, settings=one).two_way_scores[0]
        for one in (bpl.Settings(settings.parse), settings)
    )
    assert (again != without).tolist() == [True, False, True]
    assert again.sum() == pytest.approx(without.sum())
