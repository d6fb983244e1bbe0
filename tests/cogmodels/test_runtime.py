import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cogmodels.runtime import derive_seed, write_summary


def test_seeds_depend_on_every_part_and_fit_32_bits():
    seeds = {derive_seed(name, n) for name in "ab" for n in range(-50, 50)}
    assert len(seeds) == 200
    assert derive_seed("a", 0) in seeds
    assert all(0 <= seed < 2**32 for seed in seeds)


def test_the_summary_is_plain_json(tmp_path):
    @dataclass
    class Settings:
        out: Path = Path("results")

    path, figures = tmp_path / "summary.json", {"n": np.int64(3)}
    write_summary(
        path, figures=figures, settings=Settings(), seed=1, data_fingerprint="f", seconds=2
    )
    summary = json.loads(path.read_text())
    assert (summary["figures"], summary["settings"]) == ({"n": 3}, {"out": "results"})
    assert summary["versions"]["numpy"] == np.__version__
    assert summary["hardware"]["cores"] >= 1
