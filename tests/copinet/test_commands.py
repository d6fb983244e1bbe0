import pytest
from PIL import Image

from copinet.problems.sources import open_source


def test_generate_then_pack(run, refusal, tmp_path, capsys):
    run("generate", "--out", tmp_path / "data", "--count", 2, "--distractors", "raven")
    run("pack", "--data", tmp_path / "data", "--out", tmp_path / "store")
    assert "Packed 14 problems" in capsys.readouterr().out
    assert open_source(tmp_path / "store", "train").count == 14
    assert Image.open(tmp_path / "data" / "sheet.png").convert("L").getextrema() == (0, 255)
    assert "a store already" in refusal("pack", "--data", tmp_path / "store", "--out", tmp_path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["generate", "--count", 0], "--count"), (["pack", "--data", "nowhere"], "nowhere: no such")],
)
def test_a_mistake_is_one_line_and_writes_nothing(run, tmp_path, capsys, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        run(*arguments, "--out", tmp_path / "out")
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()
