"""What the command prints."""

import pandas as pd

from analyses.matrix_tables.results import Result
from analyses.matrix_tables.tables import ALL, OTHERS
from analyses.published import ZHANG_2019
from analyses.text import estimate, table
from cogmodels.stats import rounded
from copinet.problems.layouts import CONFIGURATION_NAMES


def _accuracy(result: Result) -> list[str]:
    kind = result.plan.table
    main = result.tested_on(OTHERS if kind.transfer else ALL)
    columns = {"Model": list(main.model)}
    if kind.transfer:
        columns["Trained on"] = list(main.trained_on)
    columns["Training set"] = [f"{size:,}" for size in main.training_problems]
    columns["On the others" if kind.transfer else "Accuracy"] = [
        "not run" if row.run == "not run" else estimate(row.percent, row.low, row.high)
        for row in main.itertuples()
    ]
    if main.published_percent.notna().any():
        columns["Published"] = [rounded(each, ".2f") for each in main.published_percent]
        if kind.by_size:
            columns["with"] = [rounded(each, ",.0f") for each in main.published_training_problems]
    for name in CONFIGURATION_NAMES:
        if len(own := result.tested_on(name)):
            columns[name] = [rounded(each) for each in own.percent]
    lines = table([tuple(columns), *zip(*columns.values(), strict=True)])
    if (main.run == "not run").any():
        lines.append("Not run: less than a batch to train on, or nothing to validate on.")
    if "Published" in columns:
        lines.append(
            f"Published: by {ZHANG_2019}, on {kind.data_set}, whose full training set has "
            f"{kind.sizes[-1]:,} problems."
        )
    return lines


def _order(order: pd.DataFrame) -> list[str]:
    if order.empty:
        return []
    same, undecided, turned = (order[order.verdict == x] for x in ("same", "undecided", "reversed"))
    lines = [
        "",
        f"Order, of {len(order)} pairs: {len(same)} as in the paper, {len(undecided)} undecided, "
        f"{len(turned)} reversed.",
    ]
    for name, group in turned.groupby("better_in_paper", sort=False):
        lines.append(f"  {name} is below {', '.join(group.worse_in_paper)}; in the paper, above.")
    return lines


def _ablations(ablations: pd.DataFrame) -> list[str]:
    rows = [
        (
            row.part,
            estimate(row.difference, row.low, row.high, "+"),
            f"{row.published_difference:+.1f}",
            row.verdict,
        )
        for row in ablations.itertuples()
    ]
    heading = "Points gained by", "Here", "Published", "Ours is"
    return ["", *table([heading, *rows], "<>><")] if rows else []


def text(results: list[Result]) -> str:
    lines = []
    for result in results:
        plan = result.plan
        lines += [
            f"{plan.table.title}, on {plan.problems.label}",
            f"Percent right of {len(plan.problems.test):,}. Budget {plan.budget}.",
            "",
            *_accuracy(result),
            *_order(result.order),
            *_ablations(result.ablations),
            "",
        ]
    lines += [
        "Guessing gives 12.5%. Intervals are 95%, each taken alone. They cover the choice of test",
        "problems but not of the seed: every network was trained once.",
    ]
    return "\n".join(lines)
