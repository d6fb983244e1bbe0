import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from copinet.networks.cpu_stem_inference import inference_stem
from copinet.networks.devices import autocast
from copinet.networks.frozen import freeze
from copinet.networks.models import load_model
from copinet.networks.reference import reference_scores
from copinet.networks.stem import Stem, plain_stem


@pytest.fixture(autouse=True)
def without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture
def network():
    return load_model("copinet-fair").network


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("bfloat16", 1e-2)])
@pytest.mark.parametrize("kind", ["problems", "noise", "odd size"])
def test_the_inference_stem_is_the_plain_one(panels, kind, precision, tolerance):
    noise = torch.randint(256, (11, 80, 80), dtype=torch.uint8)
    images = {"problems": panels.flatten(0, 1), "noise": noise, "odd size": noise[:, :37, :37]}
    stem = Stem(64).eval()
    for each in stem.norm.parameters():
        torch.nn.init.normal_(each)  # so some scales are negative
    expected = plain_stem(images[kind], stem.conv, stem.norm)
    with autocast(noise.device, precision):
        found = inference_stem(images[kind], stem.conv, stem.norm)
    assert found.dtype == getattr(torch, precision)
    assert_close(found.float(), expected, rtol=0, atol=tolerance * float(expected.max()))


@pytest.mark.parametrize("onednn", [True, False])
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.2)])
def test_a_frozen_network_is_the_plain_one(
    network, panels, monkeypatch, onednn, precision, tolerance
):
    if not onednn:
        monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    expected = reference_scores(network, panels)
    relative = 0.1 * (precision == "bfloat16")  # its rounding grows with a score's size
    assert_close(freeze(network, precision)(panels), expected, rtol=relative, atol=tolerance)


def test_freezing_takes_the_present_weights_and_changes_nothing(network, panels):
    before = freeze(network, "float32")
    old = before(panels[:1])
    network.blocks[1].second.norm.running_mean.data.add_(0.5)  # no version counter sees this
    state = {name: each.clone() for name, each in network.state_dict().items()}
    new = freeze(network.train(), "float32")(panels[:1])
    assert network.training
    assert_close(network.state_dict(), state, rtol=0, atol=0)
    assert_close(new, reference_scores(network.eval(), panels[:1]), rtol=0, atol=1e-4)
    assert not torch.allclose(new, old, atol=1e-2)
    assert torch.equal(before(panels[:1]), old)


THREADS = """
import numba, torch
from copinet.networks.stem import Stem

torch.manual_seed(0)
torch.set_grad_enabled(False)
stem, panels = Stem(64).eval(), torch.randint(2, (40, 20, 20), dtype=torch.uint8)
results = []
for threads in 1, 2:
    torch.set_num_threads(threads)
    results.append(stem(panels))
    assert (torch.get_num_threads(), numba.get_num_threads()) == (threads, 3)
torch.testing.assert_close(*results)
"""


def test_the_stems_threads_change_neither_its_result_nor_torchs_count():
    environment = os.environ | {"NUMBA_NUM_THREADS": "3"}  # a new process, as they start once
    command = [sys.executable, "-c", THREADS]
    subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True)
