import io
from itertools import pairwise

import numpy as np
import pytest
from matplotlib import cbook, font_manager
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage
from scipy.spatial import KDTree
from skimage import data
from sklearn.datasets import load_sample_image

from cogmodels.errors import UserError
from omniglot import read_image, see

# An F with a dot, in a unit square: every turn and mirror image of it differs.
LINES = [[(0, 1), (0, 0), (0.7, 0)], [(0, 0.5), (0.4, 0.5)], [(0.7, 0.8), (0.7, 0.801)]]
POINTS = np.concatenate([np.linspace(*pair, 80) for one in LINES for pair in pairwise(one)])
ROWS, COLUMNS = np.ogrid[:600, :800]
DIM_CORNERS = 235 * (1 - ((COLUMNS - 300) ** 2 + (ROWS - 200) ** 2) / 900**2)


def ink(pen=10, side=240, corner=(300, 180), size=(800, 600)):
    picture = Image.new("F", size)
    for line in LINES:
        points = [tuple(point) for point in corner + side * np.array(line)]
        ImageDraw.Draw(picture).line(points, 1, pen)
        for point in points:
            ImageDraw.Draw(picture).circle(point, max(pen / 2, 1), 1)
    return np.array(picture)


def photo(paper, drawn, strength=0.8):
    grain = np.random.default_rng(0).normal(0, 3, drawn.shape)
    return Image.fromarray((paper * (1 - strength * drawn) + grain).clip(0, 255).astype(np.uint8))


def sheet(box, desk):
    picture = Image.new("L", (800, 600), desk)
    picture.paste(230, box)
    return np.asarray(picture.rotate(8, fillcolor=desk))


def boxed(drawn, degrees=0, box=(220, 100, 600, 500)):
    picture = Image.new("F", (800, 600))
    ImageDraw.Draw(picture).rectangle(box, outline=1, width=3)
    ImageDraw.Draw(picture).text((30, 30), "Item 12", 1, font_size=40)
    return np.maximum(drawn, picture.rotate(degrees, Image.Resampling.BILINEAR))


def in_colours(paper, *pens):
    """The stem, the top and the rest, each in its own pen."""
    pen = np.where(COLUMNS < 310, 0, np.where(ROWS < 200, 1, 2))
    return np.where(ink()[..., None], np.array(pens)[pen], paper).astype(np.uint8)


def tinted(where, pen, tint=(255, 250, 90)):
    return np.where(ink()[..., None], pen, np.where(where[..., None], tint, 255)).astype(np.uint8)


def plotted(values, axes="off", **style):
    figure = Figure()
    figure.add_subplot().imshow(values, **style)
    figure.axes[0].axis(axes)
    figure.savefig(content := io.BytesIO())
    return Image.open(content)


def like_mnist():
    return Image.fromarray(ink(30, 180, (75, 50), (280, 280))).reduce(10)


def cropped(drawn):
    picture = Image.fromarray(drawn > 0)
    return ~np.asarray(picture.crop(picture.getbbox()))


def assert_is_the_character(seen):
    """Centred, 64 pixels high, and in a pen of about 5."""
    ideal = 52 + 64 * (POINTS - [0.35, 0.5])
    pixels = np.argwhere(seen.image)[:, ::-1]
    assert KDTree(ideal).query(pixels)[0].max() < 5
    assert KDTree(pixels).query(ideal)[0].max() < 2
    assert 4.2 < len(pixels) / (64 * 2.1 + 15) < 5.8


