import numpy as np
import pytest
from PIL import Image

from cogmodels.errors import UserError
from omniglot import files, read_image, write_image

INK = np.zeros((105, 105), dtype=bool)
INK[20:80, 30:33] = INK[20:23, 30:70] = True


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
        (painted(0, 255), {"format": "JPEG"}),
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
        (lambda path: write_image(path, INK | True), "100% ink"),
        (lambda path: write_image(path, ~INK), "invert"),
        (lambda path: write_image(path, INK[:50]), "105 x 50"),
        (lambda path: path.write_bytes(bytes(files.MAX_FILE_BYTES + 1)), "over the limit"),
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
