import hashlib
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from cogmodels.errors import UserError
from omniglot import downloads, load_drawings, sample_runs, write_image


@pytest.fixture(scope="module")
def small(data_folder):
    return load_drawings("small", strokes=True)


@pytest.fixture
def images(tmp_path, bar_runs):
    """A folder of images, beside one of pen files in which x is the drawer."""
    for drawer, image in zip([10, 2, 1], bar_runs[0].class_images, strict=False):
        name = f"Runes/character01/0001_{drawer}"
        write_image(tmp_path / f"images_mine/{name}.png", image)
        pen = tmp_path / f"strokes_mine/{name}.txt"
        pen.parent.mkdir(parents=True, exist_ok=True)
        pen.write_text(f"START\n{drawer},0,0\nBREAK\n")
    return tmp_path / "images_mine"


def linked(source):
    drawings = load_drawings(source, strokes=True)
    return [(d.alphabet, d.drawer, d.strokes[0][0, 0], d.image.sum()) for d in drawings]


def pack(folder):
    archive = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    shutil.rmtree(folder)
    return archive


def test_all_pen_files_load_with_their_quirks(small):
    assert len({drawing.name for drawing in small}) == len(small) == 4840
    assert len({drawing.alphabet for drawing in small}) == 8
    assert sum(len(drawing.strokes) > 10 for drawing in small) == 41
    assert sum(min(map(len, drawing.strokes)) == 1 for drawing in small) == 234


def test_pen_traces_lie_on_their_own_images(small):
    on_ink = []
    for drawing in small[::20]:
        x, y, _ = np.concatenate(drawing.strokes).round().astype(int).T
        on_ink.append(drawing.image[(-y).clip(0, 104), x.clip(0, 104)].mean())
    assert np.mean(on_ink) > 0.9


def test_folders_and_zips_give_the_same_drawings(images):
    expected = [("Runes", 1, 1, 150), ("Runes", 2, 2, 90), ("Runes", 10, 10, 30)]
    assert linked(images) == linked(images.parent) == expected
    strokes = pack(images.with_name("strokes_mine"))
    assert linked(images) == expected
    assert linked(pack(images)) == linked(strokes) == expected


def test_a_missing_pen_file_matters_only_when_asked_for(images):
    (images.parent / "strokes_mine/Runes/character01/0001_2.txt").unlink()
    assert [drawing.strokes for drawing in load_drawings(images)] == [None] * 3
    with pytest.raises(UserError, match=r"0001_2\.png: has no pen file"):
        linked(images)


def test_an_unknown_source_lists_the_splits():
    with pytest.raises(UserError, match="background, evaluation"):
        load_drawings("backgruond")


def test_a_split_downloads_only_what_it_needs(images, server, monkeypatch):
    served = server.folder / "images_evaluation.zip"
    shutil.move(pack(images), served)
    monkeypatch.setenv("COGMODELS_OMNIGLOT_URL", server.url)
    monkeypatch.setitem(downloads.MD5, served.name, hashlib.md5(served.read_bytes()).hexdigest())
    assert len(load_drawings("evaluation")) == 3
    assert server.requests == ["/images_evaluation.zip"]


def test_an_unpacked_split_is_not_downloaded(images, server):
    shutil.copytree(images, server.data / "omniglot/images_background")
    assert len(load_drawings("background")) == 3


def test_sampled_runs_are_within_an_alphabet_and_across_two_drawers(small):
    source = {drawing.image.tobytes(): drawing for drawing in small}
    runs = sample_runs(small, count=8, ways=7, seed=1)
    alphabets = set()
    for run in runs:
        classes = [source[image.tobytes()] for image in run.class_images]
        tests = [source[image.tobytes()] for image in run.test_images]
        [alphabet] = {drawing.alphabet for drawing in classes + tests}
        [trainer], [tester] = {d.drawer for d in classes}, {d.drawer for d in tests}
        assert trainer != tester
        assert len({drawing.character for drawing in tests}) == 7
        assert [classes[i].character for i in run.answers] == [d.character for d in tests]
        alphabets.add(alphabet)
    assert len(alphabets) == 8
    [same], [other] = (sample_runs(small[::-1], count=1, ways=7, seed=seed) for seed in (1, 2))
    assert np.array_equal(same.test_images, runs[0].test_images)
    assert not np.array_equal(other.test_images, runs[0].test_images)


def test_too_many_ways_are_refused(images):
    with pytest.raises(UserError, match="No alphabet has 2 characters"):
        sample_runs(load_drawings(images), count=1, ways=2)


def test_the_dataset_batches(images):
    from torch.utils.data import DataLoader

    from omniglot.dataset import DrawingDataset

    [(batch, labels)] = DataLoader(DrawingDataset(load_drawings(images)), batch_size=3)
    assert batch.shape == (3, 1, 105, 105)
    assert (batch.sum((1, 2, 3)).tolist(), labels.tolist()) == ([150, 90, 30], [0, 0, 0])


def test_a_pen_trace_moves_with_its_picture(tmp_path):
    (folder := tmp_path / "Runes/character01").mkdir(parents=True)
    picture = Image.new("L", (600, 400), "white")
    ImageDraw.Draw(picture).line([(100, 50), (100, 250), (200, 250)], "black", 3)
    picture.save(folder / "a_1.png")
    (folder / "a_1.txt").write_text("START\n100,-50,0\n100,-250,5\n200,-250,9\nBREAK\n")
    (stroke,) = load_drawings(tmp_path, strokes=True)[0].strokes
    np.testing.assert_allclose(stroke, [(36, -20, 0), (36, -84, 5), (68, -84, 9)], atol=1)
    (folder / "a_1.txt").write_text("START\n10,-5,0\n10,-25,5\nBREAK\n")
    with pytest.raises(UserError, match=r"a_1\.txt: its points do not lie on"):
        load_drawings(tmp_path, strokes=True)
