import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import cohen_kappa_score

from analyses import humans
from analyses.humans import Item, Model
from analyses.humans.command import trial_rows
from analyses.humans.likelihood import calibrate
from analyses.humans.tally import tally
from benchmarks.humans_coverage import Design, coverage


def world(count, seed=0):
    """Items of 3 to 6 options whose answer is the first, and two models that are equally able."""
    generator = np.random.default_rng(seed)
    items = [Item(f"i{n:03}", 3 + n % 4, 0) for n in range(count)]
    return items, [
        Model(name, {i.name: generator.normal(3 * np.eye(i.size)[0], 2) for i in items})
        for name in ("followed", "other")
    ]


def matched(table, items):
    return humans.match(humans.read_responses(table, first_option="0"), items)


def test_figures_agree_with_textbook_formulas():
    items, (model, _) = world(40)
    table = humans.simulate(model, items, np.linspace(0, 0.9, 15))
    result = humans.compare(matched(table, items), [model])
    people, own = result.of("people").value, result.of("followed").value
    right = table.pivot(index="participant", columns="item", values="choice") == 0
    log_probs = model.log_probs(items)
    p, solved = np.exp(log_probs[:, 0]), log_probs.argmax(1) == 0

    assert people.accuracy == pytest.approx(right.mean(axis=None))
    assert own.accuracy == own.items_solved == pytest.approx(solved.mean())
    assert own.r_accuracy == pytest.approx(pearsonr(p, right.mean())[0])
    assert own.rho_accuracy == pytest.approx(spearmanr(p, right.mean())[0])
    assert own.r_rt == pytest.approx(pearsonr(p, np.log(table.rt).groupby(table.item).mean())[0])
    assert own.kappa == pytest.approx(cohen_kappa_score(right.values.ravel(), np.tile(solved, 15)))
    cronbach = 15 / 14 * (1 - right.var(axis=1).sum() / right.sum().var())
    assert people.ceiling == pytest.approx(np.sqrt(cronbach))
    apart = np.mean([a != b for a, b in itertools.combinations(right.values, 2)])
    fleiss = 1 - apart / (2 * people.accuracy * (1 - people.accuracy))
    assert people.kappa == pytest.approx(fleiss)


def test_simulated_participants_are_recovered():
    items, models = world(200)
    table = pd.concat(
        humans.simulate(
            models[0], items, [lapse] * 150, temperature=2, trials=60, seed=seed
        ).assign(condition=name, participant=lambda rows, name=name: name + rows.participant)
        for seed, (name, lapse) in enumerate({"able": 0.1, "weak": 0.5}.items())
    )
    result = humans.compare(matched(table, items), models)
    for name, lapse in ("able", 0.1), ("weak", 0.5):
        own, other, people = (
            result.of(agent, f"condition {name}") for agent in ("followed", "other", "people")
        )
        beliefs = np.exp(models[0].log_probs(items) / 2)
        right = (1 - lapse) * beliefs[:, 0] / beliefs.sum(1) + [lapse / i.size for i in items]
        assert people.value.accuracy == pytest.approx(right.mean(), abs=0.015)
        assert own.value.temperature == pytest.approx(2, rel=0.15)
        assert own.value.lapse == pytest.approx(lapse, abs=0.07)
        assert own.value.gain > other.high.gain
        assert own.low.r_accuracy > 0.5 > other.high.r_accuracy
        assert own.high.r_rt < 0
        noise = (right * (1 - right)).mean() / (150 * 60 / 200)
        assert people.value.ceiling == pytest.approx((1 + noise / right.var()) ** -0.5, abs=0.04)


def test_a_model_that_ties_gains_nothing_from_the_first_option():
    items = [Item(f"i{n}", 4, 0) for n in range(30)]
    constant = Model("constant", {item.name: np.zeros(4) for item in items})
    torn = Model("torn", {item.name: [0, -1e-9, -9, -9] for item in items})
    knowing = Model("knowing", {item.name: [0, -9, -9, -9] for item in items})
    trials = matched(humans.simulate(knowing, items, [0.3] * 10), items)
    result = humans.compare(trials, [constant, torn])
    own = result.of("constant").value
    assert (own.accuracy, own.items_solved, result.of("torn").value.accuracy) == (0.25, 0.25, 0.5)
    assert own[["kappa", "gain"]].tolist() == pytest.approx([0, 0], abs=1e-12)
    assert own.log_likelihood == pytest.approx(np.log(0.25))
    assert own[["r_accuracy", "rho_accuracy", "r_rt", "temperature", "lapse"]].isna().all()
    assert set(result.items.accuracy[result.items.agent == "constant"]) == {0.25}
    rows = trial_rows(trials, [constant]).query("agent == 'constant'")
    assert rows.choice.isna().all() and set(rows.correct) == {0.25}


