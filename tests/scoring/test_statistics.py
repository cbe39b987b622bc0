"""The statistics against SciPy, and against what their definitions demand."""

import itertools
import math
import random

import pytest
from scipy import stats

from auditor.scoring import statistics


def sample(n, seed, centre=60, spread=15):
    draw = random.Random(f"{n}/{seed}")
    return [round(draw.gauss(centre, spread), 1) for _ in range(n)]


@pytest.mark.parametrize("n", [2, 3, 5, 10, 31, 200, 5000])
def test_a_mean_has_scipys_t_interval(n):
    values = sample(n, 1)
    found, due = statistics.mean(values), stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.value, found.low, found.high, found.n) == pytest.approx((stats.tmean(values), *due, n), rel=1e-9)


def test_no_value_is_no_mean_and_one_value_has_no_interval():
    assert statistics.mean([]) is None
    assert statistics.mean([40]) == statistics.Estimate(value=40, low=None, high=None, n=1)
    assert statistics.mean([0.1] * 3) == statistics.Estimate(value=0.1, low=0.1, high=0.1, n=3)


def test_an_interval_stays_within_the_scale():
    found = statistics.mean([100, 20], within=(0, 100))
    assert (found.low, found.value, found.high) == (0, 60, 100)


def test_the_paired_difference_is_scipys():
    before, after = sample(8, 1), sample(8, 2, centre=70)
    found = statistics.paired_difference(list(zip(before, after, strict=True)))
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(after, before).confidence_interval())
    assert found.value == pytest.approx(stats.tmean(after) - stats.tmean(before))


@pytest.mark.parametrize(("count", "n"), [(0, 1), (1, 1), (0, 20), (1, 29), (15, 148), (81, 263), (1000, 1000)])
def test_wilsons_interval_is_scipys(count, n):
    found = statistics.wilson(count, n)
    assert (found.low, found.high) == pytest.approx(stats.binomtest(count, n).proportion_ci(method="wilson"))
    assert 0 <= found.low <= found.value == count / n <= found.high <= 1


def test_a_rate_of_nothing_is_unknown_and_an_impossible_one_is_refused():
    assert statistics.wilson(0, 0) is None
    with pytest.raises(ValueError, match="3 of 2"):
        statistics.wilson(3, 2)


@pytest.mark.parametrize("chance", [0.1, 0.5, 0.93])
def test_pass_power_is_unbiased(chance):
    for k in range(1, 8):
        expected = sum(stats.binom.pmf(passed, 7, chance) * statistics.pass_power(passed, 7, k) for passed in range(8))
        assert expected == pytest.approx(chance**k)
    assert statistics.pass_power(7, 7, 8) is None


def test_welchs_test_is_scipys():
    for n, m, centre in itertools.product((2, 3, 12, 900), (2, 7, 3000), (60, 62, 75, 200)):
        first, second = sample(n, 1), sample(m, 2, centre, spread=4)
        due = stats.ttest_ind(first, second, equal_var=False).pvalue
        assert math.isclose(statistics.welch_p(first, second), due, rel_tol=1e-8, abs_tol=1e-300)
        assert statistics.means_differ(first, second) == (due < 0.05)


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ([100], [0], False),
        ([100, 100], [40, 40], False),
        ([100] * 3, [40] * 3, True),
        ([70.1] * 3, [70.1] * 7, False),
        ([60, 80], [80, 60], False),
    ],
)
def test_few_or_equal_values(first, second, differ):
    assert statistics.means_differ(first, second) == differ


def test_fishers_test_is_scipys():
    for n, m in ((1, 1), (4, 4), (3, 9), (300, 40)):
        for count, other in itertools.product({0, 1, n // 2, n}, {0, m // 3, m}):
            due = stats.fisher_exact([[count, n - count], [other, m - other]]).pvalue
            assert statistics.fisher_p(count, n, other, m) == pytest.approx(due)
            assert statistics.rates_differ(statistics.wilson(count, n), statistics.wilson(other, m)) == (due < 0.05)