PICTURES = {
    "hairline": lambda: ink(1),
    "marker, cropped": lambda: cropped(ink(40)),
    "faint pencil in uneven light": lambda: photo(DIM_CORNERS, ink(3), 0.25),
    "grainy crayon": lambda: photo(
        240, ink(6) * (np.random.default_rng(0).random((600, 800)) < 0.6)
    ),
    "chalk": lambda: photo(DIM_CORNERS / 3, ink(), -2),
    "a shadow across it": lambda: photo(235 - 110 * (ROWS + COLUMNS > 650), ink()),
    "on a desk": lambda: photo(sheet((80, 50, 720, 550), 40), ink(3), 0.4),
    "a note on a desk": lambda: photo(sheet((240, 130, 560, 470), 40), ink()),
    "ruled": lambda: photo(DIM_CORNERS * (1 - 0.3 * (ROWS % 50 < 3)), ink()),
    "dusty": lambda: ink() + (np.random.default_rng(0).random((600, 800)) < 0.002) > 0,
    "a scanner's border": lambda: ink() + (COLUMNS < 15) == 0,
    "askew on a black lid": lambda: Image.fromarray(
        np.asarray(Image.new("1", (800, 600), 1).rotate(25)) & (ink() == 0)
    ),
    "small on a page": lambda: ink(4, 90, (1800, 300), (2480, 3508)) == 0,
    "thin on the canvas": lambda: ink(1, 80, (20, 10), (105, 105)),
    "thick on the canvas": lambda: ink(11, 80, (20, 10), (105, 105)),
    "like MNIST": like_mnist,
    "plotted light on dark": lambda: plotted(ink(), cmap="gray"),
    "plotted in colour, with axes": lambda: plotted(np.asarray(like_mnist()), "on"),
    "plotted dark on light, with axes": lambda: plotted(ink(), "on", cmap="gray_r"),
    "three pens": lambda: in_colours(255, (31, 119, 180), (255, 127, 14), (227, 119, 194)),
    "dull pens": lambda: in_colours(255, (0, 0, 0), (148, 103, 189), (227, 119, 194)),
    "black and yellow": lambda: in_colours(255, (0, 0, 0), (255, 215, 0), (0, 0, 0)),
    "three chalks": lambda: in_colours(0, (0, 0, 255), (255, 255, 255), (255, 0, 0)),
    "three pens in uneven light": lambda: (
        DIM_CORNERS[..., None] * in_colours(255, (20, 20, 20), (255, 127, 14), (0, 160, 60))
    ),
    "over a highlighter": lambda: tinted((abs(ROWS - 190) < 40) & (abs(COLUMNS - 350) < 200), 0),
    "grey on coloured ruling": lambda: tinted(ROWS % 50 < 2 + 0 * COLUMNS, 90, (150, 230, 255)),
    "in a box": lambda: boxed(ink()),
    "pencil in a tilted box": lambda: photo(DIM_CORNERS, boxed(0.35 * ink(4), 4)),
    "pen in a faint box": lambda: photo(235, np.maximum(ink(5), 0.5 * boxed(0, -2))),
    "part of a scanner's border": lambda: ink() + (COLUMNS < 12) * (ROWS < 400) == 0,
    "a feeder's streak": lambda: ink() + (abs(COLUMNS - 600) < 2) == 0,
    "pencil beside a margin's line": lambda: photo(235, 0.4 * ink(4) + (abs(COLUMNS - 130) < 2)),
    "punched": lambda: ink(4) + (np.hypot(ROWS % 300 - 150, COLUMNS - 40) < 14) == 0,
}


@pytest.mark.parametrize("name", PICTURES)
def test_any_pen_and_paper_give_the_same_character(name):
    seen = see(PICTURES[name]())
    assert_is_the_character(seen)
    assert see(seen.image).treatment == "untouched"


@pytest.mark.parametrize("seed", range(6))
def test_the_canvas_leads_back_to_the_picture(seed):
    generator = np.random.default_rng(seed)
    size, side = generator.integers(400, 1500, 2), generator.integers(100, 340)
    corner = generator.integers(25, size - side - 25)
    seen = see(ink(int(generator.integers(2, side // 8)), side, corner, tuple(size)))
    assert_is_the_character(seen)
    ends = seen.in_picture(np.array([[52, -20], [52, -84]]))
    np.testing.assert_allclose((ends - corner) / side, [[0.35, 0], [0.35, 1]], atol=0.03)


def test_a_phones_tag_turns_the_photo_upright(tmp_path):
    (tags := Image.Exif())[0x0112] = 6
    photo(DIM_CORNERS, ink()).rotate(90, expand=True).save(tmp_path / "a.jpg", exif=tags)
    assert_is_the_character(see(tmp_path / "a.jpg"))


def test_transparent_corners_are_more_paper():
    cut_out = photo(235, ink()).convert("RGBA")
    cut_out.putalpha(Image.fromarray(sheet((80, 50, 720, 550), 0) > 0))
    assert_is_the_character(see(cut_out))


@pytest.mark.parametrize("side", [64, 333, 2000])
def test_a_scan_of_the_canvas_keeps_its_frame(tmp_path, side):
    image = ink(5, 50, (10, 40), (105, 105)) > 0
    Image.fromarray(~image).convert("L").resize((side, side)).save(tmp_path / "a.jpg")
    seen = see(tmp_path / "a.jpg")
    assert seen.treatment == "resized"
    assert (seen.image != image).sum() < 0.1 * image.sum()


@pytest.mark.parametrize(("letter", "loops"), [("B", 2), ("E", 0), ("H", 0), ("g", 1)])
def test_bold_print_is_the_same_with_any_margin(letter, loops):
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), 150)
    picture = Image.new("L", (300, 250))
    ImageDraw.Draw(picture).text((60, 20), letter, 255, font)
    roomy, tight = read_image(picture), read_image(ImageOps.invert(picture.crop(picture.getbbox())))
    assert ndimage.label(~roomy)[1] - 1 == loops
    assert (roomy & tight).sum() > 0.7 * (roomy | tight).sum()


@pytest.mark.parametrize("letter", "BSWaeg36")
def test_light_bold_print_that_is_cropped_to_its_ink_is_not_read_by_its_gaps(letter):
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), 150)
    picture = Image.new("L", (300, 250))
    ImageDraw.Draw(picture).text((60, 20), letter, 255, font)
    roomy, tight = read_image(picture), read_image(picture.crop(picture.getbbox()))
    assert (roomy & tight).sum() > 0.7 * (roomy | tight).sum()


