import sys
import tarfile
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from cogmodels import cli
from cogmodels.jobs import one_thread
from copinet.__main__ import main
from copinet.networks.copinet import CoPINet
from copinet.networks.models import save_model, weights_of
from copinet.problems.annotations import read_annotation
from copinet.problems.export import export
from copinet.problems.generator import generate
from copinet.problems.records import join
from copinet.problems.render import render
from copinet.problems.settings import Stream


@pytest.fixture(scope="module", autouse=True)
def single_threaded():
    with one_thread():
        yield


@pytest.fixture(scope="session")
def official(data_file, tmp_path_factory):
    """Gives an official generator's output by name: its `.folder`, `.paths` and `.problems`."""

    @cache
    def unpack(name):
        archive, folder = data_file(f"raven/{name}.tar.xz"), tmp_path_factory.mktemp(name)
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        paths = sorted(folder.rglob("*.npz"))
        parts = [read_annotation(p.with_suffix(".xml"), int(np.load(p)["target"])) for p in paths]
        return SimpleNamespace(folder=folder, paths=paths, problems=join(parts))

    return unpack


@pytest.fixture(scope="session")
def generated():
    """Gives the first 4,200 training problems with the named kind of wrong options."""
    return cache(lambda distractors: generate(Stream("train", 0, distractors), torch.arange(4200)))


@pytest.fixture(scope="session")
def problem_folder(tmp_path_factory):
    """Ten generated problems of each configuration: 42 train, 14 val and 14 test. Read only."""
    folder = tmp_path_factory.mktemp("problems")
    export(folder, 10, seed=3, distractors="i-raven", workers=1)
    return folder


@pytest.fixture
def run(monkeypatch):
    """Runs `python -m copinet` in this process."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["copinet", *map(str, arguments)])
        cli.run(main)

    return call


@pytest.fixture
def refusal(run, capsys):
    """Runs a command that must end with status 2, and gives the one line that it prints."""

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit, match="2"):
            run(*arguments)
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return call


@pytest.fixture(scope="session")
def panels():
    """Three generated problems. Read only."""
    return render(generate(Stream(), torch.arange(3)))


@pytest.fixture(scope="session")
def model_file(tmp_path_factory, panels):
    """An untrained CoPINet whose running statistics fit the panels."""
    torch.manual_seed(0)
    network, path = CoPINet(), tmp_path_factory.mktemp("model") / "model.safetensors"
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    network.initialise(panels)
    save_model(path, network, weights_of(network), {"steps": 0})
    return path
