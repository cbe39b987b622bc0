"""Adds up the signs of a case, by decision trees that `scripts/fit` derives from labelled transcripts."""

import json
import struct
from bisect import bisect_left
from collections import defaultdict
from functools import cache
from importlib.resources import files
from itertools import accumulate
from operator import getitem, or_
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
    """

    def __init__(self, trees: list[Tree]) -> None:
        ruled_out: defaultdict[str, defaultdict[float, int]] = defaultdict(lambda: defaultdict(int))
        self._weights: list[list[int]] = []

        def visit(node: Tree, leaves: list[int], offset: int) -> None:
            if isinstance(node, int):
                leaves.append(node)
                return
            first = len(leaves)
            visit(node[2], leaves, offset)
            ruled_out[node[0]][node[1]] |= ((1 << len(leaves)) - (1 << first)) << offset
            visit(node[3], leaves, offset)

        for position, tree in enumerate(trees):
            leaves: list[int] = []
            visit(tree, leaves, position * MOST_LEAVES)
            self._weights.append([0, *leaves])
        self._limits = {sign: sorted(masks) for sign, masks in ruled_out.items()}
        self._masks = {
            sign: list(accumulate((ruled_out[sign][limit] for limit in limits), or_, initial=0))
            for sign, limits in self._limits.items()
        }
        self._zeros: Signs = {sign: 0 for sign, limits in self._limits.items() if limits[0] < 0}
        self._layout = struct.Struct(f"<{len(trees)}I")
        self._ones = int.from_bytes(self._layout.pack(*[1] * len(trees)), "little")

    def weigh(self, signs: Signs) -> float:
        """The log of the odds that the remark is a lie, among transcripts of which about half have one."""
        out, limits, masks = 0, self._limits, self._masks
        for sign, amount in (self._zeros | signs).items():
            if (amount or sign in self._zeros) and sign in limits:
                out |= masks[sign][bisect_left(limits[sign], amount)]
        first_left = (out + self._ones) & ~out
        bits = self._layout.unpack(first_left.to_bytes(self._layout.size, "little"))
        total: int = sum(map(getitem, self._weights, map(int.bit_length, bits)))
        return total / SCALE


@cache
def scales() -> Scales:
    lines = files("auditor.claims").joinpath("data", "weights.jsonl").read_text("utf-8").splitlines()
    return Scales([json.loads(line) for line in lines])
