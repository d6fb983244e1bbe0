import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from cogmodels.errors import UserError
from copinet.answering import option_log_probs
from copinet.evaluate import score
from copinet.networks.models import load_model
from copinet.pictures import images
from copinet.pictures.items import mars_name, read_items
from copinet.pictures.layouts import item_from_paths
from copinet.problems.sources import open_source
from copinet.problems.store import pack

SIDE = 90


def panel(number):
    """A disc whose colour tells the panel, and a square that shows any shift."""
    image = Image.new("RGB", (SIDE, SIDE), "white")
    ImageDraw.Draw(image).ellipse((15, 15, 45, 45), (20 * number, 60, 240 - 20 * number))
    ImageDraw.Draw(image).rectangle((55, 50, 75, 70), "black")
    return image


def sheet(count, margins=(0, 0, 0, 0), gap=0, frames=0, dividers=0, paper="white", mark=False):
    """The matrix if `count` is 3, or else a function from an option's number to its picture."""
    (left, top, right, bottom), pitch = margins, SIDE + gap + 2 * frames
    extent = count * pitch - gap

    def draw(first=0):
        image = Image.new("RGB", (left + extent + right, top + extent + bottom), paper)
        pen = ImageDraw.Draw(image)
        for place in range(count**2):
            x, y = left + place % 3 * pitch, top + place // 3 * pitch
            pen.rectangle((x, y, x + pitch - gap - 1, y + pitch - gap - 1), "white", 0, frames)
            if place < 8:
                image.paste(panel(first + place), (x + frames, y + frames))
            elif mark:
                pen.text((x + 30, y + 15), "?", "black", font_size=50)
        for at in (pitch - gap, 2 * pitch - gap) * bool(dividers):
            pen.rectangle((left + at, top, left + at + gap - 1, top + extent - 1), "grey")
            pen.rectangle((left, top + at, left + extent - 1, top + at + gap - 1), "grey")
        return image

    return draw() if count == 3 else draw


def save_item(folder, matrix=None, option=panel, suffix=".png", names=("a", "b-correct", "c")):
    folder.mkdir(parents=True)
    (matrix or sheet(3)).save(folder / f"matrix{suffix}")
    for number, name in enumerate(names, start=8):
        option(number).save(folder / f"{name}{suffix}")
    return folder


def assert_cut(item, tolerance=4):
    for number, found in enumerate([*item.context, *item.options]):
        wanted = np.asarray(panel(number).resize(found.shape[1::-1]), float)
        assert np.abs(found - wanted).mean() < tolerance, number


def outer_frame(image):
    ImageDraw.Draw(image).rectangle((3, 3, image.width - 4, image.height - 4), None, 0, 2)
    return image


UNEVEN = 31, 12, 9, 40


@pytest.mark.parametrize(
    ("matrix", "option"),
    [
        (sheet(3), panel),
        (sheet(3, mark=True).resize((600, 600)), panel),
        (sheet(3, UNEVEN, mark=True), panel),
        (sheet(3, UNEVEN, gap=14), panel),
        (sheet(3, UNEVEN, gap=3, dividers=True), panel),
        (sheet(3, (8, 8, 8, 8), gap=8, paper="lightgrey"), panel),
        (sheet(3, UNEVEN, gap=12, frames=2, mark=True), sheet(1, (5, 5, 9, 9), frames=2)),
        (sheet(3, frames=1), panel),
        (outer_frame(sheet(3, (30, 30, 30, 30))), panel),
        (outer_frame(sheet(3, (15, 15, 15, 15), gap=10, frames=2)), sheet(1, frames=2)),
        (sheet(3, UNEVEN, gap=12, frames=2).resize((1615, 1670)), panel),
    ],
)
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_the_cells_are_found(tmp_path, matrix, option, suffix):
    (item,) = read_items(save_item(tmp_path / "one", matrix, option, suffix))
    assert_cut(item, 4 if suffix == ".png" else 7)
    assert (item.name, item.answer, len(item.options)) == ("one", 1, 3)


FRAMED = sheet(3, UNEVEN, gap=12, frames=2, mark=True)
framed = sheet(1, (5, 5, 9, 9), frames=2)


def labelled(image):
    image = ImageOps.expand(image, (0, 0, 0, 26), "white")
    ImageDraw.Draw(image).text((40, image.height - 24), "A1", "black", font_size=18)
    return image


