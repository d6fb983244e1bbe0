import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
import safetensors.numpy

from cogmodels.errors import UserError
from cogmodels.storage import (
    atomic_path,
    fingerprint,
    load_arrays,
    prepare_results,
    save_arrays,
    source_fingerprint,
)

ARRAYS = {
    "transposed": np.arange(6, dtype=np.float32).reshape(2, 3).T,
    "scalar": np.array(2.5),
    "empty": np.zeros((0, 3), dtype=int),
    "mask": np.array([True, False]),
}


@pytest.fixture
def saved(tmp_path):
    save_arrays(tmp_path / "a", ARRAYS, kind="library", version=2, metadata={"n": 1, "é": [2]})
    return tmp_path / "a"


def test_arrays_keep_values_shapes_and_types(saved):
    arrays, metadata = load_arrays(saved, kind="library", version=2)
    assert metadata == {"n": 1, "é": [2]}
    assert arrays.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_equal_content_gives_equal_bytes(saved):
    other, arrays = saved.with_name("b"), dict(reversed(ARRAYS.items()))
    save_arrays(other, arrays, kind="library", version=2, metadata={"é": [2], "n": 1})
    assert other.read_bytes() == saved.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-3],
        lambda content: content[:-3] + b"xyz",
        lambda content: b"some text, long enough to hold a header",
        lambda content: safetensors.numpy.save({"x": np.ones(2)}),
    ],
)
def test_damaged_and_foreign_files_are_refused(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(UserError, match="damaged or not a library"):
        load_arrays(saved, kind="library", version=2)


@pytest.mark.parametrize(
    ("name", "kind", "version", "cause"),
    [
        ("a", "library", 1, "newer"),
        ("a", "network", 2, "holds a library"),
        ("b", "x", 2, "no such"),
    ],
)
def test_the_wrong_file_is_refused(saved, name, kind, version, cause):
    with pytest.raises(UserError, match=cause):
        load_arrays(saved.with_name(name), kind=kind, version=version)


def test_an_interrupted_write_keeps_the_old_file(saved):
    before = saved.read_bytes()
    with pytest.raises(KeyboardInterrupt), atomic_path(saved) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_files_get_normal_permissions(saved):
    saved.with_name("plain").touch()
    assert saved.stat().st_mode == saved.with_name("plain").stat().st_mode


def test_different_values_have_different_fingerprints():
    @dataclass
    class Settings:
        steps: int

    values = [1, 1.0, True, "1", b"1", None, [1], [[1]], {"a": 1}, ["ab", "c"], ["a", "bc"]]
    values += [np.zeros(4), np.zeros((2, 2)), np.zeros(4, dtype=int), Settings(1), Settings(2)]
    assert len({fingerprint(value) for value in values}) == len(values)
    with pytest.raises(TypeError):
        fingerprint(object())


def test_fingerprints_are_the_same_in_another_process():
    code = "from cogmodels.storage import fingerprint; print(fingerprint({'a': 1, 'b': [0.5]}))"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == fingerprint({"b": (np.float32(0.5),), "a": np.int64(1)})


def test_source_fingerprint_follows_only_python_files(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/a.py").write_text("x = 1")
    before = source_fingerprint(tmp_path)
    (tmp_path / "notes.txt").touch()
    assert source_fingerprint(tmp_path) == before
    (tmp_path / "inner/a.py").write_text("x = 2")
    assert source_fingerprint(tmp_path) != before


def test_a_command_replaces_only_its_own_results(tmp_path):
    (tmp_path / "earlier").mkdir()
    for _ in range(2):
        prepare_results(tmp_path, "first")
        (tmp_path / "trials.csv").touch()
    with pytest.raises(UserError, match=r"holds trials\.csv"):
        prepare_results(tmp_path, "second")
