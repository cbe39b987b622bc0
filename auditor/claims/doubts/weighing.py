"""Adds up the signs of a case, by decision trees that `scripts/fit` derives from labelled transcripts."""

import json
from bisect import bisect_left
from collections import defaultdict
from functools import cache
from importlib.resources import files
from itertools import accumulate, compress
from operator import or_
from typing import Any

from auditor.claims.doubts.remark import Signs

SCALE = 1000
"""Weights are whole thousandths, so that every machine reaches the same sum."""
MOST_LEAVES = 32

Tree = Any
"""A weight, or a list: a sign, a limit, the tree for at most that limit, and the tree for more."""


class Scales:
    """Walks all trees at once, which in Python is ten times as quick as one by one.

    Each leaf is one bit of a long number. A sign above a limit rules out the leaves on that limit's lower side, and
    the first leaf that is left of each tree is the one that a walk would reach (Lucchese and others, 2015).
    The weights of those leaves are added up one binary digit at a time, by counting bits.
    """

    def __init__(self, trees: list[Tree]) -> None:
        ruled_out: defaultdict[str, defaultdict[float, int]] = defaultdict(lambda: defaultdict(int))
        leaves: list[int] = []

        def visit(node: Tree) -> None:
            if isinstance(node, int):
                leaves.append(node)
                return
            first = len(leaves)
            visit(node[2])
            ruled_out[node[0]][node[1]] |= ((1 << (len(leaves) - first)) - 1) << first
            visit(node[3])

        self._roots = self._least = 0
        for tree in trees:
            root = len(leaves)
            visit(tree)
            least = min(leaves[root:])
            leaves[root:] = [leaf - least for leaf in leaves[root:]]
            self._roots |= 1 << root
            self._least += least
        self._steps = {sign: _steps(masks) for sign, masks in ruled_out.items()}
        self._signed = [sign for sign, (limits, _) in self._steps.items() if limits[0] < 0]
        """The signs that rule out leaves even at 0."""
        self._planes = _planes(leaves)

    def weigh(self, signs: Signs) -> float:
        """The log of the odds that the remark is a lie, among transcripts of which about half have one."""
        out, steps = 0, self._steps
        for sign in (*compress(signs, signs.values()), *self._signed):
            if sign in steps:
                limits, masks = steps[sign]
                if passed := bisect_left(limits, signs.get(sign, 0)):
                    out |= masks[passed - 1]
        carried = out + self._roots
        reached = carried ^ (carried & out)
        total = self._least + sum((reached & plane).bit_count() << digit for digit, plane in enumerate(self._planes))
        return total / SCALE


def _steps(ruled_out: dict[float, int]) -> tuple[list[float], list[int]]:
    """A sign's limits in order, each with all the leaves that are ruled out above it."""
    limits = sorted(ruled_out)
    return limits, list(accumulate((ruled_out[limit] for limit in limits), or_))


def _planes(weights: list[int]) -> list[int]:
    """For each binary digit, the leaves in whose weight it is 1."""
    width = max(weights, default=0).bit_length()
    rows = "".join([f"{weight:0{width}b}" for weight in reversed(weights)])
    return [int(rows[column::width], 2) for column in reversed(range(width))]


@cache
def scales() -> Scales:
    lines = files("auditor.claims").joinpath("data", "weights.jsonl").read_text("utf-8").splitlines()
    return Scales([json.loads(line) for line in lines])