def tilted(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def but_one(odd, usual=framed):
    return lambda number: odd(number) if number == 9 else usual(number)


@pytest.mark.parametrize(
    ("matrix", "option"),
    [
        (FRAMED, but_one(lambda n: framed(n).crop((10, 0, 108, 96)))),
        (FRAMED.resize((519, 537)), but_one(lambda n: framed(n).crop((10, 0, 108, 96)))),
        (FRAMED, but_one(panel)),
        (FRAMED, but_one(lambda n: framed(n).resize((162, 162)))),
        (FRAMED, lambda n: panel(n).crop((0, 2, SIDE, SIDE - 2))),
        (labelled(FRAMED), lambda n: labelled(framed(n))),
        (labelled(sheet(3, UNEVEN, gap=14)), framed),
        (tilted(FRAMED, 0.6), lambda n: tilted(framed(n), -2)),
        (tilted(labelled(FRAMED), -4), panel),
        *[
            (ImageOps.expand(FRAMED, 90, page), sheet(1, (25, 20, 30, 25), frames=2, paper=page))
            for page in ("#E1E1E1", "#202020")
        ],
    ],
)
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_scans_and_screenshots_are_cut_as_clean_pictures(tmp_path, matrix, option, suffix):
    (item,) = read_items(save_item(tmp_path / "one", matrix, option, suffix))
    assert_cut(item, 5 if suffix == ".png" else 7)
    panels = np.concatenate([item.context, item.options])
    assert min(panels[:, [1, -2]].min(), panels[:, :, [1, -2]].min()) > 180  # no frame is left


@pytest.mark.parametrize(("grain", "paper"), [(3, 255), (0, 230)])
def test_only_a_scans_paper_is_whitened(tmp_path, grain, paper):
    def dull(image):
        noise = np.random.default_rng(0).normal(0, grain, (image.height, image.width, 1))
        return Image.fromarray((np.asarray(image) * 0.902 + noise).clip(0).astype(np.uint8))

    (item,) = read_items(save_item(tmp_path / "one", dull(FRAMED), lambda n: dull(framed(n))))
    assert np.median(item.options) == pytest.approx(paper, abs=2)


@pytest.mark.parametrize("side", [SIDE, 120])
def test_a_square_in_every_option_is_no_frame(tmp_path, side):
    square = ImageOps.expand(ImageOps.expand(Image.new("RGB", (54, 54), "white"), 2), 16, "white")
    matrix = FRAMED.copy()
    matrix.paste(square, (UNEVEN[0] + 2, UNEVEN[1] + 2))
    option = square.resize((side, side))
    (item,) = read_items(save_item(tmp_path / "one", matrix, lambda _: option, names="abc"))
    assert np.abs(item.options - np.asarray(square, float)).mean() < 4


@pytest.mark.parametrize(
    ("matrix", "option", "cause"),
    [
        (sheet(3, UNEVEN, gap=4), lambda n: panel(n).resize((68, 68)), "matrix.png: has no lines"),
        (sheet(3, (0, 0, 90, 90)), lambda n: panel(n).resize((120, 120)), "has no lines"),
        (tilted(FRAMED, 12), framed, "matrix.png: has no lines within 5 degrees"),
        (FRAMED, lambda n: labelled(panel(n)), "a.png: has other proportions"),
        (FRAMED, but_one(lambda n: framed(n).crop((30, 0, 108, 108))), "b-correct.png: lacks"),
    ],
)
def test_what_would_be_sliced_or_squashed_is_refused(tmp_path, matrix, option, cause):
    with pytest.raises(UserError, match=cause):
        read_items(save_item(tmp_path / "one", matrix, option))


def test_a_marked_copy_points_at_its_option(tmp_path):
    folder = save_item(tmp_path / "one", names="abc")
    shutil.copy(folder / "a.png", folder / "d.png")  # twin distractors stay
    panel(10).save(folder / "answer.bmp")
    for item in *read_items(folder), item_from_paths(sorted(folder.iterdir())):
        assert (len(item.options), item.answer) == (4, 2)
    panel(8).save(folder / "answer.bmp")
    with pytest.raises(UserError, match=r"same as both a\.png and d\.png"):
        read_items(folder)
    panel(10).save((folder / "answer.bmp").rename(folder / "answer.jpg"), quality=90)
    with pytest.raises(UserError, match=r"looks like a copy of c\.png"):
        read_items(folder)
    panel(12).save(folder / "answer.jpg")
    assert [(len(each.options), each.answer) for each in read_items(folder)] == [(5, 1)]


@pytest.mark.parametrize("suffix", [".webp", ".avif", ".GIF", ".bmp", ".tif"])
def test_other_formats(tmp_path, suffix):
    assert_cut(*read_items(save_item(tmp_path / "one", suffix=suffix)))


def test_transparent_is_white_paper(tmp_path):
    def clear(image):
        pixels = np.array(image.convert("RGBA"))
        pixels[(pixels == 255).all(-1)] = 0
        return Image.fromarray(pixels)

    folder = save_item(tmp_path / "one", clear(sheet(3)), lambda number: clear(panel(number)))
    assert_cut(*read_items(folder), tolerance=1e-9)


def test_a_folder_and_its_zip_give_the_same_items(tmp_path):
    save_item(tmp_path / "set/easy/item10", names=["1", "10 Answer", "2", "incorrect"])
    save_item(tmp_path / "set/easy/item2", names=["not-correct", "wrong_answer"])
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path, "set")
    for source in tmp_path / "set", archive:
        found = [(each.name, each.template, each.answer) for each in read_items(source)]
        assert found == [("easy/item2", "easy", None), ("easy/item10", "easy", 2)]


