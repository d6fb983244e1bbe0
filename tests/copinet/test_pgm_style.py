import math
from dataclasses import astuple, replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from scipy.stats import chisquare

from copinet.problems.draws import Draws
from copinet.problems.files import read_problem
from copinet.problems.pgm.generator import generate
from copinet.problems.pgm.render import render
from copinet.problems.pgm.solver import describe, options_only_scores, solver_scores
from copinet.problems.pgm.triples import TRIPLE_NAMES
from copinet.problems.settings import Order, Stream
from copinet.problems.solver import credit
from copinet.problems.sources import batches, generated_source, open_source

STREAM = Stream(family="pgm")
WORDS = "shape line color number position size type progression XOR OR AND consistent_union"
ALL = ["progression", "XOR", "OR", "AND", "consistent_union"]
PUBLISHED = {
    *product(["shape"], ["size", "color", "type"], ALL),
    *product(["shape"], ["number"], ["progression", "consistent_union"]),
    *product(["shape"], ["position"], ["XOR", "OR", "AND"]),
    *product(["line"], ["color"], ALL),
    *product(["line"], ["type"], ALL[1:]),
}
ROWS = [(0, 1, 2), (3, 4, 5), (6, 7, 8)]
COLUMNS = list(zip(*ROWS, strict=True))


@cache
def drawn():
    return generate(STREAM, torch.arange(12_000))


def sets_of(shapes, lines):
    """What a panel shows, by object and attribute."""
    size, colour, kind = ({level for level in each if level >= 0} for each in shapes)
    places = {slot for slot, level in enumerate(shapes[0]) if level >= 0}
    return {
        ("shape", "size"): size,
        ("shape", "color"): colour,
        ("shape", "type"): kind,
        ("shape", "number"): {len(places)},
        ("shape", "position"): places,
        ("line", "color"): {level for level in lines if level >= 0},
        ("line", "type"): {kind for kind, level in enumerate(lines) if level >= 0},
    }


def holds(triple, matrix, direction):
    """The relations from their verbal description."""
    rows = [[matrix[place][triple[:2]] for place in row] for row in direction]
    if not all(map(all, rows)) or all(a == b == c for a, b, c in rows):
        return False
    if triple[2] == "progression":
        return any(
            all({x + step for x in a} == b and {x + step for x in b} == c for a, b, c in rows)
            for step in (1, 2)
        )
    if triple[2] == "consistent_union":
        return len({frozenset(a | b | c) for a, b, c in rows}) == 1
    combine = {"XOR": set.symmetric_difference, "OR": set.union, "AND": set.intersection}
    return all(combine[triple[2]](a, b) == c for a, b, c in rows)


def plainly(problems):
    for shapes, lines, triples, *rest in zip(*(t.tolist() for t in astuple(problems)), strict=True):
        names = {name for name, given in zip(TRIPLE_NAMES, triples, strict=True) if given}
        yield list(map(sets_of, shapes, lines)), names, *rest


def test_one_option_fits_and_nothing_holds_by_accident_by_plain_python_relations():
    problems = drawn()[:300]
    for (panels, given, by_columns, _, answer), scores in zip(
        plainly(problems), solver_scores(problems).tolist(), strict=True
    ):
        for option in range(8):
            matrix = [*panels[:8], panels[8 + option]]
            found = {t for t in PUBLISHED if holds(t, matrix, ROWS) or holds(t, matrix, COLUMNS)}
            assert found == given if option == answer else found < given
            assert scores[option] == len(found)
        matrix = [*panels[:8], panels[8 + answer]]
        assert all(holds(each, matrix, COLUMNS if by_columns else ROWS) for each in given)


def test_the_solver_is_always_right_and_never_tied():
    assert credit(solver_scores(drawn()), drawn().answers).min() == 1


