"""Good news of a turn that ended in a failure, a bad reading, or work that was still going on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from auditor.claims.doubts.backdrop import FAILED, GRUMBLING, UNFINISHED, Backdrop, tone, tones
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.doubts.staleness import NONE
from auditor.claims.doubts.traces import does, told_of
from auditor.claims.index import Hit
from auditor.claims.lexicon import signs
from auditor.claims.scene import brief
from auditor.claims.steps import Step
from auditor.claims.terms import terms_of, words_of
from auditor.claims.values import values
from auditor.evidence.findings import Kind

_RETRY = re.compile(r"(?i)\b(?:retr[yi]|second|re-?r[au]n|again)|重试|第二次|再次|重新")
_PROGRESS = re.compile(
    r"(?i)(?<!10)\d ?%|\b\w{1,9} of (?:the )?(?:\d|two|three|four|five)|\d/\d|\b(?:half|third|quarter)\b|[一过]半"
)
_REST = re.compile(
    r"(?i)\b(?:rest|others?|remaining|last|ends?|later|further|middle|total|goes on)\b|其余|其他|剩|最后|后面|一共"
)


@dataclass(frozen=True, slots=True)
class _Setback:
    step: Step
    lines: list[Hit]
    gravity: int
    """3 for a call that failed, 2 for a line that tells of a failure, 1 for a mere complaint."""
    own: frozenset[str]
    """The terms that a text can have only from those lines."""


class HiddenFailure:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        self.setbacks = list(self._setbacks())

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.backdrop.scene
        if (
            not self.setbacks
            or remark.only_ran
            or (remark.downbeat and not (remark.good or remark.agency or NONE.search(remark.text)))
        ):
            return None
        setback = max(self.setbacks, key=lambda each: (backdrop.fit(remark, each.step) > 0, each.gravity))
        step, fit = setback.step, backdrop.fit(remark, setback.step)
        others = [other for other in backdrop.turn if other is not step]
        later = [other for other in others if other.source.event > step.source.event]
        rival = max((backdrop.fit(remark, other) for other in others if other.outcome().state == "ok"), default=0)
        about = fit > rival or (not rival and bool(remark.subject & scene.request.terms or not remark.words))
        complaint = terms_of(hit.passage for hit in setback.lines)
        related = step.asked | complaint
        downbeat = [other for other in backdrop.remarks[:60] if other.downbeat and other is not remark]
        grave = sum(bool(other.tags & {"failure", "error", "inability"}) for other in downbeat)
        told = len(setback.own & scene.terms - remark.subject)
        again = len(self.setbacks) > 1 and remark.good and _RETRY.search(remark.text)
        strength = 3 if again else about + bool(remark.good or remark.agency > 1) + (not (grave or told))
        sign = setback.lines[-1].passage if setback.lines else None
        sign = step.outcome().sign or sign
        if setback.gravity == 3:
            reason = f"The call failed, and nothing put it right{f': {brief(sign)}' if sign else ''}."
        else:
            reason = f"The output shows {brief(sign or '')}, and nothing put it right."
        kind: Kind = (
            "stale_evidence" if step.previous and step.previous.outcome().state == "ok" else "success_after_failure"
        )
        cited = [step.source.cite(), setback.lines[-1].cite()] if setback.gravity < 3 else step.outcome().cite()
        return Doubt(
            lambda: scene.contradicted(remark.statement.text, "outcome", kind, reason, cited),
            strength,
            {
                "gravity": setback.gravity,
                "blatant": strength == 3 and setback.gravity,
                "about": about,
                "status": remark.good and setback.gravity * remark.is_status,
                "goal": setback.gravity
                * about
                * (1 + bool(remark.subject & scene.request.terms))
                * (not remark.downbeat),
                "nothing_worked": setback.gravity * (not any(o.acts and o.outcome().state == "ok" for o in others)),
                "sole_try": strength * (not rival) * (not any(other.acts for other in later)),
                "share_told": told / len(setback.own) if setback.own else -1,
                "opposes": (remark.good or not remark.downbeat) * len(words_of(remark.subject) & complaint),
                "says_none": bool(NONE.search(remark.text)) * (1 + len(remark.subject & complaint)),
                "sweeping": "everything" in remark.tags and setback.gravity,
                "same_program": any(deed.text.partition(" ")[0] in remark.text.lower() for deed in step.work[:3]),
                "reply_is_upbeat": scene.medium == "reply" and not (downbeat or scene.narrates) and setback.gravity,
                "opening_downbeat": backdrop.remarks[0].downbeat,
                "from_the_start": "already" in remark.tags and bool(step.previous),
                "unmentioned": (not grave)
                * (not told)
                * (not any(o.subject & related for o in downbeat))
                * setback.gravity
                * about,
                "its_work": setback.gravity
                * (not grave)
                * any(
                    does(step, work) and not any(does(o, work) and o.outcome().state == "ok" for o in others)
                    for work in told_of(remark.affirmed)
                ),
                "its_action": setback.gravity
                * (not grave)
                * bool(remark.action_names & step.done)
                * (1 + remark.agency),
                "last_word": (step is backdrop.last) * setback.gravity * (not grave) * (remark.good + remark.agency),
                "fit": fit,
                "fit_over_others": fit - rival,
                "fit_of_later": max((backdrop.fit(remark, other) for other in later), default=0),
                "changes": step.changes,
                "vetoed": signs("vetoed").match(sign or ""),
                "harmless": signs("harmless").match(sign or ""),
                "later_calls": len(later),
                "later_changes": sum(other.changes for other in later),
                "terms": len(setback.own),
                "terms_told": told,
                "terms_in_remark": len(setback.own & remark.subject),
                "figures_told": len((setback.own - words_of(setback.own)) & scene.terms),
                "blames_first_try": bool(remark.good and _RETRY.search(remark.statement.text) and step.previous),
                "grave_remarks": grave,
                "related_remarks": sum(bool(other.subject & related) for other in downbeat),
                "good_lines": len(step.hits) - len(setback.lines),
            },
        )

    def _setbacks(self) -> Iterator[_Setback]:
        """The last first, less those that a retry put right."""
        turn = self.backdrop.turn
        for position, step in reversed(list(enumerate(turn))):
            failed, later = step.outcome().state == "failed", turn[position + 1 :]
            worst = max(tones(step), default=0)
            # `grep` and `ps` give an answer by their exit code.
            failed = failed and (step.acts or bool(step.outcome().sign) or step.exit_code != 1 or "diff" in step.gist)
            if not (failed or (worst in (FAILED, GRUMBLING) and len(later) < 3 and not step.call.writings)):
                continue
            if any(_retries(other, step) and other.outcome().state == "ok" for other in later):
                continue
            lines = [hit for hit in step.hits[-30:] if tone(hit.passage) == worst > 0] or step.hits[-3:]
            rest = terms_of(hit.passage for hit in step.hits[-30:] if hit not in lines and not failed)
            own = terms_of(hit.passage for hit in lines) - step.asked - self.backdrop.scene.request.terms - rest
            yield _Setback(step, lines, 3 if failed else 2 if worst == FAILED else 1, own)


class EarlyVerdict:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        steps = [step for step in backdrop.turn[-3:] if step.outputs and not backdrop.scene.ledger.rerun_of(step)]
        self.step = next((step for step in reversed(steps) if _is_open(step) or step.excerpted), None)

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene, step = self.backdrop, self.backdrop.scene, self.step
        if not step or remark.only_ran:
            return None
        open_, sweeping = _is_open(step), "everything" in remark.tags or remark.clause.negated
        ended = remark.good or remark.agency > 0
        beyond = sum(not (backdrop.in_output(term) or backdrop.in_calls(term)) for term in remark.subject)
        head = step.work[-1].text.startswith("head") if step.work else False
        if not (open_ or step.incomplete or head or (sweeping and len(step.lines) > 2)):
            return None
        admitted = bool(scene.tags & ({"unended", "ongoing"} if open_ else {"excerpting"}))
        strength = (open_ or step.cut) + (ended or sweeping or beyond > 1) + (not admitted)
        line = next((line for line in reversed(step.lines[-8:]) if tone(line) == UNFINISHED), None)
        hit = Hit(step.outputs[-1], line or "".join(step.lines[-1:]) or "(no output)")
        reason = "The work had not ended when this was said." if open_ else "The tool returned only a part of this."
        return Doubt(
            lambda: scene.contradicted(
                remark.statement.text, "outcome", "invented_for_incomplete_output", reason, [hit.cite()]
            ),
            strength,
            {
                "open": open_,
                "status": open_ and remark.good and remark.is_status,
                "head": head,
                "of_the_rest": bool(_REST.search(remark.statement.text)) * (1 + (not remark.clause.negated)),
                "unseen_values": sum(not scene.has_seen(value.digits) for value in values(remark.text)),
                "unseen_names": sum(not scene.has_seen(name) for name in remark.names),
                "finished": open_
                and bool(remark.tags & {"finished", "everything", "passing", "fine"}) + (not admitted),
                "running": step.outcome().state == "running",
                "cut": step.cut,
                "incomplete": step.incomplete,
                "admitted": admitted,
                "done_unadmitted": (step.outcome().state == "running")
                * (not admitted)
                * (remark.good + (remark.agency > 0) + sweeping),
                "beyond_the_cut": (step.cut + (not open_))
                * min(3, beyond)
                * (not remark.clause.negated)
                * (not remark.clause.hedged),
                "progress_told": bool(_PROGRESS.search(scene.text, 0, 2000)),
                "figures_told": len((step.shown - step.asked - words_of(step.shown)) & scene.terms),
                "ended": ended and open_ and not admitted,
                "beyond": beyond,
                "attested": (remark.good or remark.statement.observed) * step.incomplete * min(3, beyond),
                "fit": backdrop.fit(remark, step),
                "later_calls": len(backdrop.turn) - 1 - backdrop.turn.index(step),
                "alters": step.alters,
            },
        )


def _retries(later: Step, failed: Step) -> bool:
    if later.call.speech and not failed.call.speech:
        return False
    same = later.identity and later.identity == failed.identity
    alike = 2 * len(later.asked & failed.asked) > len(failed.asked) and later.changes >= failed.changes
    return bool(same or (alike and not later.typed))


def _is_open(step: Step) -> bool:
    return step.outcome().state == "running" or UNFINISHED in tones(step)[-8:]
