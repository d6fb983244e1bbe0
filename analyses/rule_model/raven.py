"""The rule model on RAVEN's seven configurations."""

from collections.abc import Iterable
from dataclasses import asdict

import pandas as pd

from analyses.rule_model.options import Options
from analyses.text import estimate, table
from cogmodels.stats import rate
from copinet.answering import RULES
from copinet.induction.parameters import Parameters
from copinet.picture_trials import answer_items, as_table
from copinet.pictures.items import PictureItem, open_items
from copinet.pictures.raven import generated_items
from copinet.problems.settings import Stream

ALL = "all"


def run(options: Options, parameters: Parameters) -> list[pd.DataFrame]:
    """A trial table for each set of problems."""

    def answer(condition: str, items: Iterable[PictureItem], count: int) -> pd.DataFrame:
        rows, _ = answer_items(RULES, items, count, seed=options.seed, parameters=parameters)
        return as_table(rows, agent=RULES, condition=condition)

    tables = []
    for path in options.raven:
        with open_items(path) as readers:
            items = (read() for read in readers.values())
            tables.append(answer(path.resolve().name, items, len(readers)))
    if options.count:
        stream, numbers = Stream("test", options.seed), range(options.count)
        tables.append(answer(stream.label, generated_items(stream, numbers), len(numbers)))
    return tables


def accuracies(trials: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([trials.assign(configuration=ALL), trials])
    groups = both.groupby(["condition", "configuration"], sort=False).correct
    rows = [
        {"condition": key[0], "configuration": key[1], **asdict(rate(each.to_numpy(int)))}
        for key, each in groups
    ]
    return pd.DataFrame(rows)


def text(figures: pd.DataFrame) -> str:
    lines = []
    for condition, own in figures.groupby("condition", sort=False):
        rows = [
            (each.configuration, estimate(each.percent, each.low, each.high), f"{each.n:,}")
            for each in own.itertuples()
        ]
        lines += ["", f"== {condition}", *table([("", "Solved, % (Wilson 95%)", "n"), *rows])]
    return "\n".join(lines)
