import numpy as np
import pytest
from scipy.stats import binomtest

from cogmodels.stats import cluster_bootstrap_interval, rate, rounded, wilson_interval


@pytest.mark.parametrize(("successes", "n"), [(0, 20), (20, 20), (1, 1), (18, 400), (155, 400)])
def test_wilson_matches_scipy(successes, n):
    expected = binomtest(successes, n).proportion_ci(method="wilson")
    assert wilson_interval(successes, n) == pytest.approx(tuple(expected))


def test_a_rate_in_words():
    low, high = binomtest(81, 263).proportion_ci(method="wilson")
    expected = f"30.8% (95% interval {low:.1%} to {high:.1%}, n = 263)"
    assert str(rate(np.arange(263) < 81)) == expected


def test_halves_are_rounded_as_in_the_papers():
    assert [rounded(100 * wrong / 400) for wrong in (3, 9, 13, 37)] == ["0.8", "2.3", "3.3", "9.3"]
    assert [rounded(value, "+.1f") for value in (-2.25, -0.01, 0, 2.249, np.nan)] == [
        *("-2.3", "0.0", "0.0", "+2.2", "")
    ]


def test_copies_within_a_cluster_do_not_narrow_the_bootstrap():
    values, clusters = np.random.default_rng(0).normal(size=200), np.arange(200)
    interval = cluster_bootstrap_interval(values.repeat(10), clusters.repeat(10), seed=1)
    half_width = 1.96 * values.std() / np.sqrt(200)
    assert interval == pytest.approx(values.mean() + np.array([-1, 1]) * half_width, abs=0.01)
    assert interval == pytest.approx(cluster_bootstrap_interval(values, clusters, seed=1))
    assert interval != pytest.approx(cluster_bootstrap_interval(values, clusters, seed=2))


def test_one_cluster_has_no_interval():
    with pytest.raises(ValueError, match="two clusters"):
        cluster_bootstrap_interval([0, 1], ["a", "a"])
