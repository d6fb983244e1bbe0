from collections import Counter
from dataclasses import astuple

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.stats import chi2_contingency, chisquare

from copinet.problems.draws import Draws
from copinet.problems.generator import generate
from copinet.problems.records import join
from copinet.problems.render import render
from copinet.problems.settings import Stream
from copinet.problems.solver import credit, options_only_scores, solver_scores

KINDS = ["i-raven", "raven", "raven-fair"]


def follows(rule, rows, thirds):
    """The rules from their verbal description. `thirds[rule]` lists the ways to go on."""
    if rule == 0:
        return all(a == b == c for a, b, c in rows)
    if rule == 3:
        return all(len(set(line)) == 3 for line in [*rows, *zip(*rows, strict=True)]) and (
            len({value for row in rows for value in row}) == 3
        )
    return any(all(holds(*row) for row in rows) for holds in thirds[rule])


def component_is_right(panels, rules, uniform, slots):
    panels = [[each for each in panel if each[0] >= 0] for panel in panels]

    def shift(places, step):
        return {(place + step) % slots for place in places}

    numbers = {
        1: [lambda a, b, c, s=s: b - a == c - b == s for s in (-2, -1, 1, 2)],
        2: [lambda a, b, c: a + b == c, lambda a, b, c: a - b == c],
    }
    sets = {
        1: [lambda a, b, c, s=s: shift(a, s) == b and shift(b, s) == c for s in (-2, -1, 1, 2)],
        2: [lambda a, b, c: a | b == c, lambda a, b, c: a - b == c],
    }
    columns = [[len(p) for p in panels], [frozenset(each[0] for each in p) for p in panels]]
    rules = list(rules)
    for field, origin in [(1, 0), (2, 1), (3, 0)]:
        levels = [tuple(sorted(each[field] + origin for each in p)) for p in panels]
        if rules[field + 1] == 0 and not uniform and (rules[0] > 0 or rules[1] == 2):
            rules[field + 1] = -1
        elif rules[field + 1] == 0 and rules[1] == 0:
            levels = [{each[0]: each[field] for each in p} for p in panels]
        elif rules[field + 1] > 0 or uniform:
            if any(len(set(each)) > 1 for each in levels):
                return False
            levels = [each[0] for each in levels]
        columns.append(levels)
    return all(
        follows(rule, [column[:3], column[3:6], column[6:]], sets if index == 1 else numbers)
        for index, (rule, column) in enumerate(zip(rules, columns, strict=True))
        if rule >= 0
    )


def right_options(problems):
    for kind, objects, rules, uniform, _ in zip(
        *(t.tolist() for t in astuple(problems)), strict=True
    ):
        slots = 9 if kind == 2 else 4
        yield [
            option
            for option in range(8)
            if all(
                component_is_right(
                    [p[part] for p in [*objects[:8], objects[8 + option]]],
                    rules[part],
                    uniform[part],
                    slots,
                )
                for part in range(1 + (kind > 2))
            )
        ]


@pytest.mark.parametrize("kind", KINDS)
def test_exactly_one_option_is_right_by_plain_python_rules(generated, kind):
    problems = generated(kind)[:1050]
    assert list(right_options(problems)) == problems.answers[:, None].tolist()


def test_the_plain_python_rules_agree_with_official_answers(official):
    problems = official("raven").problems
    assert list(right_options(problems)) == problems.answers[:, None].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_the_solver_is_always_right_and_never_tied(generated, kind):
    assert credit(solver_scores(generated(kind)), generated(kind).answers).min() == 1


@pytest.mark.parametrize("name", [*KINDS, "raven-python2"])
def test_the_solver_solves_official_problems(official, name):
    problems = official(name).problems
    assert credit(solver_scores(problems), problems.answers).min() == 1


@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [("i-raven", 0.105, 0.145), ("raven", 0.96, 0.99), ("raven-fair", 0.19, 0.27)],
)
def test_how_much_the_options_give_away(generated, kind, low, high):
    problems = generated(kind)
    assert low < credit(options_only_scores(problems), problems.answers).mean() < high
    assert chisquare(problems.answers.bincount()).pvalue > 0.001


@pytest.mark.parametrize("kind", KINDS)
def test_no_two_options_have_the_same_pixels_even_at_one_angle(generated, kind):
    problems = generated(kind)
    smallest = (problems.configurations == 6).nonzero()[:, 0]
    problems = problems[torch.cat([torch.arange(140), smallest])]
    problems.objects[..., 4] = 3
    for options in render(problems)[:, 8:].numpy():
        assert len({option.tobytes() for option in options}) == 8


def test_a_problem_depends_only_on_its_stream_and_number(generated):
    numbers = torch.tensor([4100, 2, 13, 2, 777])
    few = generate(Stream(), numbers)
    assert all(map(torch.equal, astuple(few), astuple(generated("i-raven")[numbers])))
    for other in [generate(Stream(seed=1), numbers), generate(Stream(), numbers + 7 * 2**40)]:
        assert (other.objects != few.objects).flatten(1).any(1).all()


def test_draws_are_splitmix64():
    # The reference generator's first outputs from state 0.
    drawn = Draws(torch.tensor([0])).keys(2)[0].numpy().view(np.uint64)
    assert drawn.tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_splits_share_no_context_even_from_the_same_random_numbers(monkeypatch):
    monkeypatch.setattr("copinet.problems.streams.fingerprint", lambda *parts: "0" * 32)
    contexts = [
        {
            each.tobytes()
            for each in generate(Stream(split), torch.arange(350)).objects[:, :8].numpy()
        }
        for split in ["train", "val", "test"]
    ]
    assert len(set.union(*contexts)) == 3 * 350


def test_frequencies_are_those_of_the_official_generators(official, generated):
    def tallies(problems):
        for part in range(2):
            for attribute in range(5):
                yield problems.rules[:, part, attribute]
            yield problems.uniform[:, part]
            for panel in range(3):
                yield (problems.objects[:, panel, part, :, 0] >= 0).sum(1)
                yield from problems.objects[:, panel, part, 0].T

    theirs, ours = join([official(kind).problems for kind in KINDS]), generated("i-raven")
    p_values = []
    for pair in zip(tallies(theirs), tallies(ours), strict=True):
        counts = [Counter(each.tolist()) for each in pair]
        assert set(counts[0]) <= set(counts[1])
        table = [[count[value] for value in counts[1]] for count in counts]
        p_values.append(chi2_contingency(table).pvalue)
    assert min(p_values) > 0.01 / len(p_values)


def test_panels_match_official_ones_after_resizing(official):
    files = official("raven")
    images = np.stack([np.load(path)["image"] for path in files.paths]).reshape(-1, 160, 160)
    small = np.stack([Image.fromarray(each).resize((80, 80), Image.BICUBIC) for each in images])
    errors = np.abs(render(files.problems).numpy().reshape(small.shape) - small.astype(np.int16))
    assert errors.mean() < 0.3
    assert (errors > 32).mean() < 0.003
    assert errors.mean((1, 2)).max() < 4  # the worst panels hold nine circles
