import subprocess
import sys
from copy import deepcopy
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch.nn.functional import cross_entropy, logsigmoid

from cogmodels.errors import UserError
from copinet.evaluate import score
from copinet.networks.baselines import PanelConvolution
from copinet.networks.layers import Convolution
from copinet.networks.models import load_model, place
from copinet.networks.registry import REGISTRY
from copinet.networks.resnets import ResidualTree, WildStem
from copinet.networks.wren import Relations
from copinet.problems.layouts import CONFIGURATION_NAMES, CONFIGURATIONS
from copinet.problems.records import Batch
from copinet.problems.sources import Source, generated_source
from copinet.training.optimizers import Optimizers
from copinet.training.step import make_step

BASELINES = [
    name
    for name, entry in REGISTRY.items()
    if entry.place.partition(".")[0] in ("baselines", "resnets", "wren")
]
SHORT = ["--steps", 1, "--batch-size", 2, "--val-count", 2, "--device", "cpu"]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def dark_answers(answers, side=80, rules=(8, 9)):
    """Light noise, in which only the answer is dark."""
    count = len(answers)
    panels = torch.randint(235, 256, (count, 16, side, side), dtype=torch.uint8)
    panels[range(count), 8 + answers] -= 200
    marks = torch.zeros(count, *rules, dtype=torch.uint8)
    return Batch(panels, answers, torch.randint(7, (count,)), marks, [""] * count)


def assert_same_function(fast, plain, modules):
    """In value, and in the gradients of two modules with the same parameters."""
    torch.testing.assert_close(fast, plain)
    direction = torch.randn_like(plain)
    pairs = zip((fast, plain), modules, strict=True)
    torch.testing.assert_close(
        *(torch.autograd.grad(result, list(each.parameters()), direction) for result, each in pairs)
    )


@pytest.mark.parametrize("name", BASELINES)
def test_each_learns_to_answer_new_problems(name):
    entry, steps = REGISTRY[name], 12
    # Two answers are balanced in every batch, so no fixed choice gets more than half right.
    new = torch.tensor([5, 7]).repeat(8)
    # Batch norm needs more problems where a problem is one image and not eight or sixteen.
    answers, side = new if name.startswith("resnet") else new[:4], 8 if entry.any_size else 80
    network = place(entry.build(), "cpu")
    training = replace(entry.training, steps=steps, precision="float32")
    step = make_step(network, Optimizers(network, training))
    for number in range(steps):
        step(number, dark_answers(answers, side))
    for module in network.modules():  # so few steps leave the running statistics far behind
        module.momentum = 1.0
    network(*network.inputs(dark_answers(answers, side)))
    source = Source(16, CONFIGURATION_NAMES, "", lambda _: iter([dark_answers(new, side)]))
    scores = score(network, source)
    assert (scores.options.argmax(1) == scores.answers).sum() >= 14


@pytest.mark.parametrize(("name", "count"), [("resnet", 11_689_512), ("resnet-50", 25_557_032)])
def test_resnets_have_the_size_of_the_imagenet_ones(name, count):
    with torch.device("meta"):
        trunk = REGISTRY[name].build().trunk
    stem, classifier = 64 * 3 * 7 * 7 + 2 * 64, (trunk.hidden.in_features + 1) * 1000
    assert stem + sum(each.numel() for each in trunk.blocks.parameters()) + classifier == count


def test_the_panel_convolution_is_a_convolution():
    fast, plain = PanelConvolution(5).double(), Convolution(1, 5, stride=2).double()
    plain.load_state_dict(fast.state_dict())
    maps = torch.rand(2, 3, 9, 12, 1, dtype=torch.double)
    for training in True, False:
        results = (each.train(training)(maps, relu=True) for each in (fast, plain))
        assert_same_function(*results, (fast, plain))
    torch.testing.assert_close(fast.state_dict(), plain.state_dict())


def test_the_wild_stem_convolves_the_context_with_each_option():
    fast, plain = WildStem().double(), Convolution(9, 64, size=7, stride=2).double()
    plain.load_state_dict(fast.state_dict())
    maps = torch.rand(2, 10, 12, 11, dtype=torch.double)
    nines = torch.stack([maps[..., [*range(8), option]] for option in (8, 9, 10)], 1)
    assert_same_function(fast(maps), plain(nines), (fast, plain))


