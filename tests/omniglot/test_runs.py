import shutil
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from cogmodels.errors import UserError
from omniglot import Batch, is_official, load_runs, runs_fingerprint, save_runs


@pytest.fixture
def folder(tmp_path, bar_runs):
    save_runs(bar_runs, tmp_path / "outer/runs")
    return tmp_path / "outer/runs"


def content(runs):
    names = [(run.name, run.class_names, run.test_names, run.answers.tolist()) for run in runs]
    return names, runs_fingerprint(runs)


def edit_labels(folder, edit):
    path = folder / "run01/class_labels.txt"
    path.write_bytes(edit(path.read_text()).encode())


def test_the_official_runs(data_folder):
    runs = load_runs()
    assert [run.test_images.shape for run in runs] == [(20, 105, 105)] * 20
    assert runs[0].test_names[0] == "run01/test/item01.png"
    assert runs[0].class_names[runs[0].answers[0]] == "run01/training/class08.png"
    assert is_official(runs[::-1])
    assert not is_official(runs[1:])
    assert not is_official([replace(runs[0], answers=runs[0].answers[::-1]), *runs[1:]])


def test_any_packing_gives_the_same_runs(folder, bar_runs):
    (folder / "run01/training/._class01.png").write_text("macOS")
    (folder / "run01/training/Thumbs.db").write_text("Windows")
    archive = shutil.make_archive(folder.parent, "zip", folder.parent)
    for source in (folder, folder.parent, archive):
        assert content(load_runs(source)) == content(bar_runs)
    single = shutil.make_archive(folder.parent / "run02", "zip", folder / "run02")
    for source in (folder / "run02", single):
        assert content(load_runs(source)) == content(bar_runs[1:])


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(" ", "\t").replace("/", "\\"),
        lambda text: "My labels\n\ntest;training\n" + text.replace(" ", ";") + ";;\n",
        lambda text: text.replace("run01", '"run01').replace("png", 'png"').replace(" ", ","),
        lambda text: text.upper().strip(),
        lambda text: text.replace("run01/", ""),
        lambda text: text.replace("run01/test/", "").replace("run01/training/", ""),
        lambda text: "\n".join(" ".join(line.split()[::-1]) for line in text.splitlines()[::-1]),
        lambda text: text + "# again\n" + text,
    ],
)
def test_labels_as_people_save_them(folder, bar_runs, edit):
    edit_labels(folder, edit)
    assert content(load_runs(folder)) == content(bar_runs)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: "", "holds no labels"),
        (lambda text: text[:-8], "line 3: .* does not name two images"),
        (lambda text: text.replace("class01", "class09"), "line 2: .*class09.png names no file"),
        (lambda text: text.replace("item02", "item01"), "line 2: .* a second class"),
        (lambda text: text.replace("run01/training", "run02/training"), "a file in run02"),
    ],
)
def test_bad_labels_name_the_line(folder, edit, cause):
    edit_labels(folder, edit)
    with pytest.raises(UserError, match=cause):
        load_runs(folder)


def test_names_may_hold_spaces(folder):
    (folder / "run01/test/item01.png").rename(folder / "run01/test/my first, é.PNG")
    edit_labels(folder, lambda text: text.replace("item01.png", "my first, é.PNG"))
    run = load_runs(folder)[0]
    assert (run.test_names[-1], run.answers[-1]) == ("run01/test/my first, é.PNG", 2)


def test_unlabelled_classes_stay_and_unlabelled_tests_are_listed(folder):
    edit_labels(folder, lambda text: text.splitlines()[0])
    run = load_runs(folder)[0]
    assert (len(run.class_names), len(run.test_names)) == (4, 1)
    assert run.unlabelled == ("run01/test/item02.png", "run01/test/item03.png")


def test_a_copied_run_gets_its_own_names(folder):
    shutil.copytree(folder / "run01", folder / "run10")
    assert load_runs(folder)[2].test_names[0] == "run10/test/item01.png"


def test_a_run_without_labels_is_not_passed_over(folder):
    (folder / "run02/class_labels.txt").unlink()
    with pytest.raises(UserError, match="run02: has no class_labels"):
        load_runs(folder)


def test_damaged_zips_are_refused(folder, tmp_path):
    path = tmp_path / "runs.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for file in folder.rglob("*.*"):
            archive.write(file, file.relative_to(folder))
    whole = path.read_bytes()
    for damaged, cause in [
        (whole[:-50], "truncated"),
        (whole.replace(b"IDAT", b"xxxx"), "damaged"),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(UserError, match=cause):
            load_runs(path)


@pytest.mark.parametrize("limit", ["files.MAX_FILES", "images.MAX_IMAGES", "runs.MAX_PAIRS"])
def test_limits_are_enforced(folder, monkeypatch, limit):
    monkeypatch.setattr(f"omniglot.{limit}", 5)
    with pytest.raises(UserError, match=r"over (the limit of )?5"):
        load_runs(folder)


def test_saving_never_replaces_a_run(folder, bar_runs):
    with pytest.raises(UserError, match="already exists"):
        save_runs(bar_runs, folder)


def test_a_refused_test_is_left_out_and_a_refused_class_takes_its_run(folder, bar_runs):
    blanks = ["run01/test/item02.png", "run02/training/class04.png"]
    for name in blanks:
        Image.new("L", (300, 200)).save(folder / name)
    with pytest.raises(UserError, match=r"item02.png: is blank.*class04.png: is blank"):
        load_runs(folder)
    (run,) = load_runs(folder, batch := Batch())
    assert list(batch.refused) == blanks
    assert run.test_names == ("run01/test/item01.png", "run01/test/item03.png")
    assert run.answers.tolist() == [2, 1]
    assert (run.test_images == bar_runs[0].test_images[::2]).all()
    with pytest.raises(UserError, match="is blank"):
        load_runs(folder / "run02", Batch())
