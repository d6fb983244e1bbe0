import math
from copy import deepcopy

import pytest
import torch
from torch.testing import assert_close

from copinet.networks.contrast import ContrastModule, contrast_loss
from copinet.networks.copinet import CoPINet
from copinet.networks.cpu_stem import cpu_stem
from copinet.networks.devices import autocast
from copinet.networks.models import load_model, place
from copinet.networks.reference import reference_scores
from copinet.networks.settings import ABLATIONS, CoPINetSettings
from copinet.networks.stem import Stem, plain_stem


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def trained(model_file):
    return load_model(model_file).network.requires_grad_(False)


def assert_same_function(fast, plain, call_fast, call_plain, tolerance):
    results = call_fast(fast), call_plain(plain)
    upstream = torch.randn_like(results[0])
    for result in results:
        result.backward(upstream)
    gradients = ({name: p.grad for name, p in each.named_parameters()} for each in (fast, plain))
    for pair in results, gradients, (fast.state_dict(), plain.state_dict()):
        assert_close(*pair, rtol=tolerance, atol=tolerance)


def test_it_has_the_released_number_of_parameters():
    assert sum(each.numel() for each in CoPINet().parameters()) == 1_685_949


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("kind", ["problems", "noise", "odd size"])
def test_the_cpu_stem_is_the_plain_one(panels, kind, training):
    noise = torch.randint(256, (3, 80, 80), dtype=torch.uint8)
    images = {"problems": panels[2], "noise": noise, "odd size": noise[:, :37, :37]}[kind]
    stem = Stem(64).double().train(training)
    for each in stem.norm.parameters():
        torch.nn.init.normal_(each)  # so some scales are negative
    assert_same_function(
        stem,
        deepcopy(stem),
        lambda it: cpu_stem(images, it.conv, it.norm),
        lambda it: plain_stem(images, it.conv, it.norm),
        1e-7,
    )


@pytest.mark.parametrize("training", [True, False])
def test_the_network_is_the_plainly_written_one(panels, training):
    plain, few = CoPINet().double().train(training), panels[1:, :11]
    fast = place(deepcopy(plain), "cpu")
    assert_same_function(
        fast, plain, lambda it: it(few), lambda it: reference_scores(it, few), 1e-7
    )


def test_bfloat16_stays_near_float32(panels):
    network, results = CoPINet(), []
    for precision in "float32", "bfloat16":
        with autocast(panels.device, precision):
            scores = network(panels)
        gradients = torch.autograd.grad(scores.square().sum(), list(network.parameters()))
        results.append((scores, torch.cat([each.flatten() for each in gradients])))
    (exact, exact_gradient), (rounded, rounded_gradient) = results
    assert 0 < (exact - rounded).abs().max() < 0.02
    assert torch.cosine_similarity(exact_gradient, rounded_gradient, 0) > 0.9


@pytest.mark.parametrize(
    ("order", "same"),
    [
        ([3, 4, 5, 0, 1, 2, 6, 7], True),
        ([1, 0, 2, 4, 3, 5, 7, 6], True),
        ([*range(7, -1, -1)], False),
    ],
)
def test_swapping_the_first_rows_or_columns_changes_nothing(trained, panels, order, same):
    swapped = panels[:, [*order, *range(8, 16)]]
    assert torch.allclose(trained(swapped), trained(panels), atol=1e-4) == same


def test_scores_follow_a_shuffle_of_the_options(trained, panels):
    order, scores = torch.randperm(8), trained(panels)
    assert_close(trained(panels[:, [*range(8), *(8 + order)]]), scores[:, order], atol=1e-4, rtol=0)
    assert scores.std(1).min() > 1e-3


@pytest.mark.parametrize("options", [1, 4, 11])
def test_it_takes_any_number_of_options(trained, panels, options):
    assert trained(panels.repeat(1, 2, 1, 1)[:, : 8 + options]).shape == (3, options)


def test_gumbel_inference_samples_only_in_training(panels):
    network = CoPINet(CoPINetSettings("gumbel"))
    assert not torch.equal(network(panels[:1]), network(panels[:1]))
    assert torch.equal(network.eval()(panels[:1]), network(panels[:1]))


@pytest.mark.parametrize("name", ABLATIONS)
def test_an_ablation_lacks_what_its_name_says(panels, name):
    network, answers = CoPINet(ABLATIONS[name]).eval(), torch.tensor([2])
    scores = network(panels[:1])
    assert network.inference is None
    alone = torch.allclose(network(panels[:1, :12]), scores[:, :4], rtol=1e-4)
    assert alone == name.startswith("Backbone")
    shiftable = torch.isclose(
        network.loss(scores, answers), network.loss(scores + 1, answers), atol=1e-3
    )
    assert shiftable == name.endswith("XE")


def test_the_contrast_loss_is_equation_8():
    scores = [0.3, -1.2, 2.0]
    first, second, third = (1 / (1 + math.exp(0.5 - each)) for each in scores)
    expected = -math.log((1 - first) * (1 - second) * third) / 3
    assert contrast_loss(torch.tensor([scores]), torch.tensor([2]), 0.5) == pytest.approx(expected)


def test_a_contrast_module_can_start_by_subtracting_the_mean():
    module, features = ContrastModule(5, 2), 3 + 2 * torch.randn(4, 3, 6, 6, 5)
    module.start_as_mean(features)
    assert_close(module(features, torch.randn(3, 2)), features - features.mean(0))