def test_serifs_in_the_corners_are_not_a_black_ground():
    font = ImageFont.truetype(font_manager.findfont("STIXGeneral:bold"), 100)
    picture = Image.new("L", (220, 180))
    ImageDraw.Draw(picture).text((40, 20), "H", 255, font)
    roomy, tight = read_image(picture), read_image(ImageOps.invert(picture.crop(picture.getbbox())))
    assert (roomy & tight).sum() > 0.7 * (roomy | tight).sum()


@pytest.mark.parametrize(("pen", "wobble"), [(24, 0), (4, 6)])
def test_a_bold_or_freehand_square_belongs_to_the_character(pen, wobble):
    rows, columns = ROWS + wobble * np.sin(COLUMNS / 30), COLUMNS + wobble * np.sin(ROWS / 30)
    square = abs(np.maximum(abs(rows - 300), abs(columns - 400)) - 200) < pen / 2
    image = read_image(square | (ink(pen, 160, (340, 220)) > 0))
    assert ndimage.label(~image)[1] == 2


@pytest.mark.parametrize("letter", "i÷Ü!Ы=")
@pytest.mark.parametrize("margin", [5, 14])
def test_parts_near_the_edge_of_a_close_crop_are_kept(letter, margin):
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 150)
    picture = Image.new("L", (300, 250), 255)
    ImageDraw.Draw(picture).text((60, 20), letter, 0, font)
    close = ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), margin, 255)
    assert ndimage.label(read_image(close))[1] == ndimage.label(np.asarray(picture) < 128)[1]


def test_an_enlarged_pixel_font_is_no_noise():
    cross = np.pad(np.eye(7) + np.eye(7)[::-1], 2) > 0
    image = read_image(np.kron(cross, np.ones((30, 30))))
    assert ndimage.label(image, np.ones((3, 3)))[1] == 1
    assert image[52, 52] and not image[30, 52]


def noise(*shape):
    return np.random.default_rng(0).random(shape)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: photo(235, ink() * 0), "blank"),
        (lambda: photo(DIM_CORNERS, ink() * 0), "blank"),
        (lambda: photo(sheet((80, 50, 720, 550), 40), ink() * 0), "blank"),
        (lambda: sheet((80, 50, 720, 550), 0), "blank"),
        (lambda: photo(235, boxed(0)), "box that is empty"),
        (lambda: boxed(ink(), box=(220, 100, 600, 400)), "the drawing reaches"),
        (lambda: noise(300, 400, 3), "noise"),
        (lambda: noise(4000, 3000), "noise"),
        (lambda: noise(28, 28), "noise"),
        (lambda: noise(105, 105) < 0.5, "noise"),
        (lambda: noise(105, 105) < 0.02, "noise|too many marks"),
        (lambda: np.kron(noise(30, 30) < 0.4, np.ones((15, 15))), "noise|too many marks|edge"),
        (lambda: np.hypot(ROWS - 300, COLUMNS - 400) > 100, "solid blot"),
        (lambda: photo(235 - 200 * (ROWS % 50 < 3), ink()), "ruled"),
        (lambda: np.pad(np.tile(np.pad(np.ones((5, 5)), (0, 5)), (9, 9)), (8, 7)), "too many"),
        (data.page, "too many marks|photograph"),
        (data.camera, "photograph"),
        (data.astronaut, "photograph"),
        (data.coffee, "photograph"),
        (lambda: load_sample_image("china.jpg"), "photograph"),
        (lambda: Image.open(cbook.get_sample_data("grace_hopper.jpg", False)), "photograph"),
    ],
)
def test_what_is_no_drawing_is_refused_with_the_reason(make, cause):
    with pytest.raises(UserError, match=f"^mine: [^.]*({cause})"):
        see(make(), "mine")


@pytest.mark.filterwarnings("error")
def test_odd_little_arrays_give_an_image_or_a_refusal():
    generator, outcomes = np.random.default_rng(0), set()
    for _ in range(300):
        shape = generator.choice([2, 3, 5, 9, 30, 105], 2)
        values = ndimage.gaussian_filter(generator.random(shape), generator.uniform(0, 6))
        cut = np.quantile(values, generator.random())
        try:
            image = read_image(
                [values > cut, (values - cut).clip(0), values][generator.integers(3)]
            )
        except UserError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert (read_image(image) == image).all()
    assert outcomes == {"read", "refused"}
