"""How often the comparison's 95% intervals hold the truth, in studies of simulated participants.

python benchmarks/humans_coverage.py [STUDIES]

Every study draws new participants and new items. The participants follow one model, at a known
temperature and with lapse rates of their own. A second model is a noisy copy of it. A third
is sure of every answer but two, drawn at random. The truth comes from the generating
probabilities of 200,000 items, not from the code that is checked.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from analyses import humans

TEMPERATURE, LAPSES = 1.5, (1.5, 3.5)  # the lapse rates' Beta distribution, of mean 0.3
OPTIONS, VARIANTS = 4, 3  # of an item; items in a group


@dataclass(frozen=True)
class Design:
    participants: int
    items: int
    trials: int  # of each participant


DESIGNS = Design(20, 60, 60), Design(150, 96, 16), Design(6, 150, 150)


def draw_scores(items, generator):
    """By model. The answer is option 0."""
    followed = generator.normal(0, 1, (items, OPTIONS))
    followed[:, 0] += generator.normal(2.5, 2, items // VARIANTS).repeat(VARIANTS)
    copy = followed + generator.normal(0, 2, followed.shape)
    expert = 9 * np.eye(OPTIONS)[(generator.permutation(items) < 2).astype(int)]
    return {"followed": followed, "copy": copy, "expert": expert}


def truth(design):
    followed, copy, _ = draw_scores(200_001, np.random.default_rng(0)).values()
    lapse = LAPSES[0] / sum(LAPSES)
    beliefs = softmax(followed / TEMPERATURE, axis=1)
    choices = (1 - lapse) * beliefs + lapse / OPTIONS
    right, solved = choices[:, 0], copy.argmax(1) == 0
    noise = np.mean(right * (1 - right))
    if design.trials == design.items:  # then ability moves all items alike
        noise -= lapse * (1 - lapse) / (sum(LAPSES) + 1) * (beliefs[:, 0].mean() - 1 / OPTIONS) ** 2
    seen = design.participants * design.trials / design.items
    ceiling = np.sqrt(right.var() / (right.var() + noise / seen))
    r = np.corrcoef(softmax(copy, axis=1)[:, 0], right)[0, 1]
    a, b = right.mean(), solved.mean()
    return {
        ("people", "accuracy"): a,
        ("people", "ceiling"): ceiling,
        ("people", "kappa"): right.var() / (a * (1 - a)),
        ("copy", "accuracy"): b,
        ("copy", "difference"): b - a,
        ("copy", "r_accuracy"): r * ceiling,
        ("copy", "r_over_ceiling"): r,
        ("copy", "kappa"): 2 * np.cov(right, solved)[0, 1] / (a + b - 2 * a * b),
        ("followed", "log_likelihood"): (choices * np.log(choices)).sum(1).mean(),
        ("followed", "temperature"): TEMPERATURE,
        ("followed", "lapse"): lapse,
        ("expert", "r_accuracy"): 0,
        ("expert", "kappa"): 0,
    }


def study(design, seed):
    generator = np.random.default_rng([1, seed])
    items = [humans.Item(f"i{n}", OPTIONS, 0, f"g{n // VARIANTS}") for n in range(design.items)]
    models = [
        humans.Model(name, {item.name: row for item, row in zip(items, scores, strict=True)})
        for name, scores in draw_scores(len(items), generator).items()
    ]
    lapses = generator.beta(*LAPSES, design.participants)
    table = humans.simulate(
        models[0], items, lapses, temperature=TEMPERATURE, trials=design.trials, seed=seed
    )
    return humans.compare(humans.match(humans.read_responses(table), items), models).measures


def coverage(design, studies):
    """By measure: the share of studies whose interval held the truth, and its width against that
    of the middle 95% of the estimates. A study without an interval counts as a miss."""
    found = pd.concat(study(design, seed) for seed in range(studies))
    found = found.groupby(["agent", "measure"])
    rows = {}
    for key, true in truth(design).items():
        own = found.get_group(key)
        rows[" ".join(key)] = {
            "covered": ((own.low <= true) & (true <= own.high)).mean(),
            "width": (own.high - own.low).median() / np.ptp(own.value.quantile([0.025, 0.975])),
            "truth": true,
            "median": own.value.median(),
        }
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    for each in DESIGNS:
        print(each, coverage(each, int(sys.argv[1]) if sys.argv[1:] else 400).round(3), sep="\n")
