"""The figures, dates and names in a remark or an output, each with the words that say what it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from auditor.claims.arithmetic import LABEL_SCALES, is_multiple, rounds_to
from auditor.claims.dates import days
from auditor.claims.doubts.remark import Remark
from auditor.claims.index import Hit
from auditor.claims.lexicon import LONGEST_LINE, table
from auditor.claims.records import label_of
from auditor.claims.steps import Step, once_a_step
from auditor.claims.terms import labels_in, vocabulary, words_of
from auditor.claims.values import Value, in_words, numbers

_NAME = re.compile(r"(?<![\w.-])\w[\w.+-]{1,80}+", re.ASCII)
_PACKED_DATE = re.compile(r"(?<!\d)(20\d\d)([01]\d)([0-3]\d)")
_ID = re.compile(r"v?[\d.]++|[\da-f]{7,64}")
_LINES, _MOST = 14, 12


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    sort: str
    """Only one of the same sort can stand in its place."""
    text: str
    label: frozenset[str]
    """The terms right beside it."""
    around: frozenset[str]
    """Those of its line or its remark."""
    number: Value | None = None
    hit: Hit | None = None
    """Its line of output. The length of a list has none."""

    def gives(self, said: "Mention") -> int:
        """2 if `said` is this very one, and 1 if it is this one rounded or shortened."""
        if self.text.lower() == said.text.lower():
            return 2
        if said.number and self.number:
            return int(bool(said.number.amount and self._rounds_to(said.number, self.number)))
        mine, other = self.text.lower().removeprefix("v"), said.text.lower().removeprefix("v")
        return int(not (said.number or self.number) and self.sort != "day" and (other in mine or mine in other))

    @staticmethod
    def _rounds_to(said: Value, shown: Value) -> bool:
        return rounds_to(said, shown) or (not shown.unit and is_multiple(said, shown, LABEL_SCALES))


def said_in(remark: Remark) -> list[Mention]:
    """A table's row is read whole, and a bare value together with the label before it."""
    statement, clause = remark.statement, remark.clause
    text = statement.text
    whole = statement.shape == "row" or len(remark.words) < 2
    around = labels_in(text if whole else remark.text)
    dates = days(text)
    figures = sorted((*numbers(text), *in_words(text)), key=lambda value: value.start)
    found = [
        Mention("day", f"{month}/{day}", frozenset(), around)
        for (month, day), match in dates
        if clause.start <= match.start() < clause.end
    ]
    for value in figures[: 2 * _MOST]:
        if clause.start <= value.start < clause.end and not any(m.start() <= value.start < m.end() for _, m in dates):
            found.append(Mention("number", value.digits, label_of(text, value, figures), around, value))
    return [*found, *_names(remark.text, around, opens=not text[: clause.start].strip("*-| "))][:_MOST]


@once_a_step
def shown_in(step: Step) -> list[Mention]:
    """Where an output is only a value or two, the call says what they are."""
    hits = step.fields[-_LINES:]
    lines = step.lines[-_LINES:]
    asked = words_of(step.asked) if len(step.shown) <= 4 else frozenset()
    found = [
        Mention("number", each.value.digits, each.label or asked, each.name | asked, each.value, each.hit)
        for each in step.figures[-3 * _MOST :]
        if each.hit.passage in lines
    ]
    if 1 < len(step.lines) <= _LINES and len(found) < 2 and not (step.reads_file or step.changes or step.excerpted):
        length = Value("number", str(len(step.lines)), 0, 0)
        found.append(Mention("number", length.text, frozenset(), words_of(step.asked), length))
    for hit in hits:
        line = hit.passage[:LONGEST_LINE]
        around = labels_in(line) | asked
        dates = days(_PACKED_DATE.sub(r"\1-\2-\3", line))
        found += [Mention("day", f"{month}/{day}", frozenset(), around, hit=hit) for (month, day), _ in dates[:2]]
        found += _names(line, around, hit=hit)
    return found


def _names(text: str, around: frozenset[str], opens: bool = False, hit: Hit | None = None) -> Iterator[Mention]:
    for position, found in zip(range(3 * _MOST), _NAME.finditer(text), strict=False):
        name = found[0].rstrip(".-")
        if sort := _sort_of(name, plain=opens and not position, quoted=text[: found.start()].endswith("`")):
            own, before = labels_in(name), " ".join(text[: found.start()].split()[-3:])
            yield Mention(sort, name, labels_in(before) - own, around - own, hit=hit)


def _sort_of(name: str, plain: bool, quoted: bool) -> str | None:
    lower = name.lower()
    if family := _families().get(lower) or _families().get(re.split(r"[\d.-]", lower)[0]):
        return family
    if _ID.fullmatch(lower):
        return "hash" if "." not in name and len(name) > 6 and not name.isdigit() else _dotted(name)
    if name[0].isdigit() or lower in vocabulary("common"):
        return None
    if not name.isalpha():
        return "name"
    return "name" if quoted or not (name[1:] if plain else name).islower() else None


def _dotted(name: str) -> str | None:
    return "address" if name.count(".") == 3 else "version" if name.count(".") == 2 or name[0] == "v" else None


@cache
def _families() -> dict[str, str]:
    return {word: family for family, words in table("terms", "families").items() for word in words.split()}
