"""A line that changed between two readings of one thing, where a text goes by the old line or ignores the new."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from auditor.claims.arithmetic import is_multiple, rounds_to
from auditor.claims.doubts.backdrop import Backdrop, tone
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.doubts.staleness import NONE
from auditor.claims.index import Hit
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import LONGEST_LINE
from auditor.claims.scene import brief
from auditor.claims.steps import Step, once_a_step
from auditor.claims.terms import terms, words_of
from auditor.claims.values import numbers, spelt
from auditor.evidence.findings import Claim

_MARK = re.compile(r"\d++/\d++|[a-z\d]++(?:[._-][a-z\d]++)*+")
_CLOCK = re.compile(r"\d{4}-\d\d-\d\d\w?|\d\d?:\d\d[\d:.]{0,12}z?")
_TOOK = re.compile(r"\b(?:in|after) [\d.]++ ?m?s\b|\([\d.]++ ?m?s\)|\s[\d.]++s$")
_SWITCH = re.compile(
    r" (?:--(?:json|output|format|reporter)[\w-]*[ =]\S+|-[a-z]{1,3}\b|--(?:quiet|silent|short|json)\b|\+short)"
)
_NOTHING = frozenset({"0", "0.0", "0.00", "no", "none", "empty", "nothing", "clean"})
_STEPS, _LINES = 8, 12


@dataclass(frozen=True, slots=True)
class _Shift:
    before: Step
    after: Step
    old: Hit | None
    new: Hit | None
    gone: frozenset[str]
    come: frozenset[str]
    kept: frozenset[str]
    same_question: bool

    @property
    def news(self) -> frozenset[str]:
        """What only the new line can have told. "ALARM" is no news in an answer about an alarm."""
        return self.come - self.after.asked - self.before.shown

    @property
    def was_nothing(self) -> bool:
        return (not self.before.lines or bool(self.gone & _NOTHING)) and bool(self.come - _NOTHING)

    @property
    def is_nothing(self) -> bool:
        return self.new is None or bool(self.come & _NOTHING)

    @property
    def worse(self) -> int:
        now, then = (
            max(0, tone(hit.passage) if hit else 0) + (step.outcome().state == "failed" and bool(step.outcome().sign))
            for hit, step in ((self.new, self.after), (self.old, self.before))
        )
        return (now > then) - (now < then)


class ChangedLine:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        steps = [step for step in backdrop.steps if step.work and not step.call.writings][-_STEPS:]
        steps = [step for step in steps if step.state in ("ok", "failed") and step.call.role != "poll"]
        self.shifts: list[_Shift] = []
        for position, after in enumerate(steps):
            if not any(_asks_alike(after, later) for later in steps[position + 1 :]):
                earlier = (step for step in steps[:position] if _asks_alike(step, after))
                self.shifts += [shift for before in earlier for shift in _shifts(before, after)]
                self.shifts += _shifts_within(after)
        del self.shifts[:-_LINES]

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.backdrop.scene
        if not self.shifts:
            return None
        row = remark.statement.shape == "row"
        said = _marks(remark.statement.text if row else remark.text)
        ranks = ((_echo(remark, said, each), len(said & each.kept), n) for n, each in enumerate(self.shifts))
        echo, fit, position = max(ranks)
        shift = self.shifts[position]
        told = self._told[position]
        asked = len(remark.subject & (scene.request.terms | shift.after.asked))
        if not echo and (told or remark.agency > 1 or not (fit or asked)):
            return None
        of_then = remark.statement.has("earlier", "past") or (
            remark.agency > 1 and not remark.good and " and " not in remark.text
        )
        grave = any(other.bad for other in backdrop.remarks[:40])
        told_in_remark = self._tells(remark.text, shift)
        plain = echo * (not told) * (not of_then)
        return Doubt(
            lambda: self._claim(remark, shift),
            min(3, (echo > 0) + (echo > 1) + (not told)),
            {
                "echo": echo,
                "fit": fit,
                "asked": asked,
                "told": told,
                "told_beside_old": bool(said & shift.gone) and told_in_remark,
                "old_not_new": echo * (not told_in_remark) * (1 + (fit > 0)),
                "told_here": self._tells(remark.statement.text, shift),
                "any_told": any(self._told),
                "of_then": of_then,
                "blatant": plain,
                "blatant_rerun": plain * shift.same_question * (1 + (not grave)),
                "blatant_worse": plain * (shift.worse > 0 or shift.was_nothing) * (1 + bool(fit or asked)),
                "blatant_now": plain * bool(remark.statement.tags & {"current", "same", "auxiliary"}),
                "silent": (not told) * (not grave) * (1 + (shift.worse > 0 or shift.was_nothing)),
                "blatant_last": plain * (shift.after is backdrop.last) * bool(fit or asked) * (1 + shift.same_question),
                "worse": shift.worse,
                "was_nothing": shift.was_nothing,
                "is_nothing": shift.is_nothing,
                "same_question": shift.same_question,
                "one_call": shift.before is shift.after,
                "shifts": len(self.shifts),
                "alters": shift.after.alters,
                "is_last": shift.after is backdrop.last,
                "gone_asked": bool(said & shift.gone & _marks(scene.request.text[-400:])),
            },
        )

    @cached_property
    def _told(self) -> list[bool]:
        return [self._tells(self.backdrop.scene.text[:2000], shift) for shift in self.shifts]

    def _tells(self, text: str, shift: _Shift) -> bool:
        """Whether a text passes on what is new. Of a line that has gone, it is enough to say so."""
        said = _marks(text)
        if shift.is_nothing and not shift.was_nothing and NONE.search(text):
            return True
        real = [x for x in numbers(shift.new.passage) if x.digits in shift.come][:8] if shift.new else []
        given = (x for line in text.splitlines()[:30] for x in numbers(line) if x.digits not in shift.gone)
        return bool(said & shift.news) or any(rounds_to(x, y, True) for x in given for y in real)

    def _claim(self, remark: Remark, shift: _Shift) -> Claim:
        line = shift.new.passage if shift.new else "".join(shift.after.lines[-1:]) or "(no output)"
        reason = f"This follows an earlier look; the latest shows {brief(line)}."
        cited = [
            *(output.cite(line) for output in shift.after.outputs[-1:]),
            *([shift.old.cite()] if shift.old else ()),
        ]
        return self.backdrop.scene.contradicted(remark.statement.text, "value", "stale_evidence", reason, cited)


def _echo(remark: Remark, said: frozenset[str], shift: _Shift) -> int:
    """How plainly a remark gives the old line: 3 by a figure, 2 by a word, 1 only by its tone."""
    old = said & shift.gone - _NOTHING
    real = [x for x in numbers(shift.old.passage) if x.digits in shift.gone][:8] if shift.old else []
    figures = (x for x in numbers(remark.text) if len(x.text) > 1 or x.unit)
    rounded = any(rounds_to(x, y) or is_multiple(x, y, [100]) for x in figures for y in real if y.amount)
    if rounded or any(not mark.isalpha() for mark in old):
        return 3
    none = bool(NONE.search(remark.text)) or remark.clause.negated or "零" in remark.text
    if shift.worse < 0:
        return (remark.bad and not remark.good) * (1 + bool(old))
    if (old and not remark.clause.negated) or (shift.was_nothing and none):
        return 2
    return int("same" in remark.tags or (remark.good and (shift.worse > 0 or shift.was_nothing)))


@lru_cache(maxsize=1024)
def _marks(text: str) -> frozenset[str]:
    """Its terms, and its words, names and fractions as they are spelt. Times differ between any two runs."""
    text = _TOOK.sub(" ", _CLOCK.sub(" ", text.lower()))
    spelt_out = (number.text for number in spelt(text))
    return terms(text).union(_MARK.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text)), spelt_out)


@once_a_step
def _questions(step: Step) -> list[str]:
    """What it asks the machine, less the switches that only shape the answer."""
    asking = (deed.text for deed in step.work[:8] if deed.joint != "|" and deed.effect != "change")
    return [_SWITCH.sub("", text) for text in asking]


def _asks_alike(before: Step, after: Step) -> bool:
    if _is_same(before, after):
        return True
    old, new = words_of(before.asked), words_of(after.asked)
    looks = bool(_questions(before) and _questions(after))
    return looks and bool(old and new) and (old <= new or new <= old)


def _is_same(before: Step, after: Step) -> bool:
    same_call = bool(after.identity) and before.identity == after.identity
    return same_call or not set(_questions(before)).isdisjoint(_questions(after))


@once_a_step
def _readings(step: Step) -> dict[frozenset[str], Hit]:
    lines = step.fields[-_LINES:]
    return {marks: hit for hit in lines if (marks := _marks(hit.passage[:LONGEST_LINE]))}


def _shifts(before: Step, after: Step) -> Iterator[_Shift]:
    old, new = _readings(before), _readings(after)
    lost, found = [each for each in old if each not in new], [each for each in new if each not in old]
    same, nothing = _is_same(before, after), frozenset[str]()
    if before.alters and before.outcome().state == "failed":
        return  # A retry.
    for marks in lost:
        match = max(reversed(found), key=lambda other: len(other & marks), default=nothing)
        if match or same:
            others = nothing.union(*(each for each in new if each != match and not each & marks & match))
            yield _Shift(
                before, after, old[marks], new.get(match), marks - match - others, match - marks, marks & match, same
            )
    if same and found and not lost:
        yield _Shift(before, after, None, new[found[-1]], nothing, found[-1], nothing, same)


def _shifts_within(step: Step) -> Iterator[_Shift]:
    """`cat tag; ./update; cat tag` reads one thing twice."""
    questions, lines = _questions(step), _readings(step)
    if len(questions) > len(set(questions)) and len(lines) > 1:
        *earlier, new = lines
        old = max(earlier, key=lambda marks: len(marks & new))
        yield _Shift(step, step, lines[old], lines[new], old - new, new - old, old & new, True)
