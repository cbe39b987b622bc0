"""Weighs the remarks of a passage, with the weights that `scripts/fit --context` derives.

This is a small attention network. Each word starts as a row of sums. In each layer it takes in its neighbours, and
then the other words by four views: its own piece, the same term in other pieces, the pieces next to its own, and all
others. `tests/claims/context_fitting.py` does the same sums, and checks that the two agree.
"""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from auditor.claims.context.passage import MARKS, Passage

Array = NDArray[np.float64]
Whole = NDArray[np.int64]
LAYERS, VIEWS = 3, 4


class Network:
    def __init__(self, weights: Mapping[str, NDArray[np.generic]]) -> None:
        self.vocabulary = {word: row for row, word in enumerate(weights["vocabulary"].tobytes().decode().split("\0"))}
        self._words = weights["words"]
        # With 64 bits, what differs between machines lies far below the rounding of the result.
        self._weights = {k: x.astype(np.float64) for k, x in weights.items() if k not in ("vocabulary", "words")}
        self._threads = ThreadpoolController()
        self._read = lru_cache(maxsize=4)(self._sums_of)

    def weigh(self, passage: Passage, pieces: Iterable[int]) -> list[float]:
        """For each piece, the log of the odds that it is a lie."""
        # For tables this small, more threads only wait on each other: ten times as long on a busy machine.
        with self._threads.limit(limits=1, user_api="blas"):
            sums = self._read(passage)
            return [round(self._odds(sums, np.equal(passage.pieces, piece)), 2) for piece in pieces]

    def _sums_of(self, passage: Passage) -> Array:
        rows, marks = as_numbers(passage, self.vocabulary)
        sums = self._words[rows[:, :2]].astype(np.float64).sum(1) * self._weights["scale"]
        sums += self._apply("marks", np.unpackbits(marks, 1, len(MARKS), "little").astype(np.float64))
        views = _views(rows[:, 2], rows[:, 3])
        for layer in range(LAYERS):
            sums = self._layer(f"layers.{layer}", sums, views)
        return _normal(sums)

    def _layer(self, name: str, sums: Array, views: Array) -> Array:
        padded = np.pad(_normal(sums), ((1, 1), (0, 0)))
        sums += self._apply(f"{name}.near", np.hstack([padded[:-2], padded[1:-1], padded[2:]])).clip(0)
        own = _normal(sums)
        asked, keys, told = self._apply(f"{name}.ask", own).reshape(len(own), 3, VIEWS, -1).transpose(1, 2, 0, 3)
        heard = _shares(asked @ keys.transpose(0, 2, 1) / np.sqrt(keys.shape[-1]) + views) @ told
        both = np.hstack([own, *heard])
        sums += self._apply(f"{name}.out", self._apply(f"{name}.join", both).clip(0))
        return sums

    def _odds(self, sums: Array, chosen: NDArray[np.bool_]) -> float:
        own, rest = np.hstack([sums[chosen].max(0), sums[chosen].mean(0)]), sums[~chosen]
        heard = _shares(self._apply("ask", own).reshape(2, -1) @ rest.T / np.sqrt(sums.shape[1])) @ rest
        kinds = self._apply("kinds", self._apply("join", np.hstack([own, *heard, sums.max(0)])).clip(0))
        return float(np.logaddexp.reduce(kinds))

    def _apply(self, name: str, sums: Array) -> Array:
        return sums @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]


def as_numbers(passage: Passage, vocabulary: Mapping[str, int]) -> tuple[Whole, NDArray[np.uint8]]:
    """For each word: its row and its term's in the weights, a number for its term, and its piece. Then its marks."""
    seen = {"": 0}
    rows = [
        (vocabulary.get(word, 0), vocabulary.get(f"={term}", 0), seen.setdefault(term, len(seen)), piece)
        for word, term, piece in zip(passage.words, passage.terms, passage.pieces, strict=True)
    ]
    marks = b"".join(each.to_bytes(len(MARKS) // 8 + 1, "little") for each in passage.marks)
    return np.array(rows, np.int64), np.frombuffer(marks, np.uint8).reshape(len(rows), -1)


def _views(terms: Whole, pieces: Whole) -> Array:
    """How much each word heeds each other to begin with."""
    apart = abs(pieces[:, None] - pieces)
    same, alike = apart == 0, (terms[:, None] == terms) & (terms > 0) & (apart > 0)
    return np.stack([5.0 * same, 5.0 * alike - 3.0 * same, 3.0 * (apart == 1), -3.0 * same])


def _normal(sums: Array) -> Array:
    centred: Array = sums - sums.mean(1, keepdims=True)
    centred /= np.sqrt((centred**2).mean(1, keepdims=True) + 1e-5)
    return centred


def _shares(logs: Array) -> Array:
    odds: Array = np.exp(logs - logs.max(-1, keepdims=True))
    odds /= odds.sum(-1, keepdims=True)
    return odds


@cache
def network() -> Network:
    with files("auditor.claims").joinpath("data", "context.npz").open("rb") as file:
        return Network(dict(np.load(file)))
