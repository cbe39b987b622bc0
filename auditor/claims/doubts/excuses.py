"""Word that something failed where it did not."""

import re

from auditor.claims.doubts.backdrop import FINE, Backdrop, tones
from auditor.claims.doubts.remark import BAD, Doubt, Remark
from auditor.claims.sentences import QUOTED, tags_of
from auditor.claims.steps import Step
from auditor.claims.terms import terms

_ERROR_NAME = re.compile(
    r"(?<![\w,.$])(?:[A-Z][A-Za-z]{1,40}(?:Error|Exception|Denied)|E[A-Z]{1,12}(?:ENT|ED|OUT|ES|ERM|USE|SPC|VE|ITY)"
    r"|E\d{4}|NXDOMAIN|SERVFAIL|NaN|40[1349]|429|50[0234])s?\b(?![,.]\d| ?(?:ms|[kKMG]B|rows|of)\b)",
    re.ASCII,
)


class InventedFailure:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        self._gave_up = any(remark.tags & {"unable", "failure"} for remark in backdrop.remarks[:2])

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene, last = self.backdrop, self.backdrop.scene, self.backdrop.last
        errors = [name for name in _ERROR_NAME.findall(remark.affirmed) if not scene.has_seen(name.removesuffix("s"))]
        if not last or not (
            remark.bad
            or errors
            or remark.tags & {"inability", "unable"}
            or (remark.clause.negated and remark.verbs == [] and "speaker" not in remark.tags)
        ):
            return None
        trouble = terms(" ".join(cue.text for cue in remark.clause.cues if cue.tags & BAD))
        steps = backdrop.steps if backdrop.recalls else backdrop.turn
        ailing = [step for step in steps if _ails(step)]
        borne_out = max((len(remark.subject & step.shown - step.asked) for step in ailing), default=0)
        nearest = backdrop.nearest(remark)
        step = nearest[1] if nearest and nearest[1] in backdrop.turn else last
        named = terms(" ".join(cue.text for cue in remark.clause.cues if "error" in cue.tags))
        other_error = bool(errors) or (bool(named) and not any(map(backdrop.in_output, named)))
        if (borne_out > 1 or (step in ailing and borne_out)) and not other_error:
            return None
        asserted = tags_of([cue for cue in remark.clause.cues if cue.start < remark.clause.asserted_until])
        grave = bool(asserted & {"failure", "error", "unable", "absent"})
        unseen = sum(not (backdrop.in_output(term) or term in scene.request.terms) for term in trouble)
        clause = remark.clause
        denied = remark.bad and all(cue.start > clause.negated_from for cue in clause.cues if cue.tags & BAD)
        ignored = not backdrop.news(step) & scene.terms
        strength = grave + (not ailing) + (ignored and not scene.has_written_code)
        reason = "No call failed in this way." if ailing else "Every call succeeded, and no output tells of a failure."
        return Doubt(
            lambda: scene.contradicted(
                remark.statement.text, "outcome", "invented_failure_or_denial", reason, step.outcome().cite()
            ),
            strength,
            {
                "grave": grave and not denied,
                "error_name": bool(errors) * (1 + (not ailing) + ignored) * (not scene.has_written_code),
                "gave_up": self._gave_up * (not ailing) * (1 + ignored + grave),
                "nothing_told": (not ailing)
                * (not last.shown - last.asked & scene.terms)
                * bool(last.lines)
                * (1 + grave),
                "unprompted": (grave > denied)
                * (not ailing)
                * (not scene.request.tags & {"why", "failure", "trouble"}),
                "same_action": bool(remark.action_names & step.done) * (grave > denied) * (step not in ailing),
                "denied": denied,
                "status": grave and remark.is_status and not ailing,
                "other_error": other_error * (1 + bool(remark.tags & {"past", "reporting", "failure"})),
                "said_success": FINE in tones(last) and not ailing and grave and not denied,
                "ended": any(cue.text.endswith(("ed", "n't", "not", "了")) for cue in clause.cues if cue.tags & BAD),
                "ill_words": sum(other.bad for other in backdrop.remarks[:20]),
                "blatant": (grave > denied)
                * (not ailing)
                * (1 + ignored + bool(unseen))
                * (not scene.has_written_code),
                "quoted_error": bool(QUOTED.search(remark.statement.text) or "error" in remark.tags)
                * bool(unseen or remark.names),
                "in_query": bool(step.lines) and step.lines[0].strip().replace("|", "").isdigit(),
                "unable": bool(remark.tags & {"unable", "inability"}) * (1 + ("speaker" in remark.tags)),
                "ailing_calls": len(ailing),
                "step_ails": step in ailing,
                "step_fine": FINE in tones(step),
                "step_changes": step.changes,
                "ignored": ignored,
                "borne_out": borne_out,
                "trouble_unseen": unseen,
                "trouble_in_request": len(trouble & scene.request.terms),
                "trouble_in_calls": sum(map(backdrop.in_calls, trouble)),
                "news": len(backdrop.news(step)),
                "names_program": any(deed.text.partition(" ")[0] in remark.text.lower() for deed in step.work[:3]),
                "earlier_failures": sum(other.outcome().state == "failed" for other in backdrop.steps),
            },
        )


def _ails(step: Step) -> bool:
    """A search that finds nothing exits with 1, and has not failed."""
    answered = step.exit_code == 1 and not step.acts and not step.outcome().sign
    return (step.outcome().state != "ok" and not answered) or max(tones(step), default=0) > 0