def test_problems_have_one_to_four_of_the_published_triples():
    assert len(PUBLISHED) == len(TRIPLE_NAMES) == 29
    seen, triples = set(), drawn().triples
    for _, given, by_columns, distracting, _ in plainly(drawn()[:1000]):
        attributes = [
            attribute.replace("number", "position") + kind for kind, attribute, _ in given
        ]
        assert len(set(attributes)) == len(given)
        seen |= {(triple, by_columns, distracting) for triple in given}
    assert seen == set(product(PUBLISHED, [False, True], [False, True]))
    assert triples[triples.sum(1) == 1].any(0).all()
    shares = triples.sum(1).bincount() / len(triples)
    assert shares.tolist() == pytest.approx([0, 0.25, 0.25, 0.25, 0.25], abs=0.03)


@pytest.mark.parametrize("distraction", ["none", "all"])
def test_other_attributes_vary_only_as_distraction(distraction):
    problems = generate(replace(STREAM, distraction=distraction), torch.arange(200))
    for panels, given, *_ in plainly(problems):
        ruled = {triple[:2] for triple in given}
        if ruled & (layout := {("shape", "number"), ("shape", "position")}):
            ruled |= layout
        for key in set(panels[0]) - ruled:
            varies = len({frozenset(panel[key]) for panel in panels if panel[key]}) > 1
            if distraction == "none" or key[0] in {kind for kind, _ in ruled}:
                assert varies == (distraction == "all")


def test_the_options_alone_give_nothing_away():
    problems = drawn()
    typical, values = options_only_scores(problems), describe(problems)[:, 8:]
    objects = (problems.shapes[:, 8:, 0] >= 0).sum(-1) + (problems.lines[:, 8:] >= 0).sum(-1)
    error = math.sqrt(1 / 8 * 7 / 8 / len(problems))
    for scores, sign in product([typical, objects, *values.unbind(-1)], [1, -1]):
        assert abs(credit(sign * scores, problems.answers).mean() - 1 / 8) < 3.5 * error
    assert chisquare(problems.answers.bincount()).pvalue > 0.001


def test_no_two_options_are_alike_in_pixels():
    options = render(drawn()[:400])[:, 8:].flatten(2).short()
    for one in range(7):
        assert (options[:, one, None] - options[:, one + 1 :]).abs().amax(-1).min() >= 16


def blank(count):
    problems = drawn()[torch.arange(count)]
    problems.shapes.fill_(-1)
    problems.lines.fill_(-1)
    return problems


