import json
import sys
from dataclasses import astuple
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from analyses.rule_model import __main__ as command
from analyses.rule_model import fitting, people
from analyses.rule_model.split import DEVELOPMENT, HELD_OUT
from cogmodels.jobs import one_thread
from copinet.induction.language import RULES
from copinet.induction.parameters import Parameters, load_parameters

RESULTS = Path(command.__file__).parents[1] / "results" / "rule_model"


def test_the_split_never_changes():
    assert len(DEVELOPMENT) == len(set(HELD_OUT) - set(DEVELOPMENT)) == 32
    assert DEVELOPMENT[:5] == ("11", "13", "18", "20", "22")
    assert sum(map(int, DEVELOPMENT)) == 1506


def test_the_kept_results_are_those_of_the_shipped_parameters():
    kept = json.loads((RESULTS / "summary.json").read_text())["figures"]["parameters"]
    assert Parameters(**kept) == load_parameters()


def simulated_induction(generator):
    count = generator.integers(2, 5)
    keeps = np.column_stack([np.ones(count), generator.integers(2, size=(count, 3))])
    return SimpleNamespace(
        parts=generator.integers(1, 9),
        readings=generator.choice(["colour", "shape"], count),
        rules=np.eye(len(RULES))[generator.integers(1, 8, count)],
        keeps=keeps,
        shared=generator.random(count),
        values=generator.integers(1, 9, count),
    )


def test_fitting_recovers_the_parameters_of_simulated_people():
    generator, truth = np.random.default_rng(0), Parameters(11, 4, 0.8, 1.5, 0.7, 1.2, 1.5, 0.1)
    inductions = [simulated_induction(generator) for _ in range(150)]
    with one_thread():
        chances = np.exp(fitting.predict(inductions, truth))
        counts = generator.multinomial(20_000, chances / chances.sum(1, keepdims=True))
        found = fitting.fit(inductions, counts.astype(float))
    np.testing.assert_allclose(astuple(found), astuple(truth), rtol=0.1)


def test_the_command_on_development_items(data_file, tmp_path, monkeypatch):
    """On one shape set of twelve templates, with a held-out one that must stay unread."""
    source, folder = data_file("mars-ib/data.csv").parent, tmp_path / "mars-ib"
    folder.mkdir()
    rows = pd.read_csv(source / "data.csv")
    wanted = rows["item"].astype(str).isin([*DEVELOPMENT[:12], HELD_OUT[0]]) & (rows.shape_set == 3)
    rows[wanted].to_csv(folder / "data.csv", index=False)
    for name in "reject.csv", "stats.csv", "images.zip":
        (folder / name).symlink_to(source / name)
    arguments = "--split development --fit --folds 2 --count 7 --mars mars-ib --out out"
    monkeypatch.setattr(sys, "argv", ["rule_model", *arguments.split()])
    monkeypatch.chdir(tmp_path)
    with one_thread():
        command.main()
    items = pd.read_csv("out/items.csv")
    assert set(items["item"].str.partition("_")[0]) == set(DEVELOPMENT[:12])
    kept = pd.read_csv(RESULTS / "items.csv").set_index("item").loc[items["item"]]
    assert items.rules.tolist() == kept.rules.tolist()
    assert items.accuracy.tolist() == kept.accuracy.tolist()
    assert people.CROSS_VALIDATED in set(pd.read_csv("out/comparison.csv").agent)
    assert load_parameters(Path("out/rules.safetensors")) != load_parameters()
    assert pd.read_csv("out/raven.csv").n.tolist() == [7] + [1] * 7


def test_without_the_data_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(
        sys, "argv", ["rule_model", "--mars", str(tmp_path), "--out", str(tmp_path)]
    )
    with pytest.raises(command.UserError, match=r"lacks MaRs-IB's data\.csv"):
        command.main()
