from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from bpl.animation import ZOOM, save_animation

# A bar drawn leftwards, a stem drawn down, and a dot.
STROKES = [
    np.linspace(a, b, 9)
    for a, b in [((80, -20), (20, -20)), ((50, -30), (50, -90)), ((85, -85),) * 2]
]


def test_a_gif_inks_strokes_in_order_and_direction_at_an_even_speed(tmp_path):
    save_animation(tmp_path / "a.gif", [STROKES])
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [
            (np.array(f.convert("L")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]
    clock = np.cumsum([0] + [duration for _, duration in frames]) / 1000
    ink = np.array([pixels < 100 for pixels, _ in frames])
    places = [(80, 20), (50, 20), (20, 20), (50, 30), (50, 90), (85, 85)]
    seen = [ink[:, int(ZOOM * (y + 1.5)), int(ZOOM * (x + 1.5))] for x, y in places]
    assert not ink[0].any()
    assert all(one[-1] for one in seen)
    np.testing.assert_allclose(
        [clock[one.argmax()] for one in seen], [0.25, 0.62, 1, 1.25, 2, 2.25], atol=0.07
    )


def test_an_svg_holds_each_drawing_in_its_cell_and_the_image_beneath(tmp_path):
    image = np.zeros((105, 105), bool)
    image[10, 20:25] = True
    save_animation(tmp_path / "a.svg", [STROKES, STROKES[:1]], over=[image, image])
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    lines = root.findall(".//{*}polyline")
    assert [line.get("points").split()[0] for line in lines[::3]] == ["81.50,21.50", "187.50,21.50"]
    assert len({line.get("stroke") for line in lines}) == 3
    times = [float(t) for line in lines[:3] for t in line[1].get("keyTimes").split(";")[1:3]]
    np.testing.assert_allclose(np.multiply(times, 3.75), [0.25, 1, 1.25, 2, 2.25, 2.25], atol=0.01)
    assert "M21 11h5v1H21z" in root.find("{*}path").get("d")


def test_another_kind_of_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"\.gif or \.svg"):
        save_animation(tmp_path / "a.mp4", [STROKES])