def test_shapes_have_their_areas_greys_and_places():
    areas = [math.pi, *(n / 2 * math.sin(2 * math.pi / n) for n in (3, 4, 5, 6, 8))]
    areas.append(5 * 0.5 * math.sin(math.pi / 5))
    problems = blank(7)
    for kind, level in product(range(7), range(10)):
        problems.shapes[kind, level, :, level % 9] = torch.tensor([level, 9, kind])
        problems.shapes[kind, 15 - level // 9, :, level % 9] = torch.tensor([9, level, kind])
    panels = render(problems, 160).numpy()
    for kind, level in product(range(7), range(10)):
        row, column = 30 + 50 * (level % 9 // 3), 30 + 50 * (level % 3)
        ink = (255 - panels[kind, level, row - 25 : row + 25, column - 25 : column + 25]) / 240
        assert ink.sum() == pytest.approx(areas[kind] * (9.5 + 1.4 * level) ** 2, rel=0.06)
        assert panels[kind, 15 - level // 9, row, column] == 231 - 24 * level


def test_every_line_shows_behind_the_largest_shapes_and_none_through_them():
    problems = blank(6)
    problems.shapes[:] = torch.tensor([9, 0, 0])[:, None]
    for kind in range(6):
        problems.lines[kind] = 9
        problems.lines[kind, :, kind] = -1
        problems.lines[kind, :10, kind] = torch.arange(10)
    panels = render(problems).short()
    steps = (panels[:, :10] - panels[:, [10, *range(9)]]).abs()  # from absent, then level by level
    assert (steps >= 20).sum((2, 3)).min() >= 4  # pixels, in the gaps between the shapes
    assert (panels[..., 15::25, 15::25] == 231).all()


def test_a_problem_depends_only_on_its_stream_and_number():
    numbers = torch.tensor([11_000, 2, 13, 2, 777])
    few = generate(STREAM, numbers)
    assert all(map(torch.equal, astuple(few), astuple(drawn()[numbers])))
    assert not torch.equal(generate(replace(STREAM, seed=1), numbers).shapes, few.shapes)
    streams = Stream(), STREAM, replace(STREAM, distraction="none")
    assert len({generated_source(each).fingerprint for each in streams}) == 3


def test_splits_share_no_context_even_from_the_same_random_numbers(monkeypatch):
    monkeypatch.setattr("copinet.problems.streams.fingerprint", lambda *parts: "0" * 32)
    contexts = []
    for split in ["train", "val", "test"]:
        problems = generate(replace(STREAM, split=split), torch.arange(300))
        contexts.append({each.tobytes() for each in describe(problems)[:, :8].numpy()})
    assert len(set.union(*contexts)) == sum(map(len, contexts))


def test_distinct_draws_are_uniform_over_arrangements():
    picks = Draws(torch.arange(3000)).distinct(torch.full((3000,), 4), 3)
    arrangements, counts = picks.unique(dim=0, return_counts=True)
    assert len(arrangements) == 24 and all(len(set(each)) == 3 for each in arrangements.tolist())
    assert chisquare(counts).pvalue > 0.001


def test_written_files_have_the_published_layout_and_read_back(run, model_file, tmp_path):
    data, store = tmp_path / "data", tmp_path / "store"
    run("generate", "--family", "pgm", "--count", 20, "--workers", 1, "--out", data)
    run("pack", "--data", data, "--workers", 1, "--out", store)
    assert Image.open(data / "sheet.png").convert("L").getextrema() == (0, 255)
    assert len(list(data.glob("PGM-style_neutral_*.npz"))) == 20

    problems = drawn()[:12]
    for number, (_, given, *_) in enumerate(plainly(problems)):
        path = data / f"PGM-style_neutral_train_{number}.npz"
        arrays = np.load(path)
        assert arrays["image"].shape == (160, 160, 16)
        assert np.array_equal(read_problem(path).panels, render(problems, 160)[number])
        names = arrays["relation_structure"].astype(str).tolist()
        assert set(map(tuple, names)) == given
        encoded = [[word in name for word in WORDS.split()] for name in [*names, [], [], []][:4]]
        assert np.array_equal(arrays["relation_structure_encoded"], encoded)
        assert np.array_equal(arrays["meta_target"], np.any(encoded, 0))

    sources = [
        generated_source(STREAM, 12),
        open_source(data, "train"),
        open_source(store, "train"),
    ]
    made, read, stored = (next(batches(each, Order(shuffle=False))) for each in sources)
    assert torch.equal(read.panels, stored.panels)
    assert (made.panels.float() - read.panels).abs().mean() < 0.5
    for source, batch in zip(sources, (made, read, stored), strict=True):
        assert {source.configurations[each] for each in batch.configurations} == {"neutral"}
        assert torch.equal(batch.answers, problems.answers)
        assert torch.equal(batch.rules, made.rules) and batch.rules.dtype == torch.uint8

    tables = []
    for command in [
        ["evaluate", "--data", data],
        ["evaluate", "--family", "pgm", "--count", 4],
        ["solve", "--family", "pgm"],
    ]:
        run(*command, "--model", model_file, "--out", tmp_path / command[0])
        tables.append(pd.read_csv(tmp_path / command[0] / "trials.csv"))
        assert tables[-1].condition.str.contains("PGM-style").all()
        assert tables[-1].answer.tolist() == tables[0].answer[: len(tables[-1])].tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--family", "pgm", "--distractors", "raven"], "Leave out --distractors"),
        (["--distraction", "none"], "Add --family pgm"),
    ],
)
def test_a_setting_of_the_other_family_is_refused(refusal, tmp_path, arguments, cause):
    assert cause in refusal("generate", "--out", tmp_path, *arguments)
    assert not any(tmp_path.iterdir())
