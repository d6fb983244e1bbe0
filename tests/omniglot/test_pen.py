import pytest

from cogmodels.errors import UserError
from omniglot import read_strokes

CLEAN = "START\n1.5,-2.25,0\n3,-4,20\nBREAK\n5,-6,10\nBREAK\n"


def read(tmp_path, text):
    (tmp_path / "pen.txt").write_bytes(text.encode())
    return [stroke.tolist() for stroke in read_strokes(tmp_path / "pen.txt")]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "My drawing\nx,y,t\n" + CLEAN.lower().strip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("BREAK", "BREAK,,\n,,\nBREAK"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [[[1.5, -2.25, 0], [3, -4, 20]], [[5, -6, 10]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no strokes"),
        (CLEAN.removesuffix("BREAK\n"), "middle of a stroke"),
        (CLEAN.removeprefix("START\n"), "line 1: put a line START"),
        (CLEAN.replace(".", ","), "line 2"),
        (CLEAN.replace("3,", "nan,"), "line 3"),
        (CLEAN + CLEAN, "line 7"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, text)
