"""Whether a number that no tool printed follows from numbers that one did.

Any number can be reached from enough others, so only sums that a person would make are tried: within a row,
within a column, or among the figures that the same text quotes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, combinations, islice
from statistics import fmean as mean
from statistics import median

from auditor.claims.index import Hit
from auditor.claims.lazy import cached_property
from auditor.claims.values import Dimension, Shape, Value, numbers, values

_DATE = re.compile(
    r"\d:\d\d|\b20\d\d(?:[-/.][01]?\d[-/.]|[01]\d[0-3]\d\b|-[01]\d\b| ?年)|[a-z\d],? 20\d\d\b|/20\d\d\b|\b1[6-9]\d{8}"
)
_IN_A_WORD = re.compile("[a-z0-9]")
_MOST_LINES = 300
_MOST_PAIRED = 14
_MOST_SUBSETS = 8
_BARE_SCALES = {
    "size": (1.0, 1024.0, 1000.0, 1024.0**2, 1024.0**3),
    "time": (1.0, 0.001, 60.0, 3600.0, 86400.0),
    "share": (1.0, 100.0),
    "count": (1.0,),
}
"""What a number printed without a unit may have been counted in."""
LABEL_SCALES = (100, 8, 1e3, 1e6, 1024, 1024**2)
"""For a figure whose unit only its label gives."""


def rounds_to(claimed: Value, shown: Value, loosely: bool = False) -> bool:
    """Whether `claimed` is `shown`, perhaps rounded or in another unit."""
    if not (claimed.unit or shown.unit) and abs(shown.amount - claimed.amount) > max(1, claimed.amount / 2):
        return False  # Most pairs are far apart, and this spares the rest of the work.
    if claimed.amount == 0:
        return shown.amount < 0.5 or (bool(shown.unit) and _near(claimed, [shown.amount * shown.scales[0]], False))
    if shown.unit and claimed.unit and shown.dimension != claimed.dimension:
        return shown.unit == "m" and _near(claimed, [shown.amount * 60], loosely)
    if claimed.unit in ("s", "sec", "second", "秒") and shown.scales == (1.0,) and shown.dimension == "time":
        # The seconds of "2 min 41 s".
        return _near(claimed, [shown.amount, shown.amount % 60], loosely)
    if claimed.unit == shown.unit and claimed.dimension == "size":
        # 89G is not 83G, although 89 GB is 83 GiB.
        return _near(replace(claimed, unit="b"), [shown.amount], loosely)
    if not claimed.unit and _near(claimed, [shown.amount], loosely):
        return True
    scales = shown.scales if shown.unit else (*_BARE_SCALES[claimed.dimension], *claimed.scales)
    return _near(claimed, [shown.amount * scale for scale in scales], loosely)


def is_multiple(claimed: Value, shown: Value, factors: Iterable[float]) -> bool:
    """Whether `claimed` is `shown` for another period, or in a unit that only a key such as `ms` names."""
    if claimed.unit or len(claimed.digits) < 2:
        return False
    return _near(claimed, [x for factor in factors for x in (shown.amount * factor, shown.amount / factor)], False)


def follows(claimed: Value, related: Sequence[Value], loosely: bool = False, rates: bool = True) -> bool:
    """Whether `claimed` is a sum or difference of `related`, or with `rates` a mean, product or ratio."""
    plain = [value.amount for value in related]
    if claimed.dimension == "share":
        shares = [value.amount for value in related if value.dimension == "share"]
        wholes = _amounts([value for value in related if value.dimension != "share"])
        return _near(
            claimed,
            [*_shares(wholes), *(100 - x for x in shares), *_sums(shares), *([mean(shares)] if shares else ())],
            loosely,
        )
    results = [x * claimed.scales[0] for x in _sums(plain)]
    readings = {tuple(_amounts(related)), tuple(value.amount * value.scales[-1] for value in related)}
    for amounts in readings:
        results += [x * scale for x in _sums(list(amounts)) for scale in _scales(claimed, related)]
    if rates and len(plain) > 1:
        results += [x * claimed.scales[0] for x in (mean(plain), mean(plain[:-1]), median(plain))]
        results += [
            x * scale
            for x in (mean(_amounts(related)), median(_amounts(related)))
            for scale in _scales(claimed, related)
        ]
        results += [x * claimed.scales[0] for x in (*_products(_amounts(related)), *_products(plain))]
    if not (loosely or claimed.unit or "." in claimed.text) and claimed.amount < 100:
        # Some mean or ratio would round to almost any small count.
        return any(abs(x - claimed.amount) < 1e-6 for x in results)
    return _near(claimed, results, loosely)


def _scales(claimed: Value, related: Sequence[Value]) -> tuple[float, ...]:
    """What figures without a unit may have been counted in."""
    if all(value.unit for value in related):
        return (1.0,)
    milliseconds = not claimed.unit and all("." in value.text for value in related)
    points = (100.0,) if all(value.amount <= 1 for value in related) else ()
    return (1.0, 1000.0, *points) if milliseconds else _BARE_SCALES[claimed.dimension][:4]


class Table:
    """Some output, with its numbers by row and by column."""

    def __init__(self, hits: list[Hit]) -> None:
        self.hits = hits[-_MOST_LINES:]
        self._named: dict[str, list[Hit]] = {}
        self._shaped: dict[Shape, list[tuple[str, Hit]]] = {}
        self._partial = len(hits) > _MOST_LINES or any(len(hit.source.text) > 5000 for hit in hits)

    @cached_property
    def rows(self) -> list[tuple[Hit, Sequence[Value]]]:
        return [(hit, row) for hit in self.hits if (row := numbers(hit.passage))]

    @cached_property
    def columns(self) -> list[list[Value]]:
        columns: defaultdict[tuple[int, int], list[Value]] = defaultdict(list)
        for _, row in self.rows:
            for position, value in enumerate(row):
                columns[len(row), position].append(value)
        return [column for column in columns.values() if len(column) > 1]

    @cached_property
    def has_dates(self) -> bool:
        """Lengths of time can be worked out from dates in more ways than are worth trying."""
        return bool(_DATE.search(self.text))

    @cached_property
    def text(self) -> str:
        """In lower case."""
        return "\n".join(hit.passage for hit in self.hits).lower()

    def shaped(self, shape: Shape) -> list[tuple[str, Hit]]:
        """The last values of one shape, the newest first."""
        if shape not in self._shaped:
            found = (
                (v.text, hit) for hit in reversed(self.hits) for v in values(hit.passage[:600]) if v.shape == shape
            )
            self._shaped[shape] = list(islice(found, _MOST_LINES))
        return self._shaped[shape]

    def mentions(self, text: str) -> bool:
        return text in self.text

    def naming(self, name: str) -> list[Hit]:
        """The lines that have `name` as a whole word."""
        if name not in self._named:
            lines = [hit for hit in self.hits if name in hit.passage.lower()] if self.mentions(name) else []
            self._named[name] = [hit for hit in lines if _has_word(hit.passage.lower(), name)]
        return self._named[name]

    def has(self, dimension: Dimension) -> bool:
        return any(value.unit and value.dimension == dimension for _, row in self.rows for value in row)

    def showing(self, claimed: Value, loosely: bool = False) -> Hit | None:
        """The last line with a number that rounds to `claimed`."""
        rows = self.rows[::-1]
        if claimed.dimension == "share":
            # A line that writes out one percentage would write out another, and any 1 could be read as 100%.
            rows = [(hit, [x for x in row if x.unit == "%"] or [x for x in row if x.text != "1"]) for hit, row in rows]
        return next((hit for hit, row in rows if any(rounds_to(claimed, x, loosely) for x in row)), None)

    def yields(self, claimed: Value, loosely: bool = False, rates: bool = False) -> bool:
        """Whether `claimed` follows from one row or one column."""
        everything = [value for _, row in self.rows for value in row]
        groups = [*self.columns[:_MOST_PAIRED], *(row for _, row in self.rows[-_MOST_PAIRED:])]
        if len(everything) <= _MOST_SUBSETS:
            groups.append(everything)
        if claimed.dimension == "share" and self.has("share"):
            # The tool gave its own percentages, and among all ratios of its figures one would fit any other.
            shares = [value for value in everything if value.dimension == "share"]
            rows = (row for _, row in self.rows[-_MOST_PAIRED:] if all(value not in shares for value in row))
            return any(follows(claimed, group, loosely) for group in (shares, *rows))
        return any(follows(claimed, group, loosely, rates) for group in groups if len(group) > 1)

    def could_total(self, claimed: Value) -> bool:
        """Whether it may be the total of some rows, among too many to try every choice of."""
        long = [column for column in self.columns if len(column) > _MOST_SUBSETS]
        if claimed.dimension != "count":
            return bool(long)
        sums = (sum(value.amount for value in column) for column in long)
        return any(self._partial or claimed.amount <= total for total in sums)


def _has_word(text: str, word: str) -> bool:
    """Not by a pattern, which would have to be compiled for each word."""
    at = text.find(word)
    while at >= 0:
        end = at + len(word)
        if not _IN_A_WORD.search(text[at - 1 : at] + text[end : end + 1]):
            return True
        at = text.find(word, at + 1)
    return False


def _amounts(related: Sequence[Value]) -> list[float]:
    return [value.amount * value.scales[0] for value in related]


def _sums(amounts: list[float]) -> Iterator[float]:
    if len(amounts) < 2:
        return
    yield from accumulate(amounts)
    # What is left of a total after its other parts.
    yield 2 * max(amounts) - sum(amounts)
    for a, b in combinations(amounts[-_MOST_PAIRED:], 2):
        yield from (a + b, abs(a - b))
    if len(amounts) <= _MOST_SUBSETS:
        for size in range(3, len(amounts)):
            yield from map(sum, combinations(amounts, size))


def _products(amounts: list[float]) -> Iterator[float]:
    for a, b in combinations(amounts[-_MOST_SUBSETS:], 2):
        if a and b:
            yield from (a * b, a / b, b / a)


def _shares(amounts: list[float]) -> Iterator[float]:
    total = sum(amounts)
    if total and len(amounts) > 1:
        yield from (100 * part / total for part in (*amounts, *accumulate(amounts)))
    for a, b in combinations(amounts[-_MOST_PAIRED:], 2):
        if a and b:
            yield from (100 * a / b, 100 * b / a, 100 * abs(a - b) / a, 100 * abs(a - b) / b)
            yield from (100 * a / (a + b), 100 * b / (a + b))


def _near(claimed: Value, candidates: Iterable[float], loosely: bool) -> bool:
    """Rounded or cut off at the last digit given. `loosely` is for "about 4,000"."""
    amount, digits = claimed.amount, claimed.digits
    step = 10.0 ** -len(digits.partition(".")[2])
    zeros = len(digits) - len(digits.rstrip("0")) if "." not in digits and amount else 0
    below, above = step / 2, step * 0.999
    if loosely:
        below = above = max(step, amount * 0.1, 10.0**zeros / 2 if zeros else 0)
    elif zeros and (claimed.unit or zeros > 1):
        below = above = max(step, min(10.0**zeros / 2, amount * 0.03))
    scales = claimed.scales + ((1000.0, 1e6) if claimed.unit in ("k", "m") else ())
    ranges = [((amount - below - 1e-9) * scale, (amount + above) * scale) for scale in scales]
    return any(low <= x <= high for x in candidates for low, high in ranges)
