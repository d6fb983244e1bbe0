import json
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image, ImageDraw, ImageOps

import bpl
import omniglot
from bpl import work
from bpl.__main__ import main
from cogmodels import cli
from cogmodels.errors import UserError
from omniglot.files import File


@pytest.fixture
def command(tmp_path, monkeypatch, letters):
    """Runs `python -m bpl` in a folder that has classes/ and tests/ of T, L and Z."""
    monkeypatch.chdir(tmp_path)
    for name, pair in letters.items():
        for folder, image in zip(("classes", "tests"), pair, strict=True):
            omniglot.write_image(f"{folder}/{name}.png", image)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["bpl", *line.split(), "--out", "out"])
        cli.run(main)
        return json.loads((tmp_path / "out/summary.json").read_text())

    return run


def test_parse_gives_what_the_api_does_and_keeps_namesakes_apart(command, letters, tmp_path):
    summary = command("parse classes/T.png tests/T.png --seed 4")
    assert summary["figures"]["parses"]["tests/T.png"]["strokes"][0] == 2
    for stem, image in zip(("1-T", "2-T"), letters["T"], strict=True):
        saved = bpl.Posterior.load(f"out/{stem}.parse.safetensors")
        np.testing.assert_equal(saved.to_arrays(), bpl.parse(image, seed=4).to_arrays())
        assert (tmp_path / f"out/{stem}.parse.png").stat().st_size > 5000
        assert (tmp_path / f"out/{stem}.parse.svg").read_text().count("<polyline") == 2


def test_classify_takes_folders(command, tmp_path):
    command("classify --classes classes --tests tests/Z.png tests/L.png")
    trials, scores = pd.read_csv("out/trials.csv"), pd.read_csv("out/scores.csv")
    assert trials["item"].tolist() == ["tests/Z.png", "tests/L.png"]
    assert trials["choice"].tolist() == ["classes/Z.png", "classes/L.png"]
    best = scores.loc[scores.groupby("item", sort=False)["score"].idxmax(), "class"]
    assert best.tolist() == trials["choice"].tolist()
    assert (tmp_path / "out/choices.png").exists()


def test_sample_writes_the_apis_drawings_and_no_earlier_ones(command, tmp_path):
    command("sample --count 3 --tokens 2")
    command("sample --count 2 --tokens 2 --seed 7")
    written = [omniglot.read_image(path) for path in sorted(tmp_path.glob("out/generated/*"))]
    np.testing.assert_equal(written, bpl.sample(2, tokens=2, seed=7).images.reshape(4, 105, 105))


def test_exemplars_and_concepts_write_the_apis_drawings(command, letters, library, tmp_path):
    token = bpl.lesion(library, "token")
    examples = [letters[name][0] for name in "LTZ"]
    for line, samples in [
        ("exemplars tests/Z.png --lesion token", bpl.exemplars(letters["Z"][1], 2, library=token)),
        ("concepts classes --seed 3", bpl.concepts(examples, 2, seed=3)),
        (
            "concepts --no-reuse --library small2",
            bpl.concepts(count=2, reuse=False, library=bpl.load_library("small2")),
        ),
    ]:
        command(f"{line} --count 2")
        name = line.split()[0]
        files = sorted(tmp_path.glob(f"out/generated/bpl_{name}_*"))
        np.testing.assert_equal(
            list(map(omniglot.read_image, files)), np.concatenate(samples.images)
        )
        assert {path.suffix for path in tmp_path.glob(f"out/{name}.*")} == {
            ".png",
            ".gif",
            ".svg",
            ".csv",
            ".safetensors",
        }


def test_a_generated_drawing_is_not_lost_by_copying_it(command, tmp_path, capsys):
    command("exemplars tests/L.png --count 2")
    command("concepts --count 2")
    for line in ("exemplars out/generated/bpl_exemplars_0001_02.png", "concepts out/generated"):
        with pytest.raises(SystemExit):
            command(f"{line} --count 1")
        assert "this run would replace it" in capsys.readouterr().err
    assert len(list(tmp_path.glob("out/generated/*"))) == 4


