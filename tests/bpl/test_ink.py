import numba
import numpy as np
import pytest
import torch

from bpl import motor
from bpl.ink import plain
from bpl.ink.distribution import Ink
from bpl.parsing.sketches import Pen, to_programs


@pytest.mark.parametrize("n", range(24))
def test_renders_match_the_original_matlab_code(data_file, library, n):
    with np.load(data_file("bpl-reference/renders.npz")) as file:
        given = {key[3:]: torch.tensor(file[key]) for key in file if key.startswith(f"{n:02}/")}
    strokes = given["shapes"].split(given["stroke"].bincount().tolist())
    programs = to_programs(library, [[one.numpy() for one in strokes]], Pen(1, 0.1)).update(
        token_shapes=given["shapes"],
        token_scales=given["scales"],
        offsets=given["starts"],
        relations=torch.zeros(len(strokes), dtype=torch.long),
    )
    controls = motor.trajectories(programs.types, programs.tokens)
    paths = [plain.trajectory(one) for one in controls]
    assert [len(path) for path in paths] == given["point_counts"].tolist()
    assert (torch.cat(paths) - given["points"]).abs().max() < 1e-9

    fused = Ink(controls, programs.layout.sizes, given["blur"][None], given["epsilon"][None])
    for probability in (fused.probs[0], plain.render(controls, given["blur"], given["epsilon"])):
        assert (probability - given["probability"]).abs().max() < 1e-5


def assert_matches_twin(controls, counts, blur, noise, images):
    inputs = [one.clone().requires_grad_() for one in (controls, blur, noise)]
    controls, blur, noise = inputs
    fused = Ink(controls, counts, blur, noise).log_prob(images)
    twin = torch.stack(
        list(map(plain.log_likelihood, controls.split(counts.tolist()), blur, noise, images))
    )
    torch.testing.assert_close(fused, twin, rtol=1e-5, atol=2e-3)
    upstream = torch.linspace(0.5, 2, len(counts)).double()
    for got, wanted in zip(
        torch.autograd.grad(fused, inputs, upstream),
        torch.autograd.grad(twin, inputs, upstream, materialize_grads=True),
        strict=True,
    ):
        torch.testing.assert_close(got, wanted, rtol=1e-3, atol=1e-4 * wanted.abs().max() + 1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_values_and_gradients_match_the_plain_twin(library, from_prior, seed):
    programs = from_prior(library, 12, seed)
    controls = motor.trajectories(programs.types, programs.tokens)
    blur = torch.logspace(-1, 4, 12, base=2).double().roll(seed)
    noise = torch.logspace(-4, -0.31, 12).double().roll(5 * seed)
    images = Ink(controls + 2, programs.layout.sizes, blur, noise / 10).sample()
    assert_matches_twin(controls, programs.layout.sizes, blur, noise, images)


@pytest.mark.parametrize(
    "stroke",
    [
        [(50.2, 50.3), (50.2, 50.3)],  # has not moved
        [(50.2, 50.3), (50.9, 50.6)],  # shorter than a point's ink
        [(-30, 50.3), (0.4, 50.4)],  # one point on the canvas
        [(-30, -30), (-10, -20)],  # none
        [(-9.3, -7.1), (115.2, 112.7)],  # through both corners
        [(-250.3, 20.2), (300.1, 80.7)],  # more than the most points
    ],
)
def test_unusual_strokes_match_the_plain_twin(sketch, letters, stroke):
    controls, one = torch.tensor(sketch(stroke)[0]), torch.ones(1).double()
    images = torch.tensor(letters["Z"][0])[None]
    assert_matches_twin(controls, torch.tensor([1]), 1.3 * one, 0.01 * one, images)


def test_a_score_depends_on_neither_batch_nor_threads(library, from_prior, letters):
    programs = from_prior(library, 30)
    controls, tokens = motor.trajectories(programs.types, programs.tokens), programs.tokens
    image, sizes = torch.tensor(letters["T"][0])[None], programs.layout.sizes
    together = Ink(controls, sizes, tokens.blur, tokens.pixel_noise).log_prob(
        image.expand(30, -1, -1)
    )
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        for n, part in enumerate(controls.split(sizes.tolist())):
            alone = Ink(part, sizes[[n]], tokens.blur[[n]], tokens.pixel_noise[[n]])
            assert alone.log_prob(image) == together[n]
    finally:
        numba.set_num_threads(threads)


def test_sampled_images_have_the_entropy_of_the_density(sketch):
    torch.manual_seed(0)
    controls = torch.tensor(sketch([(20, 20), (80, 70)])[0]).repeat(400, 1, 1)
    ink = Ink(controls, torch.ones(400).long(), torch.full([400], 2.0), torch.full([400], 0.01))
    scores, p = ink.log_prob(ink.sample()), ink.probs[0].double()
    expected = (p * p.log() + (1 - p) * (1 - p).log()).sum()
    assert abs(scores.mean() - expected) < 4 * scores.std() / 20


def test_wrong_shapes_are_refused_before_they_reach_the_kernel():
    one, controls = torch.ones(1), torch.zeros(2, 5, 2)
    with pytest.raises(ValueError, match="expected controls"):
        Ink(controls, torch.tensor([3]), one, one / 9).log_prob(torch.zeros(1, 105, 105))
    with pytest.raises(ValueError, match="expected controls"):
        Ink(controls, torch.tensor([2]), one, one / 9).log_prob(torch.zeros(1, 28, 28))


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_splines_that_are_nowhere_leave_no_ink(value):
    controls = torch.full((1, 5, 2), value, dtype=torch.float64)
    assert (
        Ink(controls, torch.tensor([1]), torch.ones(1), torch.tensor([0.25])).probs == 0.25
    ).all()
