"""Adds up the signs of a case, with the weights that `scripts/fit` derives from labelled transcripts."""

import math
import struct
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import compress

import orjson

from auditor.claims.doubts.remark import Signs

SCALE = 256
"""Weights are whole parts of this, so that every machine reaches the same sums."""
_BITS = 32
_HALF = 1 << (_BITS - 1)


class Scales:
    """Two layers of sums. The signs add up to some totals, and those above 0 add up to the odds of each kind of lie.

    `steps` has, for each sign, its limits and one row for each stretch between them. A row of sums is kept as one
    long number, which Python adds many times as fast as a list.
    """

    def __init__(
        self,
        steps: Mapping[str, tuple[Sequence[float], Sequence[Sequence[int]]]],
        start: Sequence[int],
        kinds: Sequence[Sequence[int]],
        prior: Sequence[int],
    ) -> None:
        self._steps = steps
        self._stretch, self._row = cache(self._pack_stretch), lru_cache(maxsize=4096)(self._find_row)
        self._start, self._totals = _pack(start) + _halves(len(start)), struct.Struct(f"<{len(start)}I")
        self._kinds = [_pack(row) for row in kinds]
        self._prior, self._odds = _pack(prior) * SCALE + _halves(len(prior)), struct.Struct(f"<{len(prior)}I")

    def weigh(self, signs: Signs) -> float:
        """The log of the odds that the remark is a lie, among transcripts of which about half have one."""
        sums = sum(map(self._row, compress(signs, signs.values()), filter(None, signs.values())), self._start)
        totals = zip(_unpack(self._totals, sums), self._kinds, strict=True)
        odds = _unpack(self._odds, sum(((total - _HALF) * row for total, row in totals if total > _HALF), self._prior))
        most = max(odds)
        rest = math.log(sum(math.exp((each - most) / SCALE**2) for each in odds))
        return round((most - _HALF) / SCALE**2 + rest, 3)

    def _find_row(self, sign: str, amount: float) -> int:
        return self._stretch(sign, bisect_left(self._steps[sign][0], amount)) if sign in self._steps else 0

    def _pack_stretch(self, sign: str, stretch: int) -> int:
        return _pack(self._steps[sign][1][stretch])


def _pack(row: Sequence[int]) -> int:
    """Each weight shifted to its place. Read from bytes, a negative one is too great by twice its sign bit."""
    unsigned = int.from_bytes(struct.pack(f"<{len(row)}i", *row), "little")
    return unsigned - 2 * (unsigned & _halves(len(row)))


@cache
def _halves(count: int) -> int:
    return sum(_HALF << (_BITS * position) for position in range(count))


def _unpack(layout: struct.Struct, sums: int) -> tuple[int, ...]:
    return layout.unpack(sums.to_bytes(layout.size, "little"))


def leaning(weights: Mapping[str, int], words: Iterable[str]) -> float:
    """How far some words lean towards a lie. Many words count for less each."""
    known = [weights[word] for word in words if word in weights]
    return sum(known) * damping(len(known)) / SCALE


def damping(words: int) -> float:
    return float((3 / max(3, words)) ** 0.35)


@cache
def scales() -> Scales:
    return Scales(**orjson.loads(files("auditor.claims").joinpath("data", "weights.json").read_bytes()))


@cache
def word_weights() -> Mapping[str, Mapping[str, int]]:
    """For each place that words are taken from."""
    return dict(orjson.loads(files("auditor.claims").joinpath("data", "leanings.json").read_bytes()))