def test_learn_takes_a_folder_and_never_replaces_another_library(command, data_folder, capsys):
    for kind in ("images", "strokes"):
        with zipfile.ZipFile(data_folder / f"omniglot/{kind}_background_small1.zip") as archive:
            archive.extractall("mine", [name for name in archive.namelist() if "/Korean/" in name])
    assert command("learn --data mine --workers 1 --seed -1")["figures"]["alphabets"] == ["Korean"]
    first = bpl.load_library("out")
    assert bpl.sample(3, library=first).images.any()
    with pytest.raises(SystemExit):
        command("learn --data mine --workers 1 --seed 1")
    assert "exists already" in capsys.readouterr().err
    assert bpl.load_library("out").fingerprint == first.fingerprint


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("parse nothing.png", "nothing.png: no such file"),
        ("parse blank.png", "blank.png: is blank"),
        ("parse cut.png", "cut.png: is truncated"),
        ("parse out", "holds no images"),
        ("parse classes --settings.walks 0", "walks is 0"),
        ("classify --classes classes --tests tests --library cut.png", "cut.png: truncated"),
        ("sample --count 0", "at least one"),
        ("sample --library small3", "small3: no such file"),
        ("exemplars blank.png", "blank.png: is blank"),
        ("exemplars classes", "classes: is not a file"),
        ("exemplars tests/T.png --variation 0", "variation is 0"),
        ("concepts blank.png cut.png", "cut.png: is truncated"),
        ("classify --classes classes blank.png --tests tests", "blank.png: is blank"),
        ("classify --classes classes --tests cut.png", "cut.png: is truncated"),
        ("export cut.png", "cut.png: truncated"),
        ("learn --data classes", "gives no drawer"),
    ],
)
def test_mistakes_end_in_one_line(command, tmp_path, capsys, line, message):
    omniglot.write_image("blank.png", np.zeros((105, 105), bool))
    (tmp_path / "cut.png").write_bytes((tmp_path / "tests/T.png").read_bytes()[:90])
    with pytest.raises(SystemExit) as stop:
        command(line)
    (error,) = capsys.readouterr().err.splitlines()
    assert stop.value.code == 2
    assert message in error


def test_a_folder_can_hold_its_own_parses(command, letters):
    omniglot.write_image("out/L.png", letters["L"][0])
    command("parse out")
    assert list(command("parse out")["figures"]["parses"]) == ["out/L.png"]


def on_a_page(image):
    """Five times the size, with its corner at column 300 and row 100."""
    page = Image.new("RGB", (900, 700), "ivory")
    page.paste("navy", (300, 100), Image.fromarray(image).resize((525, 525)))
    return page


def test_a_batch_finishes_and_lists_its_refusals(command, letters, tmp_path, capsys):
    on_a_page(letters["L"][1]).save("tests/L.jpg")
    (tmp_path / "tests/phone.heic").write_bytes(b"ftypheic")
    Image.new("L", (80, 60)).save("tests/empty.webp")
    with pytest.raises(SystemExit, match="2"):
        command("classify --classes classes --tests tests")
    errors = capsys.readouterr().err
    assert "refused: tests/empty.webp: is blank" in errors
    assert "Refused 2 of 9 images" in errors
    assert pd.read_csv("out/trials.csv")["choice"].str[8].tolist() == list("LLTZ")
    seen = pd.read_csv("out/seen.csv", index_col="image")
    assert seen["treatment"].value_counts().to_dict() == {
        "untouched": 6,
        "refused": 2,
        "redrawn": 1,
    }
    assert "HEIC" in seen.loc["tests/phone.heic", "reason"]
    shown = ~np.asarray(Image.open(f"out/{seen.loc['tests/L.jpg', 'seen']}"))
    assert (shown == omniglot.read_image("tests/L.jpg")).all()
    assert (tmp_path / "out/seen/sheet.png").exists()
    with pytest.raises(SystemExit):
        command("parse out/seen/L.seen.png")
    assert "would replace it" in capsys.readouterr().err
    command("parse tests/L.png --no-animate")
    assert not list(tmp_path.glob("out/seen/*"))


def test_pen_coordinates_lead_back_to_the_picture(command, letters):
    on_a_page(letters["L"][0]).save("page.png")
    command("parse page.png --no-animate")
    best = pd.read_csv("out/page.parse.csv").query("program == 1")
    corners = best[["column", "row"]].agg(["min", "max"])
    np.testing.assert_allclose(corners, 5 * np.array([[30, 20], [75, 80]]) + [302, 102], atol=12)
    strokes = bpl.load_programs("out/page.parse.safetensors").strokes()
    np.testing.assert_allclose(best[["x", "y"]], np.concatenate(strokes), atol=0.006)


def test_saved_parses_stand_for_their_images(command, tmp_path, monkeypatch):
    # This model parses as the parse command does.
    command("classify --model bpl-pixels --classes classes --tests tests/Z.png")
    scores = pd.read_csv("out/scores.csv")["score"]
    command("parse classes tests/Z.png --no-animate")
    (tmp_path / "out").rename("saved")
    (tmp_path / "saved/choices.png").unlink()
    (tmp_path / "saved/4-Z.parse.safetensors").rename("Z.safetensors")
    other = bpl.load_library("small1")
    again, fresh = (bpl.parse(one, library=other) for one in ("Z.safetensors", "tests/Z.png"))
    np.testing.assert_equal(again.to_arrays(), fresh.to_arrays())
    monkeypatch.setattr(work, "infer", lambda *_: pytest.fail("parsed again"))
    command("classify --classes saved --tests Z.safetensors --no-cache")
    command("classify --model bpl-pixels --classes saved --tests Z.safetensors --no-cache")
    assert pd.read_csv("out/scores.csv")["score"].tolist() == scores.tolist()


