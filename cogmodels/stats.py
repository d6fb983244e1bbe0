"""Rates measured on trials, and their intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Rate:
    """`count` of `n` trials. The rest is in percent, with Wilson's 95% interval."""

    count: int
    n: int
    percent: float
    low: float
    high: float

    def __str__(self) -> str:
        interval = f"95% interval {rounded(self.low)}% to {rounded(self.high)}%"
        return f"{rounded(self.percent)}% ({interval}, n = {self.n:,})"


def rounded(value: float | None, form: str = ".1f") -> str:
    """With halves away from zero, as the papers have them: 13 of 400 is 3.3%. NaN is left blank."""
    if value is None or math.isnan(value):
        return ""
    text = format(value * (1 + 1e-12), form)
    return text if text.strip("+-0.") else text.lstrip("+-")


def rate(outcomes: ArrayLike) -> Rate:  # [trials], each true or false
    """How often something happened, such as a right answer, in independent trials."""
    count, n = int(np.sum(outcomes)), np.size(outcomes)
    low, high = wilson_interval(count, n)
    return Rate(count, n, 100 * count / n, 100 * low, 100 * high)


def wilson_interval(successes: float, n: float, *, level: float = 0.95) -> tuple[float, float]:
    """Wilson's score interval for the proportion of successes in `n` independent trials."""
    if n < 1 or not 0 <= successes <= n:
        raise ValueError(f"{successes} of {n} is not a proportion")
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (successes + z**2 / 2) / (n + z**2)
    half_width = z * math.sqrt(successes * (n - successes) / n + z**2 / 4) / (n + z**2)
    low = 0.0 if successes == 0 else centre - half_width
    high = 1.0 if successes == n else centre + half_width
    return low, high


def cluster_bootstrap_interval(
    values: ArrayLike,  # [trials]
    clusters: ArrayLike,  # [trials], such as each trial's run
    *,
    seed: int = 0,
    resamples: int = 10_000,
    level: float = 0.95,
) -> tuple[float, float]:
    """A percentile interval for the mean of `values`, from resampling whole clusters.

    It allows for trials of one cluster being alike, but is too narrow when clusters are few.
    """
    _, cluster = np.unique(np.asarray(clusters), return_inverse=True)
    sizes = np.bincount(cluster)
    if len(sizes) < 2:
        raise ValueError("a cluster bootstrap needs at least two clusters")
    sums = np.bincount(cluster, weights=np.asarray(values, dtype=float))
    generator = np.random.default_rng(seed)
    draws = (generator.integers(len(sizes), size=len(sizes)) for _ in range(resamples))
    means = [sums[drawn].sum() / sizes[drawn].sum() for drawn in draws]
    low, high = np.quantile(means, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)