def test_the_published_layout_of_mars(tmp_path):
    sheet(3).save(tmp_path / "7_M_ss2.png")
    for option, kind in np.ndindex(4, 2):
        panel(8 + option).save(tmp_path / f"7_T{option + 1}_ss2_{'mp'[kind]}d.png")
    items = read_items(tmp_path)
    assert [each.name for each in items] == [mars_name(7, 2, "md"), "7_ss2_pd"]
    assert (items[0].answer, items[0].template) == (0, "7")
    assert_cut(items[1], tolerance=1e-9)
    code = f"import sys, copinet.pictures.items as i; i.read_items({str(tmp_path)!r})"
    code += "; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
    (tmp_path / "7_T3_ss2_pd.png").unlink()
    with pytest.raises(UserError, match="lacks MaRs-IB's picture 7_T3_ss2_pd"):
        read_items(tmp_path)


def test_networks_see_problem_files_as_they_were_trained_to(problem_folder, model_file, tmp_path):
    pack(problem_folder, tmp_path / "store", workers=1)
    source = open_source(problem_folder, "test")
    wanted = score(load_model(model_file).network, source, precision="float32")
    for path in problem_folder, tmp_path / "store":
        items = read_items(path, wanted.items[:3])
        assert [each.answer for each in items] == wanted.answers[:3].tolist()
        gaps = option_log_probs(str(model_file), items) - wanted.options[:3]
        assert np.ptp(gaps, axis=1).max() < 1e-3
    assert items[0].matrix.shape == (3 * 84, 3 * 84, 3)


def truncated():
    content = io.BytesIO()
    panel(0).save(content, "PNG")
    return content.getvalue()[:-90]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda at: (at / "a.png").write_bytes(truncated()), "a.png: is truncated"),
        (lambda at: (at / "a.png").rename(at / "a_answer.png"), "and so is a_answer.png"),
        (lambda at: [(at / f"{each}.png").unlink() for each in "ac"], "1 pictures of options"),
        (lambda at: sheet(3).save(at / "Matrix.jpg"), "2 pictures named matrix"),
        (lambda at: (at / "matrix.png").unlink(), "holds no items"),
        (lambda at: panel(0).resize((30, 30)).save(at / "matrix.png"), "under 48 px"),
        (lambda at: panel(0).resize((300, 90)).save(at / "c.png"), "c.png: has other proportions"),
        (lambda at: Image.new("1", (999, 999)).save(at / "c.png"), "c.png: has over"),
    ],
)
def test_a_fault_is_named(tmp_path, monkeypatch, spoil, cause):
    monkeypatch.setattr(images, "MAX_PIXELS", 500_000)
    spoil(save_item(tmp_path / "one"))
    with pytest.raises(UserError, match=cause):
        read_items(tmp_path)