def test_no_choice_helps_to_fit_its_own_likelihood():
    items, (model, _) = world(20)
    table, folds = humans.simulate(model, items, [0.2] * 30), np.arange(20) % 4

    def held_out(table):
        counted = tally(matched(table, items).table, items)
        found = calibrate(model.log_probs(items), counted, folds).held_out
        return pd.Series(found, [counted.item, counted.choice])

    before = held_out(table)
    after = held_out(table.assign(choice=table.choice.where(table.item != "i000", 1)))
    assert after[4].tolist() == before[4].tolist()  # in item 0's fold
    assert after[1].tolist() != pytest.approx(before[1].tolist())


def test_scale_and_impossible_options_leave_the_likelihood_sound():
    items, (model, _) = world(60)
    sharp = Model("sharp", {name: 1e4 * row for name, row in model.scores.items()})
    sure = Model("sure", {n: np.where(x == x.max(), 0, -np.inf) for n, x in model.scores.items()})
    trials = matched(humans.simulate(model, items, [0.2] * 20, temperature=2), items)
    result = humans.compare(trials, [model, sharp, sure])
    plain, scaled, certain = (result.of(name).value for name in ("followed", "sharp", "sure"))
    assert scaled.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-5)
    assert scaled.temperature == pytest.approx(1e4 * plain.temperature, rel=1e-3)
    assert 0 < certain.gain < plain.gain and np.isnan(certain.temperature)


def test_timeouts_are_counted_either_way():
    items, (model, _) = world(10)
    table = humans.simulate(model, items, [0.2] * 10)
    table.loc[:19, "choice"] = None
    trials, right = matched(table, items), (table.choice == 0).sum()
    left, wrong = (humans.compare(trials, [model], timeouts=way) for way in ("exclude", "wrong"))
    assert left.subsets.timeouts.item() == wrong.subsets.timeouts.item() == 20
    assert left.of("people").value.accuracy == pytest.approx(right / 80)
    assert wrong.of("people").value.accuracy == pytest.approx(right / 100)
    assert wrong.of("followed").value.gain == pytest.approx(left.of("followed").value.gain)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("people", "count", "lapse"), [(1, 1, 0), (1, 8, 1), (2, 3, 1), (3, 6, 0)])
def test_tiny_or_perfect_studies_give_no_false_certainty(people, count, lapse):
    items = [Item(f"i{n}", 4, 0) for n in range(count)]
    model = Model("m", {item.name: [0, -50, -50, -50] for item in items})
    result = humans.compare(
        matched(humans.simulate(model, items, [lapse] * people), items), [model]
    )
    accuracy = result.of("m").loc["accuracy"]
    assert accuracy.value == 1
    assert accuracy.low < 0.65 if count == 6 else result.measures.low.isna().all()


def test_a_pilots_difference_from_a_perfect_model_is_newcombes():
    items = [Item(f"i{n}", 4, 0) for n in range(10)]
    model = Model("m", {item.name: [0, -50, -50, -50] for item in items})
    result = humans.compare(matched(humans.simulate(model, items, [1] * 4), items), [model])
    people, own = result.of("people").loc["accuracy"], result.of("m")
    value, low, high = own.loc["difference", ["value", "low", "high"]]
    assert (
        0 < low == pytest.approx(value - np.hypot(1 - own.low.accuracy, people.high - people.value))
    )
    assert high == pytest.approx(1 - people.low)


def test_intervals_cover_the_truth_and_are_not_needlessly_wide():
    found = coverage(Design(participants=12, items=45, trials=45), studies=50)
    assert 0.9 < found.covered.mean() < 0.985
    assert found.covered.min() >= 0.8
    assert 0.85 < found.width.median() < 1.35
