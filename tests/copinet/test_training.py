import json
import os
import socket
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file
from torch import nn

from cogmodels.errors import UserError
from cogmodels.storage import load_arrays
from copinet.networks.copinet import CoPINet
from copinet.networks.models import Model, load_model
from copinet.networks.network import Network
from copinet.networks.settings import CoPINetSettings
from copinet.problems.records import Batch
from copinet.problems.settings import Stream
from copinet.problems.sources import Source, generated_source
from copinet.training.coarse import panels_at
from copinet.training.loop import train
from copinet.training.matrices import Matrices
from copinet.training.optimizers import schedule
from copinet.training.settings import Training

CPU = torch.device("cpu")
SHORT = ["--steps", "2", "--batch-size", "2", "--val-count", "2", "--device", "cpu"]


@dataclass(frozen=True)
class NoSettings:
    pass


class Brightness(Network):
    def __init__(self):
        super().__init__(NoSettings())
        self.weight = nn.Parameter(torch.tensor(-0.1))

    def forward(self, panels):
        return self.weight * panels[:, 8:, 0, 0]

    def loss(self, scores, answers):
        return nn.functional.cross_entropy(scores, answers)


def marked(count, shift=0):
    """Problems whose answer is `shift` places after the one bright option."""

    def read(groups):
        for numbers in map(torch.from_numpy, groups):
            panels = nn.functional.one_hot(8 + numbers % 8, 16)[..., None, None].byte()
            yield Batch(panels, (numbers + shift) % 8, 0 * numbers, numbers, [""] * len(numbers))

    return Source(count, ("marked",), f"{count} {shift}", read)


def killed_after(source, count):
    def read(groups):
        for number, batch in enumerate(source.read(groups)):
            if number == count:
                raise KeyboardInterrupt
            yield batch

    return replace(source, read=read)


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def test_the_schedule_warms_up_and_anneals():
    rates = [schedule(step, Training(steps=1000, warmup=0.01)) for step in (0, 9, 500, 999)]
    assert rates == pytest.approx([0.1, 1, 0.5, 0], abs=1e-3)


def test_coarse_panels_grow_to_full_size(panels):
    sized = [panels_at(step, Training(steps=20, coarse=0.7), panels) for step in (0, 8, 13, 14)]
    assert [each.shape[-1] for each in sized] == [40, 48, 64, 80]
    expected = Image.fromarray(panels[1, 2].numpy()).resize((40, 40), Image.Resampling.BILINEAR)
    np.testing.assert_allclose(sized[0][1, 2].int(), np.array(expected), atol=1)


def test_it_does_not_stop_early_on_coarse_panels(tmp_path):
    training = Training(steps=20, coarse=0.5, validate_every=2, patience=2)
    data = Matrices("marks", marked(40), marked(8, shift=1), CPU)
    assert train(Brightness, data, training, tmp_path).step == 14


def test_the_loop_teaches_another_network(tmp_path):
    training = Training(steps=20, learning_rate=0.02, validate_every=10)
    progress = train(Brightness, Matrices("marks", marked(40), marked(8), CPU), training, tmp_path)
    curve = pd.read_csv(tmp_path / "curve.csv")
    assert curve.problems.tolist() == [160, 320]
    assert curve.train_accuracy[0] < curve.train_accuracy[1] == progress.best["val_accuracy"] == 1


def test_it_stops_early_and_keeps_the_best(tmp_path):
    training = Training(steps=100, learning_rate=0.02, validate_every=2, patience=2, warmup=0)
    data = Matrices("marks", marked(40), marked(8, shift=1), CPU)
    for _ in range(2):  # a stopped run stays stopped
        progress = train(Brightness, data, training, tmp_path)
        assert (progress.step, progress.best["step"]) == (6, 2)
    # Adam's first steps each move a weight by the learning rate.
    assert load_file(tmp_path / "model.safetensors")["weight"] == pytest.approx(-0.06, abs=1e-3)


def test_it_trains_a_model_further(tmp_path):
    class Started(Brightness):
        def initialise(self, panels):
            raise AssertionError("this would overwrite what was learned")

    start = Model("earlier", Started(), {"steps": 7}, np.empty(0, np.uint64))
    nn.init.constant_(start.network.weight, 0.5)
    training = Training(steps=1, learning_rate=0.02, warmup=0)
    data = Matrices("marks", marked(40), marked(8), CPU)
    for _ in range(2):  # the second call resumes
        train(Started, data, training, tmp_path, start=start)
    weights, metadata = load_arrays(tmp_path / "model.safetensors", kind="matrix model", version=1)
    assert weights["weight"] == pytest.approx(0.52, abs=1e-3)
    assert metadata["training"]["start"] == {"steps": 7}
    with pytest.raises(UserError, match="another run, whose start is"):
        train(Started, data, training, tmp_path, start=replace(start, training={"steps": 8}))


