import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pyro
import pytest
import torch
from PIL import Image, ImageDraw
from pyro import poutine

from copinet.induction.choice import Demands, choice_log_probs, choose
from copinet.induction.language import CELLS, COPIES, LENGTHS, SYMBOL
from copinet.induction.model import infer, matrix
from copinet.induction.parameters import Parameters
from copinet.induction.readings import FRESH, PLACES, SLIP, Reading
from copinet.induction.solver import solve
from copinet.induction.values import encode
from copinet.picture_trials import trial_row
from copinet.pictures.items import PictureItem
from copinet.pictures.raven import generated_items
from copinet.problems.settings import Stream

RED, GREEN, BLUE = (220, 30, 30), (20, 150, 60), (30, 90, 220)
COLOURS, XS = (RED, GREEN, BLUE), (0.2, 0.5, 0.8)
CORNERS = (0.3, 0.3), (0.7, 0.3), (0.3, 0.7), (0.7, 0.7)


def draw(*objects):
    """Each object is its corners, colour, x, y, radius and, if it is turned, degrees."""
    image = Image.new("RGB", (384, 384), "white")
    for corners, colour, x, y, radius, *turn in objects:
        circle = 384 * x, 384 * y, 384 * radius
        ImageDraw.Draw(image).regular_polygon(circle, corners, sum(turn), colour)
    return np.asarray(image.reduce(3))


def item_of(cell, *wrong):
    """The answer is the first option. `cell` gives the objects at a row and column."""
    panels = np.stack([draw(*cell(*divmod(place, 3))) for place in range(9)])
    options = np.stack([panels[8], *(draw(*each) for each in wrong)])
    return PictureItem("drawn", panels[:8], options, 0, "drawn")


def two_objects(row, column):
    moving = 4, COLOURS[row], XS[(row + column) % 3], 0.2, 0.1
    return moving, (3 + column, COLOURS[(column - row) % 3], 0.5, 0.7, 0.2)


def dots(*places):
    return [(40, BLUE, *CORNERS[place], 0.12) for place in places]


UNIONS = [[0], [1, 2], [0, 1, 2]], [[1, 3], [0, 3], [0, 1, 3]], [[2], [3], [2, 3]]
TWO = item_of(
    two_objects,
    [two_objects(2, 1)[0], two_objects(2, 2)[1]],
    [two_objects(2, 2)[0], two_objects(1, 2)[1]],
    [two_objects(2, 2)[0]],
)


@pytest.mark.parametrize(
    ("item", "rules"),
    [
        (
            TWO,
            [
                "red square at the top left of cell 1: colour is constant in each row",
                "shifted left",
            ],
        ),
        (TWO, ["shape is constant in each column", "colour takes three values in each row"]),
        (
            item_of(lambda row, column: dots(*UNIONS[row][column]), dots(2), dots(0, 1)),
            ["together: position is the union of the first two in each row"],
        ),
        (
            item_of(
                lambda row, column: [(4, RED, 0.5, 0.5, 0.08 + 0.1 * row + 0.035 * column)],
                [(4, RED, 0.5, 0.5, 0.28)],
                [(4, RED, 0.5, 0.5, 0.42)],
            ),
            ["size changes by a fixed step"],
        ),
        (
            item_of(
                lambda row, column: [(3, "black", 0.5, 0.5, 0.3, 40 * (row + column))],
                [(3, "black", 0.5, 0.5, 0.3, 0)],
                [(3, "black", 0.5, 0.5, 0.3, 80)],
            ),
            ["black triangle in the centre of cell 1: shape takes three values in each row"],
        ),
        (
            item_of(
                lambda row, column: [(3 + (row + column) % 3, "yellow", 0.5, 0.5, 0.3)],
                [(3, "yellow", 0.5, 0.5, 0.3)],
                [(4, "pink", 0.5, 0.5, 0.3)],
            ),
            ["yellow triangle"],
        ),
    ],
)
def test_it_finds_and_names_the_rules_that_drew_an_item(item, rules):
    solution = solve(item)
    assert solution.log_probs[0] > solution.log_probs[1:].max() + 0.1, solution
    for rule in rules:
        assert rule in " ".join(solution.rules)


