import shutil
from dataclasses import astuple
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

from cogmodels.errors import UserError
from copinet.problems import export, files
from copinet.problems.annotations import read_annotation
from copinet.problems.families import FAMILIES
from copinet.problems.generator import generate
from copinet.problems.layouts import CONFIGURATIONS
from copinet.problems.settings import Order, Stream
from copinet.problems.sources import batches, open_source


@pytest.fixture
def sample(problem_folder, tmp_path):
    source = problem_folder / "distribute_four" / "GENERATED_0_train.npz"
    shutil.copy(source.with_suffix(".xml"), tmp_path)
    return tmp_path / shutil.copy(source, tmp_path)


@pytest.mark.parametrize("name", ["raven", "i-raven", "raven-fair", "raven-python2"])
def test_official_files_are_read(official, name):
    for path in official(name).paths[::3]:
        problem, arrays = files.read_problem(path), np.load(path)
        assert CONFIGURATIONS[problem.configuration].folder == path.parent.name
        assert problem.structure[0] == "Scene"
        assert problem.answer == arrays["predict"].item()
        assert np.array_equal(problem.panels, arrays["image"])
        assert np.array_equal(problem.rules.max(0), arrays["meta_target"])


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32])
def test_pgm_is_reshaped_not_transposed(tmp_path, dtype):
    panels = np.arange(16).repeat(160 * 160).astype(dtype)
    path, encoded = tmp_path / "PGM_attr.rel.pairs_val_7.npz", np.eye(4, 12, dtype=np.int8)
    np.savez(
        path,
        image=panels.reshape(160, 160, 16),
        target=5,
        relation_structure=np.array([[b"shape", b"size", b"XOR"]]),
        relation_structure_encoded=encoded,
    )
    assert files.read_problem(path).structure == ("shape", "size", "XOR")
    source = open_source(tmp_path, "val")
    (batch,) = batches(source, Order())
    assert (batch.panels[0] == torch.arange(16)[:, None, None]).all()
    assert source.configurations[batch.configurations[0]] == "attr.rel.pairs"
    assert batch.answers.tolist() == [5]
    assert np.array_equal(batch.rules[0], encoded)


def test_the_split_comes_from_the_name_alone(problem_folder, tmp_path):
    shutil.copytree(problem_folder, tmp_path / "test" / "val")
    counts = [open_source(tmp_path, split).count for split in ["train", "val", "test", "all"]]
    assert counts == [42, 14, 14, 70]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"target": 8}, "target is not"),
        ({"target": np.array([{}])}, "allow_pickle"),
        ({"image": np.zeros((16, 80, 80))}, "image has shape"),
        ({"image": np.full((16, 160, 160), 0.5)}, "image is not"),
        ({"image": np.full((16, 160, 160), np.nan)}, "image is not"),
        ({"structure": ["Scene"]}, "seven configurations"),
        ({"meta_matrix": None}, "meta_matrix"),
        ({"padding": np.zeros(2**26, np.uint8)}, "over 64 MiB"),
    ],
)
def test_a_foreign_file_is_refused(sample, change, cause):
    arrays = dict(np.load(sample)) | change
    np.savez_compressed(sample, **{key: each for key, each in arrays.items() if each is not None})
    with pytest.raises(UserError, match=f"{sample.name}.*{cause}"):
        files.read_problem(sample)


def test_a_damaged_file_is_refused(sample):
    content = sample.read_bytes()
    for damaged in [b"", b"text", content[:-40], content[:900] + bytes(50) + content[950:]]:
        sample.write_bytes(damaged)
        with pytest.raises(UserError, match=f"{sample.name}: damaged"):
            files.read_problem(sample)


def test_a_damaged_xml_is_refused(sample):
    path = sample.with_suffix(".xml")
    text = path.read_text()
    for damaged in [
        text[:-9],
        "<Data/>",
        text.replace('Color="', 'Color="9'),
        text.replace("5]", "]"),
    ]:
        path.write_text(damaged)
        with pytest.raises(UserError, match=f"{path.name}: damaged"):
            read_annotation(path, 0)


def test_unusable_folders_are_refused(sample):
    folder = sample.parent
    (folder / "empty").mkdir()
    (folder / "._GENERATED_0_train.npz").touch()
    for path, cause in [
        (folder / "missing", "no such folder"),
        (sample, "not a folder"),
        (folder / "empty", "no npz files"),
        (folder, "no test problems"),
    ]:
        with pytest.raises(UserError, match=cause):
            open_source(path, "test")
    for name, cause in [("RAVEN_0_test.npz", "mixes RAVEN and generated"), ("a.npz", "not named")]:
        (folder / name).touch()
        with pytest.raises(UserError, match=cause):
            open_source(folder, "all")


def test_no_problem_is_passed_over_or_counted_twice(sample):
    folder = sample.parent
    (folder / "again").symlink_to(folder)
    with pytest.raises(UserError, match="count twice"):
        open_source(folder, "all")
    (folder / "again").unlink()
    shutil.copy(sample, folder / "GENERATED_1_train.NPZ")
    with pytest.raises(UserError, match="NPZ: not named"):
        open_source(folder, "all")


def test_written_files_hold_the_streams_problems(problem_folder):
    path = problem_folder / "in_distribute_four_out_center_single" / "GENERATED_9_test.npz"
    read = read_annotation(path.with_suffix(".xml"), files.read_problem(path).answer)
    drawn = generate(Stream("test", 3), torch.tensor([13]))
    assert all(map(torch.equal, astuple(read), astuple(drawn)))
    assert "Generated by cogmodels" in str(np.load(path)["origin"])
    assert not list(problem_folder.rglob("RAVEN*"))


def test_rewriting_official_problems_gives_their_labels(official, tmp_path):
    theirs = official("raven")
    for row in range(0, len(theirs.paths), 6):
        path, original = tmp_path / f"{row}.npz", theirs.paths[row]
        npz, xml = FAMILIES["raven"].contents(theirs.problems[row : row + 1], "a test")
        path.write_bytes(npz)
        path.with_suffix(".xml").write_bytes(xml)
        written = np.load(path)
        for key, array in np.load(original).items():
            assert (written[key].shape, written[key].dtype) == (array.shape, array.dtype)
            assert key == "image" or np.array_equal(written[key], array)
        trees = [ElementTree.parse(each.with_suffix(".xml")).iter() for each in (path, original)]
        for ours, node in zip(*trees, strict=True):
            keys = set(node.attrib) - {"mask", "real_bbox", "Uniformity"}
            assert (ours.tag, *map(ours.get, keys)) == (node.tag, *map(node.get, keys))


def test_writing_resumes_and_overwrites_nothing(problem_folder, tmp_path):
    out = tmp_path / shutil.copytree(problem_folder, tmp_path / "out")
    lost, edited = (f"center_single/GENERATED_{name}.npz" for name in ["7_val", "0_train"])
    (out / lost).unlink()
    (out / edited).write_text("mine")
    export.export(out, 10, seed=3, distractors="i-raven", workers=1)
    assert np.array_equal(np.load(out / lost)["image"], np.load(problem_folder / lost)["image"])
    assert (out / edited).read_text() == "mine"
    with pytest.raises(UserError, match="other settings"):
        export.export(out, 10, seed=4, distractors="i-raven")
