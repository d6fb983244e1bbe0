import tarfile
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from cogmodels.jobs import one_thread
from copinet.problems.annotations import read_annotation
from copinet.problems.export import export
from copinet.problems.generator import generate
from copinet.problems.records import join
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
