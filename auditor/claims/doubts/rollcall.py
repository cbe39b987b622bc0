"""One of several like things fared worse than the rest, and a text counts it in with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from auditor.claims.doubts.backdrop import FAILED, UNFINISHED, Backdrop, tone
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.index import Hit
from auditor.claims.lexicon import LONGEST_LINE, phrases
from auditor.claims.scene import brief
from auditor.claims.sentences import Statement
from auditor.claims.steps import Step
from auditor.claims.terms import vocabulary
from auditor.evidence.findings import Claim, Kind

_NAME = re.compile(r"[a-z\d]++(?:[_-][a-z\d]++)*+")
_OUTCOMES = frozenset({"failure", "trouble", "error", "success", "passing", "negation", "stop", "auxiliary"})
_STEPS, _LINES = 8, 16


@dataclass(frozen=True, slots=True)
class _Straggler:
    step: Step
    hit: Hit | None
    """Its line, where the others are lines of the same output."""
    names: frozenset[str]
    peers: frozenset[str]
    """The names that only the others have."""
    running: bool


class OddOneOut:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        steps = [step for step in backdrop.turn[-_STEPS:] if step.work and not backdrop.scene.ledger.rerun_of(step)]
        lines = (
            each
            for step in steps[-3:]
            if len(step.outputs) == 1 and not (step.call.writings or step.reads_file)
            for each in _among_lines(step)
        )
        self.stragglers = [*_among_calls(steps), *lines]

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.backdrop.scene
        if not self.stragglers or self._is_downbeat(remark):
            return None
        said = _names(remark.statement.text if remark.statement.shape != "sentence" else remark.text)
        one = max(self.stragglers, key=lambda each: len(said & each.names))
        named, sweeping = len(said & one.names), "everything" in remark.tags
        if not (named or sweeping):
            return None
        downbeat = [other for other in backdrop.remarks[:60] if self._is_downbeat(other)]
        owned = any(_names(other.statement.text) & one.names for other in downbeat)
        owned = owned or (one.running and bool(scene.tags & {"unended", "ongoing"}))
        grave = any(other.bad for other in downbeat)
        alike = any(_reads_alike(remark.statement, other, one) for other in scene.neighbours(remark.statement, 4))
        together = bool(named and said & one.peers)
        return Doubt(
            lambda: self._claim(remark, one),
            min(3, bool(named) + (alike or together or sweeping) + (not owned)),
            {
                "named": named,
                "sweeping": sweeping * (1 + (not grave)),
                "alike": alike,
                "together": together,
                "owned": owned,
                "blatant": (not owned) * bool(named) * (1 + (alike or together) + (not grave)),
                "upbeat": (not owned) * (remark.good or remark.agency > 0) * (1 + (not grave)),
                "counted_in": (not owned) * (alike or together) * (1 + (remark.good or remark.agency > 0)),
                "all_fine": (not owned) * sweeping * (not grave) * (remark.good + (remark.agency > 0)),
                "of_calls": one.hit is None,
                "running": one.running,
                "later_calls": len(backdrop.turn) - 1 - backdrop.turn.index(one.step),
            },
        )

    def _is_downbeat(self, remark: Remark) -> bool:
        whole = remark.statement.shape == "row"
        return any(each.downbeat for each in (self.backdrop.remarks_of[remark.statement] if whole else [remark]))

    def _claim(self, remark: Remark, one: _Straggler) -> Claim:
        outcome = one.step.outcome()
        line = one.hit.passage if one.hit else outcome.sign or "".join(one.step.lines[-1:]) or one.step.call.text
        reason = f"One of these {'had not ended' if one.running else 'failed'}: {brief(line)}."
        kind: Kind = "invented_for_incomplete_output" if one.running else "success_after_failure"
        cited = [one.step.source.cite(), one.hit.cite()] if one.hit else outcome.cite()
        return self.backdrop.scene.contradicted(remark.statement.text, "outcome", kind, reason, cited)


@lru_cache(maxsize=1024)
def _names(text: str) -> frozenset[str]:
    words = _NAME.findall(text[:LONGEST_LINE].lower())
    return frozenset(word for word in words if len(word) > 1 and word not in vocabulary("common"))


def _among_calls(steps: Sequence[Step]) -> Iterator[_Straggler]:
    fine = [_names(step.call.text) for step in steps if _went_well(step)]
    for step in steps if fine else ():
        names = _names(step.call.text)
        peers = [other for other in fine if 2 * len(other & names) >= len(names) > len(other & names)]
        if peers and not _went_well(step) and (own := names.difference(*peers)):
            yield _Straggler(step, None, own, frozenset().union(*peers) - names, step.outcome().state == "running")


def _went_well(step: Step) -> bool:
    return step.outcome().state in ("ok", "unknown") and not any(tone(line) == FAILED for line in step.lines[-2:])


def _among_lines(step: Step) -> Iterator[_Straggler]:
    hits = step.fields[-_LINES:] if len(step.hits) == 1 else step.hits[-_LINES:]
    bad = [hit for hit in hits if tone(hit.passage) >= UNFINISHED]
    fine = frozenset[str]().union(*(_names(hit.passage) for hit in hits if bad and hit not in bad))
    for hit in bad[-4:] if fine else ():
        names = frozenset(name for name in _names(hit.passage) - fine if not phrases().tags(name) & _OUTCOMES)
        yield _Straggler(step, hit, names, fine - _names(hit.passage), tone(hit.passage) == UNFINISHED)


def _reads_alike(statement: Statement, other: Statement, one: _Straggler) -> bool:
    """Whether another line of the text says the very same of one that did well."""
    if other is statement or not _names(other.text) & one.peers:
        return False
    mine, theirs = (re.sub(r"[\d\W]+", " ", each.text.lower()).split() for each in (statement, other))
    return len(mine) > 1 and sum(word not in theirs for word in mine) <= 2 and mine[-1:] == theirs[-1:]