def test_light_on_dark_and_other_sizes():
    def seen(change):
        panels = (np.stack([*map(change, each)]) for each in (TWO.context, TWO.options))
        return solve(PictureItem("changed", *panels, None, "changed")).log_probs

    wanted = solve(TWO).log_probs
    for side in 80, 300:
        found = seen(lambda each, side=side: Image.fromarray(each).resize((side, side)))
        np.testing.assert_allclose(found, wanted, atol=0.1)
    np.testing.assert_allclose(seen(lambda each: 255 - each), wanted, atol=1e-6)


def test_the_order_of_the_options_does_not_matter():
    generator = np.random.default_rng(0)
    for item in [TWO, *generated_items(Stream("val"), range(4, 7))]:
        order = generator.permutation(len(item.options))
        shuffled, plain = solve(replace(item, options=item.options[order])), solve(item)
        assert shuffled.log_probs.tolist() == plain.log_probs[order].tolist()
        assert shuffled.rules == plain.rules


@pytest.mark.parametrize("panel", ["blank", "noise"])
def test_without_rules_the_options_tie_and_the_first_gains_nothing(panel):
    panels = np.full((12, 64, 48, 3), 255, np.uint8)
    if panel == "noise":
        panels[:] = np.random.default_rng(0).integers(256, size=panels.shape[1:])
    item = PictureItem("same", panels[:8], panels[8:], 0, "same")
    log_probs = solve(item).log_probs
    assert log_probs.tolist() == [round(np.log(1 / 4), 9)] * 4
    rounded = log_probs + 1e-7 * (np.arange(4) == 0)  # as a network's sums may be
    rows = [trial_row(replace(item, name=str(n)), rounded, 0) for n in range(2000)]
    assert np.mean([row["correct"] for row in rows]) == pytest.approx(1 / 4, abs=0.03)


def test_more_rules_make_an_item_harder():
    def first_object_only(row, column):
        return [(*two_objects(row, column)[0][:2], 0.5, 0.2, 0.1)]

    easy = item_of(first_object_only, *(first_object_only(row, 0) for row in (0, 1, 1)))
    assert solve(easy).log_probs[0] > solve(TWO).log_probs[0] + 0.2


def test_it_solves_problems_of_every_configuration():
    items = list(generated_items(Stream("val", 1), range(21)))
    assert sum(solve(each).log_probs.argmax() == each.answer for each in items) >= 18


def nominal(cells):
    cells = np.array(cells)
    nothing = np.full(CELLS, np.nan), np.zeros((CELLS, PLACES), bool), 0, 0.0
    return Reading(cells[:, None] == cells, np.full(CELLS, FRESH), *nothing)


def test_the_evidence_is_the_sum_worked_by_hand():
    """In a matrix of one value, each cell is free, copied by its rule, or copied by chance."""
    copied, by_chance = 1 - SLIP + SLIP * FRESH, (1 - SLIP) / 2 + (1 + SLIP) / 2 * FRESH
    likelihoods = [FRESH * by_chance**7, FRESH * copied**7, *[FRESH**3 * copied**5] * 4]
    prior = np.exp(-SYMBOL * LENGTHS[: len(COPIES)])
    joint = prior / prior.sum() * likelihoods
    posterior = infer(*encode([nominal([5] * 9)], [8]))
    assert posterior.evidence.item() == pytest.approx(np.log(joint.sum()), abs=1e-4)
    np.testing.assert_allclose(posterior.rules[0, : len(COPIES)], joint / joint.sum(), atol=1e-5)


def test_the_program_draws_matrices_that_keep_their_rule():
    pyro.set_rng_seed(0)
    values, _ = encode([nominal(range(9))] * 2000, [8])
    by_row = poutine.condition(matrix, {"rule": torch.full((2000,), 2)})
    cells = by_row(values)
    rows = cells[cells[:, 3] < CELLS]  # leaves out those with the code of all other values
    assert (rows[:, 4] == rows[:, 3]).float().mean() == pytest.approx(1 - SLIP, abs=0.015)
    assert (rows[:, 0] == rows[:, 3]).float().mean() == pytest.approx(FRESH, abs=0.03)


