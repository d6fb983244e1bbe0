import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image

from analyses.oneshot import report, sheet
from analyses.oneshot.__main__ import main
from analyses.oneshot.data import Benchmark, select_runs
from analyses.oneshot.models import take_trials
from analyses.oneshot.options import Options
from analyses.oneshot.results import summarise, tabulate
from bpl.cli.changes import Changes, RefitChanges
from cogmodels import cli
from cogmodels.errors import UserError
from omniglot import save_runs


@pytest.fixture
def oneshot(tmp_path, monkeypatch):
    """Runs the pixel baseline's command, and returns its trials and figures."""

    def run(*arguments):
        out = tmp_path / "out"
        command = ["oneshot", "--model", "hausdorff", "--out", out, *arguments]
        monkeypatch.setattr(sys, "argv", list(map(str, command)))
        cli.run(main)
        summary = json.loads((out / "summary.json").read_text())
        return pd.read_csv(out / "trials.csv"), summary["figures"]

    return run


def test_hausdorff_gets_155_of_the_official_400_wrong(data_folder, oneshot, capsys, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ERRORS", 2)  # drawing them takes longer than all the rest
    trials, figures = oneshot()
    assert (len(trials), (trials["choice"] != trials["answer"]).sum()) == (400, 155)
    assert trials["p_answer"].isna().all()
    assert figures["comparable"]
    low, high = figures["interval_over_runs"]
    assert low < figures["overall"]["percent"] == 38.75 < high
    printed = capsys.readouterr().out
    assert "155 of 400" in printed
    assert "NOT COMPARABLE" not in printed

    trials, figures = oneshot("--runs", 3)
    assert (set(trials["run"]), figures["comparable"]) == ({"run03"}, False)


def test_a_users_runs(oneshot, bar_runs, tmp_path, capsys):
    mislabelled = replace(bar_runs[1], answers=[3, 1, 0])
    save_runs([bar_runs[0], mislabelled], tmp_path / "mine")
    trials, figures = oneshot("--data", tmp_path / "mine")
    assert trials.loc[trials["correct"] == 0, ["item", "choice", "answer"]].values.tolist() == [
        ["run02/test/item02.png", "run02/training/class04.png", "run02/training/class02.png"]
    ]
    assert [run["count"] for run in figures["by_run"].values()] == [0, 1]
    assert figures["chance_percent"] == 75
    assert "NOT COMPARABLE" in capsys.readouterr().out
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {".oneshot", "trials.csv", "summary.json", "oneshot.png", "errors.png"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--data", "nowhere"], "nowhere: no such file"),
        (["--data", "mine", "--runs", "3"], "no run 3. Choose from 1 2"),
        (["--data", "mine", "--out", "mine/run01/class_labels.txt"], "class_labels.txt: "),
        (["--settings.parse.walks", "0"], "walks is 0"),
        ([], "could not be downloaded"),
    ],
)
def test_mistakes_get_one_line(oneshot, bar_runs, tmp_path, monkeypatch, capsys, arguments, cause):
    save_runs(bar_runs, tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COGMODELS_DATA", str(tmp_path / "empty"))
    with pytest.raises(SystemExit) as raised:
        oneshot(*arguments)
    [line] = capsys.readouterr().err.splitlines()
    assert raised.value.code == 2
    assert cause in line


@pytest.mark.parametrize(
    ("names", "number"), [(["run07", "run03"], 3), (["greek", "latin"], 2), (["a1", "b1"], 2)]
)
def test_runs_are_chosen_by_their_number_or_else_their_position(bar_runs, names, number):
    runs = [replace(run, name=name) for run, name in zip(bar_runs, names, strict=True)]
    assert select_runs(runs, [number]) == runs[1:]


def test_sheets_are_paged_and_stale_pages_removed(bar_runs, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "_PER_PAGE", 2)
    benchmark = Benchmark(bar_runs, "bars", "bars")
    outcome = take_trials(bar_runs, Options(model="hausdorff"))
    trials = tabulate(benchmark, outcome)
    assert len(sheet.save_error_sheets(tmp_path, benchmark, outcome, trials.assign(correct=0))) == 3
    assert sheet.save_error_sheets(tmp_path, benchmark, outcome, trials) == list(tmp_path.iterdir())


def test_generated_data_ends_with_the_real_command(bar_runs, tmp_path):
    benchmark = Benchmark(bar_runs, "prior", "generated bars", generated=True)
    result = summarise(
        benchmark,
        tabulate(benchmark, take_trials(bar_runs, Options(model="hausdorff"))),
        "Pixels",
        seed=0,
    )
    closing = report.closing(benchmark, result, tmp_path, [tmp_path / "errors.png"])
    assert closing.endswith("python -m analyses.oneshot")


def test_torch_is_not_loaded():
    code = "import omniglot, cogmodels.jobs, cogmodels.trials, analyses.oneshot.models"
    command = [sys.executable, "-X", "importtime", "-c", code]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "cogmodels" in imported
    assert "torch" not in imported


def test_bpl_on_its_own_characters_is_labelled_so(oneshot, tmp_path):
    trials, figures = oneshot("--model", "bpl", "--data", "prior", "--runs", 1, "--workers", 1)
    assert set(trials["condition"]) == {"BPL prior (not Omniglot)"}
    assert not figures["comparable"]
    assert figures["overall"]["n"] == 10
    assert figures["overall"]["count"] <= 2
    assert ((trials["p_answer"] > 0.5) <= trials["correct"]).all()
    assert (tmp_path / "out/errors.png").exists()


def test_runs_of_users_pictures_finish_without_those_refused(oneshot, bar_runs, tmp_path, capsys):
    save_runs(bar_runs, tmp_path / "mine")
    Image.new("L", (300, 200)).save(tmp_path / "mine/run01/test/item02.png")
    scan = tmp_path / "mine/run02/test/item01.png"
    Image.open(scan).resize((900, 800)).save(scan)
    with pytest.raises(SystemExit, match="2"):
        oneshot("--data", tmp_path / "mine")
    assert "item02.png: is blank" in capsys.readouterr().err
    assert pd.read_csv(tmp_path / "out/trials.csv")["correct"].tolist() == [1] * 5
    assert (tmp_path / "out/seen/item01.seen.png").exists()


@pytest.mark.parametrize(
    ("options", "agent"),
    [
        ({}, "bpl"),
        ({"model": "bpl-2015", "lesion": "type"}, "bpl-2015-type-lesion"),
        ({"lesion": "token"}, "bpl-pixels-token-lesion"),
        ({"library": "small1"}, "bpl-pixels-small1"),
        ({"settings": Changes(refit=RefitChanges(likelihood="plain"))}, "bpl-changed"),
    ],
)
def test_a_changed_model_does_not_pass_for_the_default(options, agent):
    options = Options(**options)
    assert options.agent(options.model) == agent


def test_a_change_keeps_the_rest_of_the_models_settings():
    settings = Changes(refit=RefitChanges(steps=16)).applied_to("bpl-2015")
    assert (settings.refit.steps, settings.refit.effective_ink, settings.warp) == (
        16,
        105**2,
        False,
    )
    with pytest.raises(UserError, match="does not go with bpl-2015"):
        Changes(refit=RefitChanges(likelihood="marks")).applied_to("bpl-2015")
