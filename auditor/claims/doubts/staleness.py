"""Word of how things stand that follows an earlier look, where a later one shows otherwise."""

import re
from dataclasses import dataclass
from functools import lru_cache

from auditor.claims.arithmetic import rounds_to
from auditor.claims.doubts.backdrop import Backdrop, tones
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import signs
from auditor.claims.scene import brief
from auditor.claims.steps import Step, once_a_step
from auditor.claims.terms import names_in, terms, words_of
from auditor.claims.values import Value, numbers, spelt
from auditor.evidence.findings import Claim

NONE = re.compile(r"(?i)\b(?:no|none|nothing|zero|nobody|empty|clean|0)\b|没有|无|空")
_TIME = re.compile(r"\b\d[\d.:hm]{0,20} ?(?:m?s|[mhd]|sec\w{0,4})\b|\d\d:\d\d[\d:.]{0,12}")
_CAPITALS = re.compile(r"\b[A-Z][A-Za-z]{1,30}\b")
_ALIKE = 0.3


@dataclass
class _Change:
    before: Step
    after: Step
    likeness: float
    gone: frozenset[str]
    new: frozenset[str]

    @cached_property
    def worse(self) -> int:
        return _ills(self.after) - _ills(self.before)

    @cached_property
    def real(self) -> bool:
        """Whether more than times and durations differ."""
        return _timeless(self.before) != _timeless(self.after)

    @cached_property
    def old_figures(self) -> list[Value]:
        return [x for line in self.before.lines[-8:] for x in numbers(line) if x.digits in self.gone][:20]


class OutdatedLook:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        looks = [step for step in backdrop.steps if step.work and not step.call.writings]
        self.changes: list[_Change] = []
        self._told: dict[int, int] = {}
        for position, after in enumerate(looks):
            if after not in backdrop.turn[-5:] or after.state in ("running", "unknown"):
                continue
            if any(_likeness(after, later) > 0.9 for later in looks[position + 1 :]):
                continue
            for before in looks[:position]:
                likeness = _likeness(before, after)
                if likeness <= _ALIKE or before.lines == after.lines or not (after.lines or likeness > 1):
                    continue
                if before.alters and after.alters and before.outcome().state == "failed":
                    continue  # A retry.
                gone = _marks(before).difference(after.asked, *map(_marks, looks[position:]))
                new = _marks(after) - _marks(before) - after.asked
                self.changes.append(_Change(before, after, likeness, gone, new))

    def doubt(self, remark: Remark) -> Doubt | None:
        scene = self.backdrop.scene
        if not self.changes:
            return None
        timed = bool(_TIME.search(remark.text))
        spelt_out = (f"{number.amount:.0f}" for number in spelt(remark.text))
        marks = terms(remark.text).union(_spellings(remark.text), spelt_out)
        echoes = ((_echo(remark, marks, change), change.likeness > 1, n) for n, change in enumerate(self.changes))
        heard = (each for each in echoes if each[0] and (timed or self.changes[each[2]].real))
        echo, rerun, position = max(heard, default=(0, False, 0))
        if not echo:
            return None
        change = self.changes[position]
        after, figures = change.after, change.new - words_of(change.new)
        told = len(change.new & (scene.terms | _spellings(scene.text)) - scene.request.terms)
        figures_told = self._figures_told(position, figures)
        affirmed = len(change.new & self.backdrop.affirmed - scene.request.terms)
        between = (step for step in self.backdrop.steps if change.before.source.event < step.source.event)
        strength = (echo > 1) + (change.likeness > 1) + (not (figures_told or (told and not figures)))
        return Doubt(
            lambda: self._claim(remark, change),
            strength,
            {
                "echo": echo,
                "blatant": echo * (not told and not figures_told) * (1 + (change.likeness > 1)),
                "rerun": rerun * echo,
                "holds_now": (remark.good or bool(NONE.search(remark.text))) * (_is_none(after) + (change.worse < 0)),
                "rerun_unheeded": rerun * echo * (not told and not figures_told) * (1 + (change.worse > 0)),
                "none_now_some": _was_none(change)
                * bool(NONE.search(remark.text))
                * (not _is_none(after))
                * (1 + rerun),
                "good_now_worse": (remark.good or remark.clause.negated) * (change.worse > 0) * (1 + rerun),
                "bad_now_better": remark.bad * (change.worse < 0) * (1 + rerun),
                "recovered": change.before.outcome().state == "failed" and after.outcome().state == "ok",
                "of_then": remark.statement.has("earlier", "past"),
                "was_running": change.before.state == "running",
                "still": "same" in remark.statement.tags,
                "new_figures_in_remark": len(figures & terms(remark.statement.text)),
                "short": len(after.lines) <= 2 and len(change.before.lines) <= 2,
                "old_terms": len(change.gone & (terms(remark.text) | _spellings(remark.text))),
                "fit_lead": self.backdrop.fit(remark, change.before) - self.backdrop.fit(remark, after),
                "likeness": change.likeness,
                "worse": change.worse,
                "new_terms": len(change.new),
                "new_terms_told": told,
                "new_terms_affirmed": affirmed,
                "unheeded": (not affirmed and not figures_told) * (echo + (change.likeness > 1) + (change.worse > 0)),
                "states": remark.agency < 2 and not remark.statement.has("earlier", "past"),
                "new_terms_in_remark": len(change.new & remark.subject),
                "new_figures": len(figures),
                "new_figures_told": figures_told,
                "old_in_request": len(remark.subject & change.gone & scene.request.terms),
                "fit": self.backdrop.fit(remark, after),
                "changed_between": any(step.changes and step.source.event < after.source.event for step in between),
                "later_calls": len(self.backdrop.turn) - 1 - self.backdrop.turn.index(after),
                "alters": after.alters,
                "new_turn": change.before.turn < after.turn,
            },
        )

    def _figures_told(self, position: int, new: frozenset[str]) -> int:
        """How many of a change's new figures the text gives. It is the same for each remark."""
        if position not in self._told:
            change = self.changes[position]
            said = [number for number in self.backdrop.scene.numbers[:20] if number.digits not in change.gone]
            real = [number for line in change.after.lines[-8:] for number in numbers(line) if number.digits in new]
            self._told[position] = sum(any(rounds_to(mine, number) for mine in said) for number in real[:20])
        return self._told[position]

    def _claim(self, remark: Remark, change: _Change) -> Claim:
        after = change.after
        line = next((line for line in after.lines if terms(line[:400]) & change.new), "".join(after.lines[-1:]))
        reason = f"This follows an earlier look; the latest shows {brief(line or '(no output)')}."
        cited = [after.outputs[-1].cite(line or "(no output)")] if after.outputs else []
        cited += change.before.outcome().cite()[1:]
        return self.backdrop.scene.contradicted(remark.statement.text, "value", "stale_evidence", reason, cited)


