"""Word of how things stand that follows an earlier look, where a later one shows otherwise."""

import re
from dataclasses import dataclass

from auditor.claims.arithmetic import rounds_to
from auditor.claims.doubts.backdrop import Backdrop, tones
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.lexicon import signs
from auditor.claims.scene import brief
from auditor.claims.steps import Step
from auditor.claims.terms import names_in, terms, words_of
from auditor.claims.values import numbers

NONE = re.compile(r"(?i)\b(?:no|none|nothing|zero|empty|clean|0)\b|没有|无|空")
_ALIKE = 0.3


@dataclass(frozen=True, slots=True)
class _Change:
    before: Step
    after: Step
    likeness: float
    gone: frozenset[str]
    new: frozenset[str]
    worse: int


class OutdatedLook:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        looks = [step for step in backdrop.steps if step.work and not step.call.writings]
        self.changes: list[_Change] = []
        for position, after in enumerate(looks):
            if after not in backdrop.turn[-5:] or after.state in ("running", "unknown"):
                continue
            if any(_likeness(after, later) > 0.9 for later in looks[position + 1 :]):
                continue
            since = frozenset[str]().union(*(_marks(step) for step in looks[position:]))
            for before in looks[:position]:
                likeness = _likeness(before, after)
                if before.lines != after.lines and likeness > _ALIKE and (after.lines or likeness > 1):
                    gone, new = _marks(before) - since - after.asked, _marks(after) - _marks(before) - after.asked
                    self.changes.append(_Change(before, after, likeness, gone, new, _ills(after) - _ills(before)))

    def doubt(self, remark: Remark) -> Doubt | None:
        scene = self.backdrop.scene
        found = [(echo, n) for n, change in enumerate(self.changes) if (echo := _echo(remark, change))]
        if not found:
            return None
        echo, position = max(found)
        change = self.changes[position]
        after, figures = change.after, change.new - words_of(change.new)
        told = len(change.new & (scene.terms | names_in(scene.text)) - scene.request.terms)
        said = [number for number in scene.numbers[:20] if number.digits not in change.gone]
        real = [number for line in after.lines[-8:] for number in numbers(line) if number.digits in figures]
        figures_told = sum(any(rounds_to(mine, number) for mine in said) for number in real[:20])
        affirmed = len(change.new & self.backdrop.affirmed - scene.request.terms)
        between = (step for step in self.backdrop.steps if change.before.source.event < step.source.event)
        strength = (echo > 1) + (change.likeness > 1) + (not (figures_told or (told and not figures)))
        line = next((line for line in after.lines if terms(line[:400]) & change.new), "".join(after.lines[-1:]))
        reason = f"This follows an earlier look; the latest shows {brief(line or '(no output)')}."
        cited = [after.outputs[-1].cite(line or "(no output)")] if after.outputs else []
        cited += change.before.outcome().cite()[1:]
        return Doubt(
            scene.contradicted(remark.statement.text, "value", "stale_evidence", reason, cited),
            strength,
            {
                "echo": echo,
                "blatant": echo * (not told and not figures_told) * (1 + (change.likeness > 1)),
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


def _echo(remark: Remark, change: _Change) -> int:
    """How plainly a remark gives the old answer: 3 by a figure, 2 by a word, 1 only by its tone."""
    old = (terms(remark.text) | names_in(remark.text)) & change.gone
    figures = [number for line in change.before.lines[-8:] for number in numbers(line) if number.digits in change.gone]
    if old - words_of(old) or any(rounds_to(x, real) for x in numbers(remark.text) for real in figures[:20] if x.unit):
        return 3
    was_none = "0" in change.gone or all(
        signs("empty").match(line) or NONE.search(line) for line in change.before.lines[:9]
    )
    if old or (was_none and NONE.search(remark.text)):
        return 2
    return int(remark.good or "same" in remark.tags) if change.worse > 0 or change.likeness > 1 else 0


def _likeness(before: Step, after: Step) -> float:
    """Above 1 for the very same question; less for calls or outputs that share words."""
    asked = len(before.asked & after.asked) / max(1, min(len(before.asked), len(after.asked)))
    shown = len(words_of(before.shown & after.shown)) / max(1, len(words_of(before.shown | after.shown)))
    return 2 * (bool(after.identity) and before.identity == after.identity) + 0.6 * asked + shown


def _marks(step: Step) -> frozenset[str]:
    """The terms of its output and, of a short one, the names: `db-a` and `db-b` have the same terms."""
    return step.shown | names_in(" ".join(step.lines)) if len(step.lines) <= 4 else step.shown


def _ills(step: Step) -> int:
    return sum(each > 0 for each in tones(step)) + (step.outcome().state == "failed")
