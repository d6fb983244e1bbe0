"""After a kill, a full disk or a second run, the same command gives what a quiet run does."""

import hashlib
import resource
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from cogmodels import storage
from cogmodels.datasets import fetch
from cogmodels.errors import UserError
from cogmodels.jobs import cached_map
from copinet.problems.sources import generated_source, open_source

TRAIN = "train --network cnn --steps 2 --batch-size 2 --val-count 2 --validate-every 1 --threads 1"


@contextmanager
def full_beyond(size):  # bytes of any one file
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def files_in(folder):
    """Those that later runs read, apart from the two that hold the time taken."""
    timed = "checkpoint.safetensors", "training.json"
    found = (each for each in folder.rglob("[!.]*.*") if each.name not in timed)
    return {each.relative_to(folder): each.read_bytes() for each in found}


@pytest.fixture(params=["generate", "pack", "train"])
def command(request, problem_folder, monkeypatch):
    """A command up to its folder, and a size of file that stops it part of the way."""
    monkeypatch.setitem(generated_source.__kwdefaults__, "block", 2)
    monkeypatch.setattr("copinet.problems.store._CHUNK", 16)
    monkeypatch.setattr("copinet.problems.sheet.save_sheet", lambda *_: None)  # takes seconds
    arguments, size = {
        "generate": (["generate", "--count", 1, "--workers", 1], 9000),
        "pack": (["pack", "--data", problem_folder, "--workers", 1], 4_000_000),
        "train": (TRAIN.split(), 3_000_000),  # the first checkpoint has no optimiser's state yet
    }[request.param]
    return [*arguments, "--out"], size


def test_commands_resume_after_each_mishap(command, run, refusal, tmp_path, monkeypatch):
    (arguments, size), troubled, quiet = command, tmp_path / "troubled", tmp_path / "quiet"
    monkeypatch.setattr(storage, "_LOCK_SECONDS", 0)
    with storage.claimed(troubled, "mark"):
        assert "another run is writing there" in refusal(*arguments, troubled)
    assert not files_in(troubled)
    (troubled / ".partial-0.npz").write_text("half")  # as a kill in the first write leaves it
    with full_beyond(size), pytest.raises(SystemExit, match="2"):
        run(*arguments, troubled)
    assert any(troubled.glob("[!.]*"))
    if arguments[0] == "pack":
        with pytest.raises(UserError, match="not a finished store"):
            open_source(troubled, "all")
    for out in troubled, quiet:
        run(*arguments, out)
    assert files_in(troubled) == files_in(quiet)


def test_a_killed_run_lets_go_of_its_folder(tmp_path, monkeypatch):
    script = """
import pathlib, sys
from cogmodels.storage import claimed
with claimed(pathlib.Path(sys.argv[1]), "mark"):
    print(flush=True)
    input()
"""
    monkeypatch.setattr(storage, "_LOCK_SECONDS", 0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(UserError, match="another run"), storage.claimed(tmp_path, "mark"):
            pass
        holder.kill()
    with storage.claimed(tmp_path, "mark"):
        pass


def test_a_cache_survives_a_full_disk_and_a_second_run(tmp_path):
    def mapped(function):
        results = cached_map(function, [10, 10_000], keys="ab", cache=tmp_path, workers=1)
        return [len(each["x"]) for each in results]

    def zeros(size):
        return {"x": np.zeros(size)}

    def overtaken(size):  # the other run stores the same entry while this one computes it
        assert mapped(zeros) == [10, 10_000]
        return zeros(size)

    with full_beyond(5000), pytest.raises(OSError, match="too large"):
        mapped(zeros)
    assert len(list(tmp_path.iterdir())) == 1
    assert mapped(overtaken) == mapped(None) == [10, 10_000]


def test_a_download_onto_a_full_disk_leaves_nothing(server):
    (server.folder / "a.zip").write_bytes(content := bytes(50_000))
    source = {"url": f"{server.url}/a.zip", "md5": hashlib.md5(content).hexdigest()}
    with full_beyond(20_000), pytest.raises(OSError, match=r"too large.*a\.zip"):
        fetch("a.zip", **source)
    assert not any(server.data.iterdir())
    assert fetch("a.zip", **source).read_bytes() == content