def demands(keeps, count=1):
    keeps = torch.tensor(keeps, dtype=torch.float64)[:, None].expand(-1, count, -1)
    ones = torch.ones(keeps.shape[:2], dtype=torch.float64)
    return Demands(3 * ones[0], 2 * ones[0], ones, ones / 2, 3 * ones, keeps)


def test_choice_probabilities_match_a_closed_form_and_simulated_people():
    even = Parameters(4, 2, 0, 0, 0, 0, 0, 0.1)  # holds the one rule half of the time
    found = choice_log_probs(demands([[1, 0, 0]]), even).exp()
    assert found[0, 0].item() == pytest.approx(1 / 2 / 1.2 + 1 / 2 / 3)
    pyro.set_rng_seed(0)
    keeps, parameters = [[1, 0, 1, 0.3], [1, 1, 0, 0]], Parameters(7, 3, 1, 1, 0.5, 1, 2, 0.1)
    shares = choose(demands(keeps, 20_000), parameters).bincount() / 20_000
    wanted = choice_log_probs(demands(keeps), parameters).exp()[0]
    np.testing.assert_allclose(shares, wanted, atol=0.012)


@pytest.fixture
def pictures(tmp_path):
    """A folder of two items, of which one has a marked answer and fewer options."""
    for name, options in {"=first": ["a-correct", "b", "c"], "second": "abcd"}.items():
        (folder := tmp_path / "items" / name).mkdir(parents=True)
        Image.fromarray(TWO.matrix).save(folder / "matrix.jpg", quality=85)
        for option, panel in zip(options, TWO.options, strict=False):
            Image.fromarray(panel).save(folder / f"{option}.png")
    return tmp_path / "items"


def test_solve_and_evaluate_take_pictures(run, pictures, model_file, tmp_path, capsys):
    matrix, *options = sorted((pictures / "second").iterdir(), reverse=True)
    run("solve", matrix, *options, "--answer", 3, "--out", tmp_path / "one")
    printed = capsys.readouterr().out
    assert "rules on matrix.jpg: it chooses option 3" in printed
    rules = json.loads((tmp_path / "one/summary.json").read_text())["figures"]["rules"]
    assert len(rules) == 2 and all(each in printed for each in rules)
    assert pd.read_csv(tmp_path / "one/trials.csv").correct.tolist() == [1]

    run("evaluate", "--data", pictures, "--out", tmp_path / "all")
    table = pd.read_csv(tmp_path / "all/trials.csv")
    assert table["item"].tolist() == ["'=first", "second"]
    assert table.choice.tolist() == [0, 0] and table.correct.isna().tolist() == [False, True]
    assert table.rules[1] == " ".join(rules)
    printed, preview = capsys.readouterr().out, tmp_path / "all/preview.png"
    assert "n = 1)" in printed and str(preview) in printed and preview.exists()
    run("evaluate", "--data", pictures, "--model", model_file, "--out", tmp_path / "network")
    assert 0 < pd.read_csv(tmp_path / "network/trials.csv").p_answer[0] < 1


def test_evaluate_on_problem_files(run, problem_folder, tmp_path):
    data = problem_folder / "center_single"
    run("evaluate", "--model", "rules", "--data", data, "--out", tmp_path)
    table = pd.read_csv(tmp_path / "trials.csv")
    assert all(each.endswith("_test.npz") for each in table["item"]) and len(table) == 2
    assert table.choice.tolist() == [np.load(data / each)["target"] for each in table["item"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve .", "holds 2 items. Choose one, as with --item =first"),
        ("solve . --item third", "has no item third"),
        ("solve second/matrix.jpg", "has 0 pictures of options"),
        ("solve second/matrix.jpg second/a.png second/z.png", "z.png: no such file"),
        ("solve second --answer 4", "from 0 to 3"),
        ("solve =first --answer 1", "its answer is 0"),
        ("solve --item second", "Give one"),
        ("evaluate --data . --other-context", "needs a network"),
        ("evaluate --model rules --count 0", "from 1 to"),
    ],
)
def test_a_mistake_is_one_line(refusal, pictures, monkeypatch, arguments, cause):
    monkeypatch.chdir(pictures)
    assert cause in refusal(*arguments.split(), "--out", "../out")
    assert not (pictures / "../out").exists()