def test_divergence_is_reported_and_not_saved(tmp_path):
    data = Matrices("marks", marked(40), marked(8), CPU)
    with pytest.raises(UserError, match="diverged"):
        train(Brightness, data, Training(steps=5, learning_rate=1e30), tmp_path)
    assert set(contents(tmp_path)) == {".lock", "checkpoint.safetensors"}


@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_a_killed_run_resumes_exactly(tmp_path, optimizer):
    training = Training(steps=4, batch_size=2, validate_every=4, optimizer=optimizer, coarse=0.75)
    source, val = generated_source(Stream(), block=8), generated_source(Stream("val"), 2)

    def go(folder, source):
        data, settings = Matrices("generated", source, val, CPU), CoPINetSettings("gumbel")
        return train(
            lambda: CoPINet(settings), data, training, tmp_path / folder, checkpoint_every=2
        )

    whole = go("whole", source)
    with pytest.raises(KeyboardInterrupt):
        go("killed", killed_after(source, 3))
    resumed = go("killed", killed_after(source, 2))  # too few for starting again
    assert resumed.curve == whole.curve
    assert all(
        (resumed.best_weights[name] == each).all() for name, each in whole.best_weights.items()
    )
    for name in "model.safetensors", "curve.csv":
        assert contents(tmp_path / "killed")[name] == contents(tmp_path / "whole")[name]


def test_the_command_exports_a_model_and_never_overwrites(run, refusal, problem_folder, tmp_path):
    command = ["train", "--data", problem_folder, "--out", tmp_path, *SHORT]
    run(*command)
    model, before = load_model(tmp_path / "model.safetensors"), contents(tmp_path)
    assert (model.training["steps"], model.training["kept"]["problems"]) == (2, 4)
    assert len(before["model.safetensors"]) < 3.5e6
    assert json.loads(before["training.json"])["figures"]["kept"]["val_n"] == 2
    assert "whose seed is 0, not 1" in refusal(*command, "--seed", 1)
    assert "whose settings" in refusal(*command, "--inference", "none")
    assert "holds a training checkpoint" in refusal(
        "solve", "--model", tmp_path / "checkpoint.safetensors"
    )
    assert contents(tmp_path) == before
    (tmp_path / "checkpoint.safetensors").write_bytes(before["checkpoint.safetensors"][:-9])
    assert "damaged" in refusal(*command)
    (tmp_path / "checkpoint.safetensors").unlink()
    assert "holds other files" in refusal(*command)


@pytest.mark.parametrize("flag", ["--steps", "--batch-size", "--threads", "--val-count"])
def test_a_count_of_zero_is_refused(refusal, tmp_path, flag):
    assert flag in refusal("train", flag, 0, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def torchrun(*arguments):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    root = Path(__file__).parents[2]
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    variables = {"GLOO_SOCKET_IFNAME": loopback, "OMP_NUM_THREADS": "1", "PYTHONPATH": str(root)}
    command = [sys.executable, *launch.split(), *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def train_on_marks(out):
    # The marks that the two ranks get pull the weight in different directions.
    source = marked(None)
    mixed = replace(
        source,
        read=lambda groups: (replace(b, answers=b.answers // 2 * 2) for b in source.read(groups)),
    )
    training = Training(steps=6, batch_size=4, learning_rate=0.1, validate_every=3)
    train(Brightness, Matrices("marks", mixed, marked(8), CPU), training, out)


def test_two_ranks_learn_what_one_does(tmp_path):
    train_on_marks(tmp_path / "one")
    torchrun(__file__, tmp_path / "two")
    pd.testing.assert_frame_equal(
        *(pd.read_csv(tmp_path / n / "curve.csv") for n in ("one", "two"))
    )


def test_the_command_runs_under_torchrun(problem_folder, tmp_path):
    printed = torchrun(
        "-m", "copinet", "train", "--data", problem_folder, "--out", tmp_path, *SHORT
    )
    assert printed.count("Trained on 4 problems") == 1
    assert load_model(tmp_path / "model.safetensors").training["processes"] == 2


if __name__ == "__main__":
    from copinet.training.ranks import process_group

    with process_group(CPU):
        train_on_marks(Path(sys.argv[1]))