def test_exported_drawings_redraw_the_generated_images(command):
    command("sample --count 2 --tokens 2 --seed 7")
    samples = bpl.load_programs("out/samples.safetensors")
    np.testing.assert_equal(samples.images, bpl.sample(2, tokens=2, seed=7).images)
    command("export out/samples.safetensors")
    points = pd.read_csv("out/samples.pen.csv").query("character == 2 and token == 1")
    np.testing.assert_allclose(
        points[["x", "y"]], np.concatenate(samples.strokes(1, 0)), atol=0.006
    )
    drawn = Image.new("1", (105, 105))
    for line in ElementTree.parse("out/samples.pen/drawing_0002_01.svg").getroot():
        path = [tuple(map(float, point.split(","))) for point in line.get("points").split()]
        ImageDraw.Draw(drawn).line(path, 1)
    assert samples.images[1, 0][np.asarray(drawn)].mean() > 0.95


@pytest.mark.parametrize("line", ["exemplars tests/L.png", "concepts tests/L.png"])
def test_an_image_is_read_once(command, monkeypatch, line):
    reads, read = [], File.read_bytes
    monkeypatch.setattr(File, "read_bytes", lambda *given: reads.append(1) or read(*given))
    command(f"{line} --count 1")
    assert len(reads) == 1


def test_the_api_takes_stacks_folders_and_pictures(command, letters, tmp_path):
    image = letters["L"][0]
    colour = ImageOps.invert(Image.fromarray(image).convert("RGB"))
    omniglot.write_image("nested/L/first.png", image)
    for given, count in [
        (colour, 1),
        (np.array(colour), 1),
        (np.stack([image] * 3), 3),
        ("nested", 1),
    ]:
        np.testing.assert_equal(list(bpl.read_images(given).images.values()), [image] * count)
    batch = bpl.read_images({"good": image, "bad": image & False, "lost": "no.safetensors"})
    assert (list(batch.seen), list(batch.refused)) == (["good"], ["bad", "lost"])


def test_colour_tensors_columns_of_paths_and_broken_pictures(command, letters, tmp_path):
    image = letters["T"][0]
    colour = torch.tensor(np.stack([image] * 3), dtype=torch.float, requires_grad=True)
    with pytest.raises(UserError, match="one image in colour or 3 in grey"):
        bpl.read_images(colour)
    for given in [colour], colour[None], pd.Series(["classes/T.png"]), np.array(["classes/T.png"]):
        np.testing.assert_equal(list(bpl.read_images(given).images.values()), [image])

    on_a_page(image).save("whole.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:1000])
    with Image.open("cut.jpg") as cut:
        batch = bpl.read_images({"whole": "whole.jpg", "cut": cut})
    assert list(batch.seen) == ["whole"]
    assert "truncated" in batch.refused["cut"]


def test_a_class_that_cannot_be_read_is_not_passed_over(command, tmp_path, capsys):
    Image.open("classes/Z.png").save("classes/Z.pdf")
    assert command("classify --classes classes --tests tests/Z.png")["figures"]["classes"] == 3
    (tmp_path / "classes/Z.png").unlink()
    with pytest.raises(SystemExit):
        command("classify --classes classes --tests tests/Z.png")
    assert "Z.pdf: is truncated or not an image" in capsys.readouterr().err


def test_a_stray_image_does_not_become_the_only_class(command, letters, capsys):
    omniglot.write_image("example.png", letters["T"][0])
    with pytest.raises(SystemExit):
        command("classify --classes . --tests tests")
    said = capsys.readouterr().err
    assert "such as classes/L.png, are left out" in said
    assert "example.png: is the only class" in said


def test_new_drawings_in_subfolders_come_before_earlier_parses(command, letters):
    omniglot.write_image("out/A/1.png", letters["T"][0])
    command("parse out --no-animate")
    assert command("export out")["figures"]["drawings"].keys() == {"out/1.parse.safetensors"}
    omniglot.write_image("out/B/2.png", letters["L"][0])
    assert list(bpl.read_images("out").seen) == ["out/A/1.png", "out/B/2.png"]


@pytest.mark.parametrize("name", ["samples.csv", "summary.json", "seen.csv"])
def test_a_users_file_is_not_replaced_by_a_result(command, tmp_path, capsys, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    for _ in range(2):
        with pytest.raises(SystemExit):
            command("sample --count 1")
        assert f"holds {name}, which" in capsys.readouterr().err
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_one_commands_results_give_another_no_right_to_the_folder(command, tmp_path):
    command("sample --count 1")
    (tmp_path / "out/trials.csv").write_text("mine")
    with pytest.raises(SystemExit):
        command("classify --classes classes --tests tests")
    assert (tmp_path / "out/trials.csv").read_text() == "mine"
