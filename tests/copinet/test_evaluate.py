import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from cogmodels.storage import load_arrays, save_arrays
from copinet.evaluate import score
from copinet.networks import models
from copinet.problems.settings import Order, Stream
from copinet.problems.sources import batches, generated_source, select


@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_an_answer_depends_on_its_trial_alone(model_file, precision):
    network, source = models.load_model(model_file).network, generated_source(Stream("test"), 18)
    together, numbers = score(network.train(), source, precision=precision), np.array([17, 3])
    apart = score(network, select(source, numbers), precision=precision)
    np.testing.assert_allclose(apart.options, together.options[numbers], atol=1e-4)
    assert apart.items == [together.items[each] for each in numbers]


def test_another_context_comes_from_the_same_configuration(model_file):
    network, source = models.load_model(model_file).network, generated_source(Stream("test"), 14)
    batch = next(batches(source, Order(14, shuffle=False)))
    swapped = torch.cat([batch.panels[:, :8].roll(7, 0), batch.panels[:, 8:]], 1)
    scores = score(network, source, other_context=True, precision="float32")
    np.testing.assert_allclose(scores.options, network(swapped).detach(), atol=1e-4)
    assert scores.answers.tolist() == batch.answers.tolist()


def test_evaluate_and_solve_agree_with_the_files(run, model_file, problem_folder, tmp_path):
    run(
        "evaluate",
        "--model",
        model_file,
        "--data",
        problem_folder,
        "--split",
        "all",
        "--out",
        tmp_path,
    )
    table = pd.read_csv(tmp_path / "trials.csv")
    assert table.answer.tolist() == [
        np.load(problem_folder / each)["target"] for each in table["item"]
    ]
    figures = json.loads((tmp_path / "summary.json").read_text())["figures"]
    assert (figures["n"], figures["count"]) == (70, (table.choice == table.answer).sum())
    run(
        "solve",
        problem_folder / table["item"][33],
        "--model",
        model_file,
        "--out",
        tmp_path / "one",
    )
    assert pd.read_csv(tmp_path / "one/trials.csv").p_answer[0] == pytest.approx(
        table.p_answer[33], abs=1e-4
    )
    assert Image.open(tmp_path / "one/solution.png").convert("L").getextrema() == (0, 255)


def test_a_shipped_name_on_generated_problems(run, model_file, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(models, "WEIGHTS", tmp_path)
    shutil.copy(model_file, tmp_path / "rowcontrast.safetensors")
    for command in ["evaluate", "--count", 3], ["solve"]:
        run(*command, "--out", out := tmp_path / command[0])
        first = pd.read_csv(out / "trials.csv").iloc[0]
        assert first.agent == "rowcontrast"
        assert first.condition.startswith("generated")
        assert "generated problems" in capsys.readouterr().out
        settings = json.loads((out / "summary.json").read_text())["settings"]
        assert settings["precision"] in ("bfloat16", "float32")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--model", "copinet-best"], "copinet-best: no such model"),
        (["--model", __file__], "not a matrix model"),
        (["--split", "all"], "needs --data"),
        (["--count", 0], "from 1 to"),
        (["--count", 10**14], "from 1 to"),
        (["--count", 8, "--other-context"], "only one 2x2Grid problem"),
        (["--device", "cuda"], "no GPU"),
    ],
)
def test_a_mistake_is_one_line(refusal, model_file, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert cause in refusal("evaluate", "--model", model_file, "--out", tmp_path, *arguments)
    assert {path.name for path in tmp_path.iterdir()} <= {".evaluate"}


@pytest.mark.parametrize("change", [{"network": "WReN"}, {"settings": {"contrast": False}}])
def test_a_model_of_another_network_is_refused(refusal, model_file, tmp_path, change):
    weights, metadata = load_arrays(model_file, kind="matrix model", version=1)
    save_arrays(tmp_path / "m", weights, kind="matrix model", version=1, metadata=metadata | change)
    assert "another network" in refusal("evaluate", "--model", tmp_path / "m", "--out", tmp_path)
