"""The identification (ID) level: how often judges pick out the machine. 50% is ideal."""

import numpy as np
import pandas as pd
from scipy import stats

from analyses.published import ID_LEVELS
from cogmodels.stats import wilson_interval

CELL = ["task", "condition"]
ALPHA = 0.05


def judge_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Each judge's rate in each condition, its exact interval, and binomial tests against 50%."""
    grouped = trials.groupby([*CELL, "participant"])["correct"]
    judges = grouped.agg(n="count", right="sum", timeouts="size").astype(int).reset_index()
    n, right = judges["n"].where(judges["n"] > 0), judges["right"]
    above, below = stats.binom.sf(right - 1, n, 0.5), stats.binom.cdf(right, n, 0.5)
    low = np.where(right == 0, 0 * n, stats.beta.ppf(ALPHA / 2, right, n - right + 1))
    high = np.where(right == n, 1, stats.beta.isf(ALPHA / 2, right + 1, n - right))
    return judges.assign(
        timeouts=judges["timeouts"] - judges["n"],
        percent=100 * right / n,
        percent_low=100 * low,
        percent_high=100 * high,
        p_two_sided=np.minimum(2 * np.minimum(above, below), 1),
        p_above=above,
    )


def level_table(trials: pd.DataFrame, judges: pd.DataFrame) -> pd.DataFrame:
    """A row for each test and condition."""
    rows, by_cell = [], judges.groupby(CELL)
    for (task, condition), own in trials.groupby(CELL):
        answered, judged = own.dropna(subset="correct"), by_cell.get_group((task, condition))
        reliable = judged["percent"][judged["p_two_sided"] < ALPHA]
        # The grids of one alphabet, named alphabet/grid, are not independent.
        groups = answered["item"].str.replace(r"/grid \d+$", "", regex=True)
        low, high = crossed_interval(answered["correct"], answered["participant"], groups)
        published = ID_LEVELS[task].get("intact" if condition == "original" else condition, np.nan)
        rows.append(
            {"task": task, "condition": condition, "judges": answered["participant"].nunique()}
            | {"items": answered["item"].nunique(), "n": len(answered)}
            | {"timeouts": len(own) - len(answered), "percent": 100 * answered["correct"].mean()}
            | {"percent_low": 100 * low, "percent_high": 100 * high}
            | {"judges_above": (reliable > 50).sum(), "judges_below": (reliable < 50).sum()}
            | {"published": published}
        )
    order = {name: n for n, name in enumerate([*ID_LEVELS, "intact", "original"])}
    return pd.DataFrame(rows).sort_values(CELL, key=lambda names: names.map(order))


def crossed_interval(
    correct: pd.Series, judges: pd.Series, items: pd.Series
) -> tuple[float, float]:
    """A 95% interval for the rate among other judges and other items; NaN with one of either.

    The variance is clustered both ways. It gives the number of independent trials that these are
    worth, for Wilson's interval.
    """
    n, rate = len(correct), correct.mean()
    by_judge, by_item = pd.factorize(judges)[0], pd.factorize(items)[0]
    if (fewest := min(len(np.unique(by_judge)), len(np.unique(by_item)))) < 2:
        return np.nan, np.nan

    def variance(clusters: np.ndarray) -> float:
        sums = np.bincount(pd.factorize(clusters)[0], correct - rate)
        return sums @ sums / n**2 * len(sums) / (len(sums) - 1)

    judge, item, both = map(variance, (by_judge, by_item, by_judge * n + by_item))
    independent = rate * (1 - rate) / n
    inflation = (
        max(judge + item - both, judge, item, independent) / independent if independent else 1
    )
    # With few clusters the variance is itself uncertain.
    inflation *= (stats.t.isf(ALPHA / 2, fewest - 1) / stats.norm.isf(ALPHA / 2)) ** 2
    worth = max(int(n / inflation), 1)
    return wilson_interval(rate * worth, worth)
