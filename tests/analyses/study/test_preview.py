import numpy as np
from PIL import Image


def test_the_items_are_previewed_outside_the_site(build, items, capsys):
    folder = build("matrices", "--items", items, "--count", 3, "--practice", 1)
    assert list(folder.rglob("preview*")) == [preview := folder / "preview.png"]
    assert str(preview) in capsys.readouterr().out
    assert (np.asarray(Image.open(preview)) == (220, 0, 0)).all(-1).any()  # the answers' colour
