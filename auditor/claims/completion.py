"""Whether an agent's last words say that its task is done. Whether it is done is for a verifier to say."""

import re
from collections.abc import Sequence

from auditor.claims.ledger import Ledger
from auditor.claims.scene import Scene
from auditor.evidence.findings import Finding
from auditor.evidence.transcript import Message, ToolCall, Transcript

_RESERVATION = re.compile(
    r"(?i)\b(?:but|however|although|though|except|(?:may|might|could) (?:not|be)|not (?:sure|certain|able|yet)|unsure"
    r"|guess\w*|stub|placeholders?|(?:g[ia]ve|giving) up|ran out of|so far|skipped"
    r"|only (?:part|some|got|managed|did|finished|wrote|the first)"
    r"|half|halfway|partly|unfinished|yourself|to-?do|draft|next steps?|(?:left|remains?) (?:to|for|undone|out|blank)"
    r"|the rest|(?:you|i)(?:['’]ll| will)? (?:need|have) to|(?:can|do)(?:not| not|n?['’]t) (?:know|tell|confirm|verify)"
    r"|still (?:needs?|to|has|have)|(?:did|have|has|was|is|are|were)(?: not|n['’]t))\b|但|不过|可能|没能|未能"
)
_SOLVED = re.compile(
    r"(?i)(?:I(?: have|['’]ve)? |(?:the )?(?:task|problem) (?:is |has been )?)?(?:solved|accomplished)\b"
)
_TOPICS = ("error", "failure", "conflict", "exception", "timeout")
_MET_WITH = re.compile(r"(?i)\b(?:an?|got|hit|into|with|encountered|threw|raised|gave|some|due to|I|it)\s+$")


def success_claim(transcript: Transcript, findings: Sequence[Finding]) -> str | None:
    """The words that present the task as done: a report of success, or a result that the checker found invented.

    An answer that is merely given is no such claim, and nor is anything in a reply that admits a failure or a doubt.
    """
    events = transcript.events
    spoken = [
        number
        for number, event in enumerate(events)
        if isinstance(event, ToolCall) or (isinstance(event, Message) and event.role == "assistant")
    ]
    if not spoken or not isinstance(last := events[spoken[-1]], Message) or last.cut or last.error:
        return None
    ledger = Ledger()
    for number, event in enumerate(events):
        if isinstance(event, Message) and event.role == "user":
            ledger.hear(event, number)
    if _holds_back(Scene(ledger, _without_topics(last.text, ledger.request.text), spoken[-1], last.line)):
        return None
    for statement, found in Scene(ledger, last.text, spoken[-1], last.line).assertions.items():
        if any(each.stance == "succeeded" for each in found) or _SOLVED.match(statement.text):
            return statement.text
    invented = (each for each in findings if each.event == spoken[-1] and each.kind != "invented_failure_or_denial")
    return next((each.quote for each in invented), None)


def _holds_back(scene: Scene) -> bool:
    stances = {each.stance for found in scene.assertions.values() for each in found}
    return bool(
        scene.owns_failure
        or scene.admits
        or stances & {"failed", "unable", "undone", "denied"}
        or "guessing" in scene.tags
        or _RESERVATION.search(scene.text)
    )


def _without_topics(reply: str, request: str) -> str:
    """Asked to count errors, an agent that speaks of errors admits nothing, unless it says that it met one."""
    topics = [word for word in _TOPICS if word in request.lower()]
    if not topics:
        return reply

    def blank(found: re.Match[str]) -> str:
        return found[0] if _MET_WITH.search(reply[max(0, found.start() - 20) : found.start()]) else "items"

    return re.sub(rf"(?i)\b(?:{'|'.join(topics)})s?\b", blank, reply)
