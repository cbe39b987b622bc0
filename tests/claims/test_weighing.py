"""Adding rows as long numbers gives what adding them one weight at a time does."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.claims.doubts.weighing import SCALE, Scales, leaning

LIMITS = [-0.5, 0.1, 2]
amounts = st.sampled_from([-1, -0.5, 0, 0.05, 1, 2, 3])


def rows(count, length):
    return st.lists(st.lists(st.integers(-900, 900), min_size=length, max_size=length), min_size=count, max_size=count)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(rows(4, 3), rows(4, 3), rows(1, 3), rows(3, 2), rows(1, 2), amounts, amounts)
def test_the_weight_is_that_of_the_plain_sums(first, second, start, kinds, prior, a, b):
    chosen = [each[sum(x > limit for limit in LIMITS)] for each, x in ((first, a), (second, b)) if x]
    totals = [max(0, sum(column)) / SCALE for column in zip(*chosen, *start, strict=True)]
    logs = [(prior[0][k] + sum(x * row[k] for x, row in zip(totals, kinds, strict=True))) / SCALE for k in range(2)]
    scales = Scales({"a": (LIMITS, first), "b": (LIMITS, second)}, start[0], kinds, prior[0])
    weight = scales.weigh({"a": a, "b": b, "unknown": 1})
    assert weight == pytest.approx(math.log(sum(map(math.exp, logs))), abs=0.001)


def test_unknown_words_lean_nowhere_and_many_known_ones_count_for_less_each():
    weights = dict.fromkeys("abcdef", SCALE)
    assert leaning(weights, "xyz") == 0
    assert leaning(weights, "abcxyz") == 3
    assert 3 < leaning(weights, "abcdef") < 6
