import sys

import numpy as np
import pandas as pd
import pytest

from analyses.oneshot_table.__main__ import main
from analyses.oneshot_table.options import ROWS
from analyses.oneshot_table.table import error_table
from analyses.published import ONE_SHOT_ERRORS
from cogmodels import cli
from omniglot import save_runs


def test_differences_are_paired_and_published_errors_stay_with_their_trials():
    runs, right = np.repeat(np.arange(10), 10), np.tile(np.arange(10), 10)
    trials = {
        name: pd.DataFrame({"run": runs, "correct": (right >= runs // 2 + extra).astype(int)})
        for name, extra in [("bpl-2015", 0), ("token", 1), ("contrast", 2)]
    }
    table = error_table(trials, {name: name for name in trials}, comparable=True)
    assert table["wrong"].tolist() == [20, 30, 40]
    np.testing.assert_equal(table["difference_low"].to_numpy(), [np.nan, 10, 20])
    np.testing.assert_equal(table["published"].to_numpy(), [3.3, 11, np.nan])
    assert (
        error_table(trials, {name: name for name in trials}, comparable=False)["published"]
        .isna()
        .all()
    )
    assert {row.published for row in ROWS.values()} <= {None, *(e.agent for e in ONE_SHOT_ERRORS)}


def test_the_command_takes_libraries_lesions_and_networks(bar_runs, tmp_path, monkeypatch, capsys):
    save_runs(bar_runs[:1], tmp_path / "runs")
    line = f"table --data {tmp_path}/runs --out {tmp_path} --settings.parse.type-sweeps 0 --models"
    monkeypatch.setattr(sys, "argv", [*line.split(), "hausdorff", "small1", "token", "contrast"])
    cli.run(main)
    agents = pd.read_csv(tmp_path / "trials.csv").groupby("agent", sort=False)["correct"].sum()
    changed = ["bpl-pixels-small1-changed", "bpl-pixels-token-lesion-changed"]
    assert list(agents.index) == ["hausdorff", *changed, "contrast"]
    assert pd.read_csv(tmp_path / "errors.csv")["wrong"].tolist() == (3 - agents).tolist()
    assert agents["hausdorff"] == 3
    assert (tmp_path / "errors.png").exists()
    monkeypatch.setattr(sys, "argv", [*line.split(), "resnet"])
    with pytest.raises(SystemExit):
        cli.run(main)
    assert "there is no resnet" in capsys.readouterr().err
