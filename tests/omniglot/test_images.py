import subprocess
import zipfile

import numpy as np
import pytest
from PIL import Image

from cogmodels.errors import UserError
from omniglot import read_image, see, write_image

INK = np.zeros((105, 105), dtype=bool)
INK[20:80, 30:35] = INK[20:25, 30:70] = INK[50:55, 30:55] = True
FORMATS = ["AVIF", "BMP", "GIF", "JPEG", "JPEG2000", "PCX", "PPM", "QOI", "SGI", "TGA", "WEBP"]


def painted(ink, paper, dtype=np.uint8):
    return Image.fromarray(np.array([paper, ink], dtype=dtype)[INK.astype(int)])


def with_palette(*colours):
    image = painted(1, 0)
    image.putpalette(colours)
    return image


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (Image.fromarray(~INK), {}),
        (painted(40, 230), {}),
        (painted(9000, 60000, np.uint16), {}),
        (painted(9000, 0, np.uint16), {"transparency": 0}),
        (painted((0, 0, 120), (255, 250, 240)), {}),
        (painted((0, 0, 0, 255), (0, 0, 0, 0)), {}),
        (painted((0, 255), (0, 0)), {}),
        (with_palette(255, 255, 255, 0, 0, 0), {}),
        (with_palette(0, 0, 0, 0, 0, 0), {"transparency": 0}),
        (painted(255, 0), {}),
        (painted(1, 0), {}),
        (painted((255, 255, 255, 255), (255, 255, 255, 0)), {}),
        (painted((255, 255, 0), (255, 255, 255)), {}),
        (painted(100, 4000, np.uint16), {"format": "TIFF"}),
        (painted(-0.5, 2.5, np.float32), {"format": "TIFF"}),
        (painted(0, 255).convert("CMYK"), {"format": "JPEG"}),
        (Image.fromarray(~INK), {"format": "XBM"}),
        *((painted(0, 255).convert("RGB"), {"format": kind}) for kind in FORMATS),
    ],
)
def test_every_mode_gives_the_same_ink(tmp_path, image, options):
    image.save(tmp_path / "a.png", **options)
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), INK, strict=True)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.mkdir(), "not a file"),
        (lambda path: path.write_text("text"), "not an image"),
        (lambda path: write_image(path, INK & False), "blank"),
        (lambda path: write_image(path, INK | True), "blank"),
        (lambda path: Image.new("RGBA", (50, 50)).save(path), "blank"),
        (lambda path: painted(0, 255).save(path, append_images=[painted(255, 0)]), "frames"),
    ],
)
def test_bad_images_are_refused_by_name(tmp_path, make, cause):
    make(tmp_path / "a.png")
    with pytest.raises(UserError, match=rf"a\.png: .*{cause}"):
        read_image(tmp_path / "a.png")


def test_a_truncated_image_is_never_misread(tmp_path):
    path = tmp_path / "a.png"
    write_image(path, INK)
    content = path.read_bytes()
    for length in range(len(content)):
        path.write_bytes(content[:length])
        try:
            np.testing.assert_array_equal(read_image(path), INK)
        except UserError as error:
            assert "truncated" in str(error)


@pytest.mark.parametrize(
    "array",
    [INK, ~INK, INK * 255, INK - 0.5, INK[None], INK[..., None], np.dstack([~INK * 0.9] * 3)],
)
def test_arrays_and_their_files_give_the_same_ink(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    for given in array, array.tolist(), tmp_path / "a.npy":
        np.testing.assert_array_equal(read_image(given), INK, strict=True)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.stack([INK] * 3), r"shape \(3, 105, 105\)"),
        (np.zeros(784), "shape"),
        (np.zeros((0, 5)), "shape"),
        (np.where(INK, np.nan, 0), "NaN"),
        (np.array([["a", "b"]] * 2), "array of numbers"),
        (np.array([{}]), "not an image|array of numbers"),
    ],
)
def test_bad_arrays_are_refused_by_name(tmp_path, array, cause):
    np.save(tmp_path / "mine.npy", array)
    for given in array, tmp_path / "mine.npy":
        with pytest.raises(UserError, match=rf"mine(\.npy)?: .*({cause})"):
            see(given, "mine")


def test_no_other_program_is_started(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("started a program"))
    painted(0, 255).save(tmp_path / "a.png", format="EPS")
    with pytest.raises(UserError, match="EPS"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("limit", ["images.MAX_IMAGE_BYTES", "intake.pictures.MAX_PIXELS"])
def test_limits_are_enforced(tmp_path, monkeypatch, limit):
    write_image(tmp_path / "a.png", INK)
    monkeypatch.setattr(f"omniglot.{limit}", 50)
    with pytest.raises(UserError, match=r"a\.png: .*limit"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("name", ["all_runs", "images_background"])
def test_omniglots_own_images_pass_untouched(data_file, name):
    with zipfile.ZipFile(data_file(f"omniglot/{name}.zip")) as archive:
        files = [one for one in archive.namelist() if one.endswith(".png") and "/." not in one]
        assert len(files) in (800, 19_280)
        for file in files:
            picture = Image.open(archive.open(file))
            assert (read_image(picture) != np.asarray(picture)).all(), file