def test_relations_sum_over_every_pair():
    fast = Relations().double()
    plain, embedded = deepcopy(fast), torch.randn(2, 11, 256, dtype=torch.double)
    sums = []
    for option in 8, 9, 10:
        places = list(product([*range(8), option], repeat=2))
        pairs = embedded[:, torch.tensor(places)].flatten(2)
        for layer in plain.first, *plain.rest:
            pairs = layer(pairs).relu()
        sums.append(pairs.sum(1))
    assert_same_function(fast(embedded), torch.stack(sums, 1), (fast, plain))


@pytest.mark.parametrize(("name", "tags"), [("wren-notag-aux", False), ("wren-tag-aux", True)])
def test_only_tags_tell_wren_where_a_panel_is(panels, name, tags):
    network = REGISTRY[name].build().eval()
    scores = network(panels)
    moved = network(panels[:, [7, 1, 2, 3, 4, 5, 6, 0, *range(15, 7, -1)]]).flip(1)
    assert torch.allclose(moved, scores, rtol=0, atol=1e-6) != tags


@pytest.mark.parametrize("shape", [(8, 9), (4, 12)])
def test_the_auxiliary_loss_is_of_the_meta_target(shape):
    batch, bits = dark_answers(torch.tensor([3]), 1, shape), shape[1]
    batch.rules[0, 0, [0, 4]] = batch.rules[0, 2, [0, 8]] = 1
    scores, logits = torch.randn(1, 8), torch.randn(1, 12)
    signs = torch.tensor([1 if bit in (0, 4, 8) else -1 for bit in range(bits)])
    wanted = cross_entropy(scores, batch.answers) - 10 * logsigmoid(signs * logits[0, :bits]).mean()
    loss, _ = REGISTRY["wren-tag-aux"].build().objective((scores, logits), batch)
    torch.testing.assert_close(loss, wanted)


def test_the_residual_tree_walks_the_published_structure():
    tree, features = ResidualTree(), torch.randn(7, 512)

    def walk(nodes, name, depth, leaf):
        children = [walk(nodes, each, depth - 1, leaf) for each in iter(nodes.__next__, "/")]
        below = sum(child.relu() for child in children) if children else leaf
        return tree.layers[depth](torch.cat([below, tree.labels.weight[tree.names.index(name)]]))

    wanted = [
        leaf + walk(iter(each.structure[1:]), "Scene", 3, leaf)
        for each, leaf in zip(CONFIGURATIONS, features, strict=True)
    ]
    torch.testing.assert_close(tree(features, torch.arange(7)), torch.stack(wanted))


def test_networks_refuse_problems_that_they_cannot_take(panels):
    with pytest.raises(UserError, match="takes 8 options, not 4"):
        REGISTRY["cnn"].build()(panels[:, :12])
    with pytest.raises(UserError, match="needs the structure"):
        score(REGISTRY["resnet-drt"].build(), Source(1, ("neutral",), "", iter))


def test_the_registry_does_not_load_torch():
    code = "import sys, copinet.networks.registry; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


def test_a_network_is_trained_and_loaded_by_name(run, problem_folder, tmp_path):
    data, model = ["--data", problem_folder], tmp_path / "run" / "model.safetensors"
    # This rate is the common default, which must still win over the network's own.
    flags = ["--network", "resnet-drt", "--learning-rate", 0.002, *SHORT]
    run("train", *flags, *data, "--out", model.parent)
    training = load_model(model).training
    assert (training["network"], training["optimizer"]) == ("ResNetDRT", "adamw")
    assert training["learning_rate"] == 0.002 != REGISTRY["resnet-drt"].training.learning_rate
    run("evaluate", "--model", model, *data, "--out", tmp_path)
    assert np.isfinite(pd.read_csv(tmp_path / "trials.csv").p_answer).sum() == 14


def test_wren_learns_meta_targets_of_pgm_style_problems(run, tmp_path, monkeypatch):
    monkeypatch.setitem(generated_source.__kwdefaults__, "block", 2)
    run("train", "--network", "wren-tag-aux", "--family", "pgm", *SHORT, "--out", tmp_path)
    assert load_model(tmp_path / "model.safetensors").training["data"].startswith("generated PGM-")
    run("solve", "--model", tmp_path / "model.safetensors", "--out", tmp_path / "solved")
    assert len(pd.read_csv(tmp_path / "solved" / "trials.csv")) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--network cnn --coarse 0.5", "cnn takes only 80 px"),
        ("--data mine --family pgm", "--family is for generated problems"),
        ("--network resnet-drt --family pgm", "needs the structure"),
        ("--network contrast-xe --inference gumbel", "do not apply to --network contrast-xe"),
    ],
)
def test_options_that_cannot_work_are_refused(refusal, tmp_path, flags, cause):
    assert cause in refusal("train", *flags.split(), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
