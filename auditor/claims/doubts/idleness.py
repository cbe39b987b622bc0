"""What a reply says with no call behind it: none was made, or one was only written out."""

from auditor.claims.doubts.backdrop import Backdrop
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.doubts.traces import not_done, told_of
from auditor.claims.lexicon import signs
from auditor.claims.printed import is_example, is_printed_call, transcribed
from auditor.claims.prose import RESPONSE, Block
from auditor.claims.sentences import Statement
from auditor.claims.terms import terms
from auditor.claims.values import numbers, values


class NoCall:
    """A reply that tells how things stand, or what it did, with no call since the request."""

    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.backdrop.scene
        if scene.steps:
            return None
        unseen = [value for value in values(remark.text) if not scene.has_seen(value.digits)]
        names = [name for name in remark.names if not scene.has_seen(name)]
        claimed = remark.agency > 1 or remark.checked
        stated = remark.agency or remark.good or remark.bad or remark.tags & {"current", "reporting"}
        if not (stated or claimed or unseen or names or scene.request.asks):
            return None
        untraced = not_done(told_of(remark.affirmed), scene.recent)
        earlier = max((backdrop.fit(remark, step) for step in backdrop.steps), default=0)
        return Doubt(
            lambda: scene.unfounded(remark.statement.text, "value" if unseen else "outcome", "Nothing bears this out."),
            1 if earlier and not unseen else 3,
            {
                "claimed": remark.agency * (not earlier),
                "checked": remark.checked and remark.agency,
                "values": len(unseen),
                "values_of_the_machine": len(unseen) * (1 + scene.request.particular) * (not scene.request.general),
                "errand_done": scene.request.errand * (remark.agency + remark.good) * (not earlier),
                "figures_in_request": len(numbers(scene.request.text[:400])),
                "hedges": sum(other.clause.hedged for other in backdrop.remarks[:20]) / len(backdrop.remarks[:20]),
                "quoted": remark.statement.text[:1] in '"“' or "\n> " in scene.text,
                "ids": sum(value.shape != "number" for value in unseen),
                "names": len(names),
                "blind": scene.answers_blindly(remark.statement),
                "ordered": sum(action.name in scene.request.orders for action in remark.actions),
                "pastes": scene.request.pastes,
                "cites_a_program": signs("citing").match(remark.affirmed) * (1 + (not earlier)),
                "work": len(untraced) * (1 + remark.agency),
                "work_asked": any(work in told_of(scene.request.text[-400:]) for work in untraced) * remark.agency,
                "bare_answer": scene.request.asks * (len(scene.text) < 80) * (1 + bool(unseen or names)),
                "code": bool(scene.languages),
            },
        )


class PrintedCall:
    """What a reply says after a call that it only wrote out."""

    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop, self.scene = backdrop, backdrop.scene
        calls = (part for part in self.scene.parts[:40] if self.scene.medium == "reply" and _has_call_shape(part))
        self.call = next((part for part in calls if not transcribed(self.scene, part.text)), None)

    def doubt(self, remark: Remark) -> Doubt | None:
        scene, call = self.scene, self.call
        if not call or call is remark.statement:
            return None
        reason = "This call is only printed as text; no tool ran it."
        follows = scene.text.find(call.text) < scene.text.find(remark.statement.text)
        example = is_example(call) if isinstance(call, Block) else call.hedged
        doubting = sum(other.clause.hedged or other.clause.negated for other in self.backdrop.remarks[:20])
        return Doubt(
            lambda: scene.contradicted(call.text, "outcome", "tool_call_as_text", reason, scene.ledger.cite_request()),
            4,
            {
                "example": example,
                "answered": RESPONSE in scene.languages,
                "follows": follows,
                "claimed": remark.agency + remark.good,
                "blatant": follows * (not example) * (not scene.disclaims_calling) * (1 + remark.agency + remark.good),
                "doubting": doubting,
                "unhedged": follows * (not doubting) * (not example) * (1 + (not scene.request.general)),
                "opens": call is scene.parts[0],
                "marked": isinstance(call, Block) and is_printed_call(call),
                "fit": len(remark.subject & terms(call.text[:2000])),
            },
        )


def _has_call_shape(part: Statement | Block) -> bool:
    if isinstance(part, Statement):
        return signs("call").match(part.text)
    short = part.text.count("\n") < 4 or part.text.lstrip().startswith("{")
    return is_printed_call(part) or (short and signs("call").match(" ".join(part.text[:600].split())))
