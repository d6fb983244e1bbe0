import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from PIL import Image

from cogmodels.errors import UserError
from cogmodels.storage import save_arrays
from copinet.problems import store
from copinet.problems.settings import Order, Stream
from copinet.problems.sources import batches, generated_source, mixed, open_source, select

IN_ORDER = Order(100, shuffle=False)


@pytest.fixture(scope="module")
def packed(problem_folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("store")
    store.pack(problem_folder, out, workers=1)
    return out


@pytest.fixture(params=["resident", "streamed", "folder", "generator"])
def source(request, packed, problem_folder):
    if request.param == "generator":
        return generated_source(Stream("train", 3), 42)
    path = problem_folder if request.param == "folder" else packed
    return open_source(path, "train", resident_bytes=0 if request.param == "streamed" else None)


def contents(some):
    return [
        (b.items, *(t.numpy().tobytes() for t in [b.panels, b.answers, b.configurations, b.rules]))
        for b in some
    ]


def same_files(one, other):
    return {p.name: p.read_bytes() for p in one.iterdir()} == {
        p.name: p.read_bytes() for p in other.iterdir()
    }


def test_epochs_are_complete_shuffled_and_resumable(source):
    order = Order(16, seed=1, epochs=2)
    whole = list(batches(source, order))
    assert [tuple(each.panels.shape) for each in whole] == [
        (n, 16, 80, 80) for n in [16, 16, 10] * 2
    ]
    assert (whole[0].panels.dtype, whole[0].answers.dtype) == (torch.uint8, torch.int64)
    first, second = ([i for each in half for i in each.items] for half in (whole[:3], whole[3:]))
    assert first != second and set(first) == set(second) and len(set(first)) == 42
    assert contents(batches(source, order, start=2)) == contents(whole[2:])


def test_ranks_share_each_batch(packed):
    source, order = open_source(packed, "train"), Order(8, drop_last=True)
    shares = [batches(source, replace(order, rank=rank, ranks=2)) for rank in range(2)]
    together = [sorted(one.items + other.items) for one, other in zip(*shares, strict=True)]
    assert len(together) == 5
    assert together == [sorted(each.items) for each in batches(source, order)]
    with pytest.raises(UserError, match="only 42"):
        batches(source, replace(order, batch_size=43))


def test_endless_batches_resume_whatever_the_block():
    whole = list(islice(batches(generated_source(Stream(), block=20), Order(8)), 5))
    resumed = islice(batches(generated_source(Stream(), block=64), Order(8), start=2), 3)
    assert contents(resumed) == contents(whole[2:])
    assert len({item for each in whole for item in each.items}) == 40


def test_a_store_holds_pillows_resizing_of_the_files(packed, problem_folder):
    (batch,) = batches(open_source(packed, "all"), IN_ORDER)
    for row, item in enumerate(batch.items):
        arrays = np.load(problem_folder / item)
        small = [Image.fromarray(each).resize((80, 80), Image.BICUBIC) for each in arrays["image"]]
        assert np.array_equal(batch.panels[row], np.stack(small))
        assert batch.answers[row] == arrays["target"].item()
        assert np.array_equal(batch.rules[row], arrays["meta_matrix"])
    expected = contents(batches(open_source(problem_folder, "val"), Order(5)))
    for budget in [0, 2**30]:
        source = open_source(packed, "val", resident_bytes=budget)
        assert contents(batches(source, Order(5))) == expected


def test_written_files_look_like_the_generators_batches(packed):
    (written,) = batches(open_source(packed, "test"), IN_ORDER)
    (drawn,) = batches(generated_source(Stream("test", 3), 14), IN_ORDER)
    one, other = (each.configurations.argsort(stable=True) for each in (written, drawn))
    assert torch.equal(written.answers[one], drawn.answers[other])
    assert (written.panels[one].float() - drawn.panels[other]).abs().mean() < 0.01


def test_workers_give_the_same_store(packed, problem_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_CHUNK", 16)
    store.pack(problem_folder, tmp_path, workers=2)
    assert same_files(tmp_path, packed)


def test_packing_stops_at_damage_and_resumes(packed, problem_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_CHUNK", 16)
    data, out = tmp_path / shutil.copytree(problem_folder, tmp_path / "data"), tmp_path / "out"
    last = "up_center_single_down_center_single/GENERATED_9_test.npz"
    (data / last).write_text("broken")
    with pytest.raises(UserError, match=last):
        store.pack(data, out, workers=1)
    with pytest.raises(UserError, match="not a finished store"):
        open_source(out, "all")

    shutil.copy(problem_folder / last, data / last)
    read, original = [], store.read_bytes
    monkeypatch.setattr(store, "read_bytes", lambda path: read.append(path) or original(path))
    store.pack(data, out, workers=1)
    assert len(read) == 70 % 16
    assert same_files(out, packed)


def test_files_moved_away_and_back_are_packed_again(packed, problem_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_CHUNK", 16)
    data, out = tmp_path / shutil.copytree(problem_folder, tmp_path / "data"), tmp_path / "out"
    broken = data / "up_center_single_down_center_single/GENERATED_10_train.npz"
    broken.touch()
    for old, new in [("center_single", ".away"), (".away", "center_single")]:
        with pytest.raises(UserError, match="damaged"):
            store.pack(data, out, workers=1)
        (data / old).rename(data / new)
    broken.unlink()
    store.pack(data, out, workers=1)
    assert same_files(out, packed)


def test_packing_overwrites_nothing(packed, problem_folder, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out, cause in [(packed, "already a finished store"), (tmp_path, "holds other files")]:
        with pytest.raises(UserError, match=cause):
            store.pack(problem_folder, out)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_damaged_or_newer_store_is_refused(packed, tmp_path):
    shutil.copytree(packed, tmp_path, dirs_exist_ok=True)
    with (tmp_path / "panels.u8").open("r+b", buffering=0) as file:
        file.seek(2 * 16 * 80 * 80)
        file.write(b"oops")
        for budget in [0, 2**30]:
            with pytest.raises(UserError, match=r"center_single/GENERATED_2_train.npz is damaged"):
                list(batches(open_source(tmp_path, "all", resident_bytes=budget), IN_ORDER))
        file.truncate()
    with pytest.raises(UserError, match="wrong size"):
        open_source(tmp_path, "all")
    save_arrays(tmp_path / "index.safetensors", {}, kind="problem store", version=2)
    with pytest.raises(UserError, match="newer"):
        open_source(tmp_path, "all")


def test_configurations_are_known_without_pictures(source):
    endless = mixed(generated_source(Stream(), block=1), [1, 0, 3, 0, 0, 2, 0])
    pgm_style = generated_source(Stream(family="pgm"), block=1)
    numbers = np.array([40, 3, 17, 8, 26])
    for each in source, select(source, np.arange(42)[::-1]), endless, pgm_style:
        (batch,) = each.read([numbers])
        assert each.kinds(numbers).tolist() == batch.configurations.tolist()