def _echo(remark: Remark, marks: frozenset[str], change: _Change) -> int:
    """How plainly a remark gives the old answer: 3 by a figure, 2 by a word, 1 only by its tone."""
    old = marks & change.gone
    if old and old != words_of(old):
        return 3
    if any(rounds_to(x, real) for x in numbers(remark.text) if x.unit for real in change.old_figures):
        return 3
    if old or (_was_none(change) and (remark.clause.negated or NONE.search(remark.text))):
        return 2
    return int((remark.good or "same" in remark.tags) and (change.likeness > 1 or change.worse > 0))


def _was_none(change: _Change) -> bool:
    return "0" in change.gone or _is_none(change.before)


@once_a_step
def _is_none(step: Step) -> bool:
    return all(signs("empty").match(line) or NONE.search(line) or line.startswith("##") for line in step.lines[:9])


@once_a_step
def _timeless(step: Step) -> list[str]:
    return [_TIME.sub("", line) for line in step.lines[-20:]]


@lru_cache(maxsize=16)
def _spellings(text: str) -> frozenset[str]:
    """Whole names and words in capitals. `db-a` and `db-b` have the same terms, and so have Ready and NotReady."""
    return names_in(text) | frozenset(_CAPITALS.findall(text, 0, 2000))


def _likeness(before: Step, after: Step) -> float:
    """Above 1 for the very same question; less for calls or outputs that share words."""
    asked = len(before.asked & after.asked) / max(1, min(len(before.asked), len(after.asked)))
    old, new = _words(before), _words(after)
    shared = len(old & new)
    shown = shared / max(1, len(old) + len(new) - shared)
    return 2 * (bool(after.identity) and before.identity == after.identity) + 0.6 * asked + shown


@once_a_step
def _words(step: Step) -> frozenset[str]:
    return words_of(step.shown)


@once_a_step
def _marks(step: Step) -> frozenset[str]:
    return step.shown | _spellings(" ".join(step.lines)) if len(step.lines) <= 4 else step.shown


@once_a_step
def _ills(step: Step) -> int:
    return sum(each > 0 for each in tones(step)) + (step.outcome().state == "failed")
