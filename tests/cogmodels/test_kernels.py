import os
import runpy
import sys
from types import ModuleType

import numba
import pytest

SOURCE = """
from cogmodels.kernels import kernel

def scaled(x):
    return {factor} * x

scaled = kernel(scaled, {version!r})
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives the kernel as a new process would find it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setitem(sys.modules, "sums", ModuleType("sums"))
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(tmp_path / "home"))

    def fresh(factor=2, version=""):
        path, source = tmp_path / "sums.py", SOURCE.format(factor=factor, version=version)
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
        return runpy.run_path(path, run_name="sums")["scaled"]

    return fresh


def was_kept(kernel):
    assert kernel(3) == 6
    return bool(kernel.stats.cache_hits)


def test_code_is_kept_until_its_version_changes(load):
    assert [was_kept(load(version=each)) for each in "aab"] == [False, True, False]


def test_old_code_is_not_run_after_new_code_could_not_be_saved(load, monkeypatch):
    assert load(2)(1) == 2
    replace = os.replace

    def full(source, target):  # the index is saved, and then the code is not
        if target.endswith(".nbc"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full)
        assert load(30)(1) == 30
    assert load(30)(1) == 30


def test_code_for_other_types_is_not_run_after_a_race(load, tmp_path):
    load()(1.5)
    (index,) = tmp_path.glob("__pycache__/*.nbi")
    for_floats = index.read_bytes()
    index.unlink()  # a second process saw no index, and so took the same number
    load()(1)
    index.write_bytes(for_floats)
    kernel = load()
    assert kernel(1.5) == 3.0
    assert not kernel.stats.cache_hits


def test_a_read_only_install_keeps_code_in_the_users_cache_folder(load, tmp_path):
    (tmp_path / "__pycache__").touch()  # unlike permissions, this stops root too
    assert [was_kept(load()) for _ in range(2)] == [False, True]
    assert list(tmp_path.glob("home/**/*.nbc"))


def test_kernels_run_where_nothing_can_be_written(load, tmp_path):
    for name in "__pycache__", "home":
        (tmp_path / name).touch()
    assert [was_kept(load()) for _ in range(2)] == [False, False]
