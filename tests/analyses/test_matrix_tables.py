import json
import os
import sys
import time
from contextlib import redirect_stdout
from io import StringIO

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import binomtest

from analyses import published
from analyses.matrix_tables import runs
from analyses.matrix_tables.__main__ import main
from analyses.matrix_tables.devices import spread
from analyses.matrix_tables.options import Options
from analyses.matrix_tables.plan import distinct_runs, make_plans
from analyses.matrix_tables.results import Outcome, compare, paired_difference
from analyses.matrix_tables.tables import TABLES
from cogmodels import cli
from cogmodels.errors import UserError
from cogmodels.jobs import one_thread
from copinet.networks.models import load_model
from copinet.problems.export import export
from copinet.problems.sources import open_source

TINY = "--models cnn --steps 1 --batch-size 4 --val-count 7 --test-count 14 --devices cpu"


def analyse(*arguments):
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(StringIO()) as out, one_thread():
        patch.setattr(sys, "argv", ["matrix_tables", *TINY.split(), *map(str, arguments)])
        cli.run(main)
    return out.getvalue()


def contents(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Ten problems of each configuration: 42 train, 14 val and 14 test."""
    folder = tmp_path_factory.mktemp("data") / "RAVEN"
    export(folder, 10, seed=3, distractors="raven", workers=1)
    return folder


@pytest.fixture(scope="module")
def finished(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("tables")
    arguments = "--data", data, "--tables", 1, 2, "--train-count", 12, "--out", out
    return out, arguments, analyse(*arguments)


def test_published_means_are_those_of_their_configurations():
    for row in published.RAVEN_ABLATIONS:  # the paper's own means are up to 0.03 off
        assert np.mean(row.percents) == pytest.approx(row.percent, abs=0.03)
    for table in TABLES[:5]:
        assert all(table.published(name, table.sizes[-1]) for name in table.networks)


def test_the_paper_budget_has_the_papers_sizes_and_shares_runs():
    plans = make_plans(Options(tables=("1", "2", "3", "4", "5"), budget="paper"))
    assert [row.size for row in plans[1].rows] == [658, 1316, 2625, 5250, 10500, 21000, 42000]
    assert [row.size for row in plans[2].rows][::3] == [293, 18_750, 1_200_000]
    # CoPINet is in every table, and WReN-NoTag-Aux in Tables 4 and 5.
    assert len(distinct_runs(plans)) == (12 + 6) + (6 + 6 + 6)
    training = plans[0].rows[-1].run.training
    assert (training.steps, training.validate_every) == (200 * 1312, 1312)
    assert (training.optimizer, training.learning_rate) == ("adamw", 1e-3)


def test_transfer_trains_and_validates_on_one_configuration(data):
    (plan,) = make_plans(Options(tables=("transfer",), data=(data,), batch_size=4))
    problems = next(row.run.problems for row in plan.rows if row.trained_on == "2x2Grid")
    for part, count in (problems.train, 6), (problems.val, 2):
        (batch,) = open_source(data, part.split).read([part.numbers])
        assert [item.partition("/")[0] for item in batch.items] == ["distribute_four"] * count
    assert len(problems.test) == 14


def test_tables_follow_from_the_trials(finished):
    out, _, printed = finished
    trials, first, second = (pd.read_csv(out / f"{n}.csv") for n in ("trials", "table1", "table2"))
    assert trials.groupby("training_problems").size().to_dict() == {6: 14, 12: 14}
    assert second.run.tolist()[-1] == first.run[0] and (second.run == "not run").sum() == 5
    full = trials[trials.training_problems == 12]
    interval = binomtest(full.correct.sum(), 14).proportion_ci(method="wilson")
    assert first.loc[0, ["percent", "low", "high"]].tolist() == pytest.approx(
        [100 * full.correct.mean(), 100 * interval.low, 100 * interval.high]
    )
    assert first["count"][1:].tolist() == [
        full.correct[full.configuration == name].sum() for name in first.tested_on[1:]
    ]
    assert first.published_percent[:2].tolist() == [36.97, 33.58]
    assert second.published_percent.isna().all()  # the paper has only CoPINet there
    assert set(trials.condition) == {"generated problems in RAVEN"}
    assert "Budget quick, changed" in printed
    assert json.loads((out / "summary.json").read_text())["figures"]["table1"][0]["n"] == 14
    assert {each.stem for each in out.glob("*.png")} == {"table1", "table2", "figure2"}


def test_it_resumes_without_training_again(finished, monkeypatch):
    out, arguments, _ = finished
    before = contents(out / "runs")
    next((out / "runs").glob("*/trials-*.csv")).unlink()
    monkeypatch.setattr(runs.Matrices, "validate", None)  # any training would call it
    assert "1 of 2 to do" in analyse(*arguments)
    assert contents(out / "runs") == before


def test_other_settings_get_other_runs():
    changes = [{}, {"seed": 1}, {"steps": 9}, {"val_count": 9}, {"distractors": "i-raven"}]
    plans = [make_plans(Options(("1",), ("cnn",), **each))[0] for each in changes]
    assert len(distinct_runs(plans)) == len(changes)
    assert len(distinct_runs(plans + make_plans(Options(("1",), ("cnn",), test_count=9)))) == 5


def test_transfer_leaves_the_own_configuration_out_of_the_others(data, tmp_path):
    for name in "center_single", "distribute_four":
        (tmp_path / "two" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "two" / name).symlink_to(data / name)
    analyse("--data", tmp_path / "two", "--tables", "transfer", "--out", tmp_path)
    table = pd.read_csv(tmp_path / "transfer.csv").set_index(["trained_on", "tested_on"])
    pd.testing.assert_series_equal(
        table.loc["Center", "Others"], table.loc["Center", "2x2Grid"], check_names=False
    )
    assert (table.n["Center", "Others"], table.run["L-R", "Others"]) == (2, "not run")


def test_two_processes_train_on_pgm_style_problems(tmp_path):
    flags = "--tables 4 --models cnn lstm --train-count 4 --devices cpu cpu"
    analyse(*flags.split(), "--out", tmp_path)
    table = pd.read_csv(tmp_path / "table4.csv")
    assert set(table.problems) == {"generated PGM-style problems"}
    assert table.published_percent.tolist() == [33.0, 35.8]
    models = [load_model(tmp_path / "runs" / run / "model.safetensors") for run in table.run]
    assert [type(model.network).__name__ for model in models] == ["CNN", "LSTM"]


def test_a_free_device_takes_the_next_job_and_a_failure_stops_all(tmp_path):
    def work(job, device):
        (tmp_path / job).touch()
        while job == "endless" or (job == "long" and not (tmp_path / "c").exists()):
            time.sleep(0.01)
        if job == "bad":
            raise UserError("it diverged")
        return job, device.index, os.getpid()

    devices, done = [torch.device("cpu", 0), torch.device("cpu", 1)], []
    with pytest.raises(UserError, match="it diverged"):
        for result in spread(work, ["long", "a", "b", "c", "endless", "bad", "never"], devices):
            done.append(result)
    assert {job: index for job, index, _ in done} == {"long": 0, "a": 1, "b": 1, "c": 1}
    processes = {(index, pid) for _, index, pid in done}
    assert len(processes) == len({pid for _, pid in processes} - {os.getpid()}) == 2
    assert not (tmp_path / "never").exists()


def test_the_paired_interval_covers_the_truth():
    generator = np.random.default_rng(0)
    kinds = generator.choice(4, (2000, 200), p=[0.5, 0.15, 0.05, 0.3])  # both, first, second, none
    found = np.array([paired_difference(each <= 1, each % 2 == 0) for each in kinds])
    assert found[:, 0].mean() == pytest.approx(10, abs=0.3)
    assert ((found[:, 1] < 10) & (found[:, 2] > 10)).mean() == pytest.approx(0.95, abs=0.015)


def test_differences_from_the_paper_are_named():
    scores = {  # right of 1,000 here, and percent in the paper
        "copinet": (700, 91),
        "contrast-cl": (800, 90),
        "contrast-xe": (760, 86),
        "backbone-xe": (759, 21),
    }
    outcomes = [Outcome(n, n, np.arange(1000) < ours, it) for n, (ours, it) in scores.items()]
    order, ablations = compare("1", outcomes)
    assert order.verdict.tolist() == [*["reversed"] * 3, "same", "same", "undecided"]
    assert ablations.set_index("part").verdict.to_dict() == {
        "Inference branch": "reversed",
        "Contrast loss": "consistent",
        "Contrast module": "smaller",
    }


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--devices cuda:99", "finds no cuda:99"),
        ("--steps 0", "--steps must be above 0"),
        ("--test-count 1000000000000", "over the limit"),
        ("--train-count 3", "fewer than a batch of 4"),
        ("--tables 4 --models resnet-drt", "needs the structure"),
        ("--tables 5 --data DATA", "none of --tables"),
        ("--data DATA DATA/center_single", "of the same kind"),
        ("--data nowhere", "no such folder"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(data, tmp_path, capsys, flags, cause):
    with pytest.raises(SystemExit, match="2"):
        analyse(*(each.replace("DATA", str(data)) for each in flags.split()), "--out", tmp_path)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not any(tmp_path.iterdir())
