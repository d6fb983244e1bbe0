import re
from pathlib import Path

import numpy as np

DOCS = Path(__file__).parents[1] / "docs"


def test_the_bpl_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / "bpl.md").read_text(), re.DOTALL):
        exec(block, names)
    assert names["result"].choices.tolist() == [0, 1, 2]
    assert (tmp_path / "first.png").exists()
    assert np.abs(names["shapes"].grad.numpy()).sum() > 0
