import json
import sys

import numpy as np
import pandas as pd
import pytest

from analyses.published import RAVEN_CONFIGURATIONS, RAVEN_PEOPLE
from analyses.raven_humans import experiment, kept, results
from analyses.raven_humans.__main__ import main
from analyses.raven_humans.experiment import HEURISTIC
from cogmodels import cli
from copinet.evaluate import OTHER_CONTEXT, score
from copinet.problems.export import export
from copinet.problems.layouts import CONFIGURATION_NAMES
from copinet.problems.settings import Stream

BIASED, UNBIASED = Stream(distractors="raven").label, Stream().label


@pytest.fixture
def analyse(tmp_path, monkeypatch):
    def run(*arguments):
        out = tmp_path / "out"
        monkeypatch.setattr(sys, "argv", list(map(str, ["raven_humans", "--out", out, *arguments])))
        cli.run(main)
        return pd.read_csv(out / "trials.csv").groupby(["agent", "condition"]).correct

    return run


def test_the_shipped_models_show_the_bias(analyse, tmp_path, capsys):
    correct = analyse("--count", 210)
    accuracy = correct.mean()
    assert set(correct.size()) == {210}
    assert accuracy["copinet-raven", BIASED] > 0.8
    assert accuracy["copinet-raven", BIASED + OTHER_CONTEXT] > 0.7
    assert accuracy["copinet-raven", UNBIASED] < 0.25
    assert (
        accuracy["copinet-fair", UNBIASED]
        > 0.25
        > accuracy["copinet-fair", UNBIASED + OTHER_CONTEXT]
    )
    assert accuracy[HEURISTIC, BIASED] > 0.9 and accuracy[HEURISTIC, UNBIASED] < 0.22

    figures = json.loads((tmp_path / "out/summary.json").read_text())["figures"]
    assert figures["correlation_with_people"]["copinet-raven"]["points"] == 7
    assert "NOT COMPARABLE" not in capsys.readouterr().out
    assert all((tmp_path / "out" / name).exists() for name in ("raven_humans.png", "rules.png"))


def test_a_users_folder_with_and_without_its_xml(analyse, tmp_path, capsys):
    export(tmp_path / "mine", 10, seed=0, distractors="i-raven", workers=1)
    arguments = "--data", tmp_path / "mine", "--count", 14, "--models", "copinet-raven"
    sizes = analyse(*arguments, "--split", "all").size()
    assert sizes[HEURISTIC, "the problems in mine (all)"] == 70
    assert "NOT COMPARABLE" in capsys.readouterr().out

    for file in tmp_path.glob("mine/*/*.xml"):
        file.unlink()
    sizes = analyse(*arguments).size()
    assert sizes["copinet-raven", "the problems in mine (test)"] == 14
    printed = capsys.readouterr().out
    assert "not run (it needs the xml files)" in printed and "not checked" in printed


def test_an_interrupted_analysis_keeps_its_finished_passes(analyse, tmp_path, monkeypatch):
    arguments, trials = ("--count", 14, "--models", "copinet-fair"), tmp_path / "out/trials.csv"
    analyse(*arguments)
    whole = trials.read_bytes()

    def allow(passes, *others):
        def limited(*given, **named):
            if not left:
                raise KeyboardInterrupt
            left.pop()
            return score(*given, **named)

        left = [None] * passes
        monkeypatch.setattr(experiment, "score", limited)
        analyse(*arguments, *others)

    for passes, others in (3, ()), (1, ("--seed", 1)), (1, ("--models", "copinet-raven")):
        with pytest.raises(SystemExit, match="130"):  # of four passes, none is another's
            allow(passes, *others)
    allow(1)
    assert trials.read_bytes() == whole
    assert not (tmp_path / "out" / kept.FOLDER).exists()


def test_a_problem_counts_under_each_of_its_rules():
    rules = np.zeros((3, 8, 9), np.uint8)
    rules[:, 1, [0, 6]] = 1  # all keep their type constant
    rules[:2, 3, [2, 8]] = 1  # two have arithmetic on colour
    rules[0, 7, [2, 8]] = 1  # and one of those has it twice
    trials = pd.DataFrame({"agent": "a", "condition": "c", "correct": [1, 0, 0]})
    table = results.by_rule(trials, rules).set_index(["attribute", "rule"])
    assert table.n.to_dict() == {("Type", "Constant"): 3, ("Color", "Arithmetic"): 2}
    assert table.percent.tolist() == pytest.approx([100 / 3, 50])


def test_correlations_pair_configurations_by_name():
    assert RAVEN_CONFIGURATIONS == CONFIGURATION_NAMES
    people = RAVEN_PEOPLE.by_configuration
    mirrored = {name: 100 - people[name] for name in sorted(people)} | {"All": 50}
    assert results.correlation_with_people(mirrored).r == pytest.approx(-1)
    assert results.correlation_with_people(dict.fromkeys(people, 100.0)) is None
    assert results.correlation_with_people({"Center": 1, "L-R": 2, "U-D": 4}) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--count", 3], "--count is 3"),
        (["--models", "none"], "no such model"),
        (["--data", "nowhere"], "nowhere"),
    ],
)
def test_mistakes_get_one_line(analyse, capsys, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        analyse(*arguments)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
