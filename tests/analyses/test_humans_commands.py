import csv
import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analyses import humans
from analyses.oneshot.__main__ import main as oneshot
from analyses.raven_humans import mars, people
from analyses.raven_humans.__main__ import main as raven_humans
from analyses.raven_humans.options import Options
from analyses.study.key import Entry, Key, save_key
from cogmodels import cli
from copinet.pictures.items import read_items
from copinet.problems.export import export
from omniglot import save_runs, write_image

IDS = ["=1+1", "../x", "<b>", "007", "7", "NA"]


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs one in tmp_path, and returns its comparison.csv."""
    monkeypatch.chdir(tmp_path)

    def run(main, *arguments):
        monkeypatch.setattr(sys, "argv", list(map(str, ["x", "--out", "out", *arguments])))
        cli.run(main)
        table = pd.read_csv("out/comparison.csv")
        return table.set_index(["subset", "agent", "measure"]).sort_index()

    return run


@pytest.fixture
def one_shot(bar_runs, tmp_path):
    """Saves the runs and people who are always right, and gives the arguments for them."""
    save_runs(bar_runs, tmp_path / "runs")
    rows = [
        (who, item, run.class_names[answer])
        for who in IDS
        for run in bar_runs
        for item, answer in zip(run.test_names, run.answers, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["participant", "item", "choice"])
    table.to_csv(tmp_path / "people.csv", index=False)
    return oneshot, "--data", "runs", "--model", "hausdorff"


def test_one_shot_with_awkward_ids_and_its_own_outputs(command, one_shot, tmp_path):
    first = command(*one_shot, "--humans", "people.csv").loc["all"]
    assert first.value["people", "accuracy"] == first.value["hausdorff", "accuracy"] == 1
    assert set(first.participants) == {len(IDS)}
    with Path("out/trials.csv").open() as file:
        assert {row["participant"] for row in csv.DictReader(file)} == {"", "'=1+1", *IDS[1:]}
    assert {path.name for path in tmp_path.iterdir()} == {"runs", "people.csv", "out"}

    shutil.move("out", "old")
    own = "--models", "--probabilities", "old/probabilities.csv"
    again = command(*one_shot, "--humans", "old/trials.csv", *own).loc["all"]
    pd.testing.assert_frame_equal(again, first)


def test_one_shot_trials_outside_the_runs_or_with_a_refused_image(command, one_shot, bar_runs):
    def left_out():
        return json.loads(Path("out/summary.json").read_text())["figures"]["rows_left_out"]

    rows = len(IDS) * len(bar_runs[1].test_names)
    write_image(Path("runs") / bar_runs[1].class_names[0], np.zeros((105, 105), bool))
    command(*one_shot, "--humans", "people.csv", "--runs", 1)
    assert left_out() == {"of runs that are not in --runs": rows}
    assert "refused" in Path("out/seen.csv").read_text()
    with pytest.raises(SystemExit, match="2"):
        command(*one_shot, "--humans", "people.csv")
    assert left_out() == {"of trials with a refused image": rows}


def test_a_studys_tokens_are_decoded(command, one_shot, bar_runs, tmp_path):
    run, token = bar_runs[0], "item-" + "0" * 16
    options = {"x": run.class_names[0], "y": run.class_names[2]}
    entry = Entry("test", "c", run.test_names[0], options, run.class_names[2])
    save_key(tmp_path / "key.json", Key("s", "oneshot", "bars", {}, {token: entry}))
    rows = (f"{who},1,{token},{choice}\n" for who, choice in ("ax", "by", "by", ("c", "")))
    Path("saved.csv").write_text("participant,trial,item,choice\n" + "".join(rows))
    found = command(*one_shot, "--humans", "saved.csv")
    assert found.loc["all", "people", "accuracy"][["value", "trials"]].tolist() == [0.5, 2]
    figures = json.loads(Path("out/summary.json").read_text())["figures"]
    assert figures["rows_left_out"] == {"that copy another": 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--humans people.csv --runs 1 --where item=run02/test/item01.png", "not in --runs"),
        ("--humans people.csv --models", "no model to compare"),
        ("--humans . --out .", "Give another --out"),
        ("--humans nowhere.csv", "nowhere.csv: no such file"),
        ("--probabilities people.csv", "Add --humans"),
    ],
)
def test_mistakes_get_one_line(command, one_shot, capsys, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        command(*one_shot, *arguments.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize("option", ["--data x", "--split val", "--count 14"])
def test_options_that_choose_other_problems_are_refused(command, capsys, option):
    with pytest.raises(SystemExit, match="2"):
        command(raven_humans, "--humans", "people.csv", *option.split())
    assert f"{option.split()[0]} does not go with --humans" in capsys.readouterr().err


def test_a_comparison_does_not_replace_the_plain_analysis():
    assert Options(humans=(Path("people.csv"),)).folder != Options().folder


def test_a_network_is_recovered_on_a_raven_folder(command, tmp_path):
    export(tmp_path / "raven", 2, seed=0, distractors="i-raven", workers=1)
    pictures = read_items(tmp_path / "raven")
    items = [humans.Item(each.name, 8, each.answer) for each in pictures]
    scores = people.option_log_probs("copinet-fair", pictures)
    model = humans.Model("m", {item.name: row for item, row in zip(items, scores, strict=True)})
    humans.simulate(model, items, [0.1] * 200).to_csv("people.csv", index=False)
    arguments = "--humans", "people.csv", "--items", "raven", "--models", "copinet-fair"
    found = command(raven_humans, *arguments).value["all", "copinet-fair"]
    assert found.r_accuracy > 0.95 and found.temperature == pytest.approx(1, abs=0.15)


def test_mars_ib_as_published(command, data_file, capsys, monkeypatch):
    folder = data_file("mars-ib/images.zip").parent
    # A constant model stands in for the rule model, which is marked as fitted.
    monkeypatch.setattr(
        people, "option_log_probs", lambda _, items, **__: np.zeros((len(items), 4))
    )
    found = command(raven_humans, "--humans", folder, "--models", "rules")
    figures = json.loads(Path("out/summary.json").read_text())["figures"]
    sizes = ["all", 1501, 384, 64, 24_016, 420]
    assert list(figures["subsets"][0].values()) == sizes
    assert figures["subsets"][1]["groups"] == 32
    everything = found.value["all"]
    assert everything["people", "accuracy"] == pytest.approx(0.609, abs=5e-4)
    assert everything["people", "ceiling"] == pytest.approx(0.95, abs=0.005)
    assert everything[mars.ONE_LEFT_OUT, "r_accuracy"] == pytest.approx(0.64, abs=0.005)
    assert everything["rules", "accuracy"] == pytest.approx(0.25)
    assert found.fitted["all", "rules"].all() and not found.fitted[people.HELD_OUT_HALF].any()
    assert mars.ON_DEVELOPMENT not in everything
    assert mars.ON_DEVELOPMENT in found.value[people.HELD_OUT_HALF]
    assert "rules *" in capsys.readouterr().out

    shutil.copy(folder / "data.csv", ".")
    with pytest.raises(SystemExit, match="2"):
        command(raven_humans, "--humans", "data.csv", "--items", folder)
    assert "reject.csv: no such file" in capsys.readouterr().err


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, page = {}, (Path(__file__).parents[2] / "docs/humans.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    lapse = names["result"].of("mine").loc["lapse"]
    assert lapse.low < 0.2 < lapse.high and Path("humans.png").exists()
