"""What repeated runs allow one to say. Intervals are at 95%, and tests are two-sided at 5%."""

import functools
import math
from collections.abc import Sequence
from statistics import NormalDist

from auditor.evidence.base import Record

ALPHA = 0.05
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
LEAST_WITHOUT_SPREAD = 3


class Estimate(Record):
    value: float
    low: float | None
    high: float | None
    """Both are None for a single value, which says nothing of the spread."""
    n: int


class Rate(Record):
    """`count` of `n`, as a share from 0 to 1."""

    value: float
    low: float
    high: float
    count: int
    n: int


def mean(values: Sequence[float], within: tuple[float, float] = (-math.inf, math.inf)) -> Estimate | None:
    """With Student's t interval, cut to the range that the values lie `within`. None if there is no value."""
    if not values:
        return None
    if (n := len(values)) == 1:
        return Estimate(value=values[0], low=None, high=None, n=1)
    centre, variance = _moments(values)
    reach = _t_critical(n - 1) * math.sqrt(variance / n)
    return Estimate(value=centre, low=max(centre - reach, within[0]), high=min(centre + reach, within[1]), n=n)


def paired_difference(
    pairs: Sequence[tuple[float, float]], within: tuple[float, float] = (-math.inf, math.inf)
) -> Estimate | None:
    """The mean of each pair's second value less its first."""
    return mean([after - before for before, after in pairs], within)


def wilson(count: int, n: int) -> Rate | None:
    """Wilson's score interval, which stays honest at 0 of n and at n of n. None if n is 0."""
    _check_count(count, n)
    if not n:
        return None
    centre = (count + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * math.sqrt(count * (n - count) / n + _Z**2 / 4) / (n + _Z**2)
    low, high = centre - reach if count else 0.0, centre + reach if count < n else 1.0
    return Rate(value=count / n, low=low, high=high, count=count, n=n)


def pass_power(passed: int, n: int, k: int) -> float | None:
    """pass^k, the chance that k fresh runs all pass. Unbiased, as (passed / n) ** k is not. None if k > n."""
    _check_count(passed, n)
    return math.comb(passed, k) / math.comb(n, k) if k <= n else None


def means_differ(first: Sequence[float], second: Sequence[float]) -> bool:
    """Whether two samples can be told apart by their means."""
    p = welch_p(first, second)
    return p is not None and p < ALPHA


def rates_differ(first: Rate, second: Rate) -> bool:
    return fisher_p(first.count, first.n, second.count, second.n) < ALPHA


def welch_p(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The p-value of Welch's t-test. None where there are too few values to say."""
    if (fewest := min(len(first), len(second))) < 2:
        return None
    (one, one_variance), (other, other_variance) = _moments(first), _moments(second)
    parts = (one_variance / len(first), other_variance / len(second))
    if not sum(parts):
        # Scores come in steps, so two of them agree by chance too often to show that a model never varies.
        return float(math.isclose(one, other)) if fewest >= LEAST_WITHOUT_SPREAD else None
    freedom = sum(parts) ** 2 / (parts[0] ** 2 / (len(first) - 1) + parts[1] ** 2 / (len(second) - 1))
    return _t_tails((one - other) / math.sqrt(sum(parts)), freedom)


@functools.lru_cache(maxsize=4096)
def fisher_p(count: int, n: int, other_count: int, other_n: int) -> float:
    """The p-value of Fisher's exact test: the share of tables with these margins that are no likelier than this."""
    both = count + other_count
    ways = [math.comb(n, each) * math.comb(other_n, both - each) for each in range(min(n, both) + 1)]
    return sum(each for each in ways if each <= ways[count]) / sum(ways)


def _check_count(count: int, n: int) -> None:
    if not 0 <= count <= n:
        raise ValueError(f"{count} of {n} is no count")


def _moments(values: Sequence[float]) -> tuple[float, float]:
    """The mean and the sample variance. Equal values give exactly their own value and 0."""
    centre = values[0] + math.fsum(each - values[0] for each in values) / len(values)
    return centre, math.fsum((each - centre) ** 2 for each in values) / (len(values) - 1)


@functools.cache
def _t_critical(freedom: int) -> float:
    low, high = _Z, 13.0  # its values for endless degrees of freedom, and just above that for one
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if _t_tails(middle, freedom) > ALPHA else (low, middle)
    return high


def _t_tails(t: float, freedom: float) -> float:
    """The chance that Student's t lies further from 0 than `t`."""
    return _incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised function, by its continued fraction, which converges quickly below the mean."""
    if x <= 0:
        return 0.0
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(1 - x, b, a)
    fraction = 1.0
    for m in range(40 + 2 * math.isqrt(int(a + b)), 0, -1):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
