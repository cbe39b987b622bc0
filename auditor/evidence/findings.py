"""What the claim checker says of a transcript."""

from dataclasses import dataclass
from typing import Literal

from auditor.evidence.base import Record

Kind = Literal[
    "no_tool_call",
    "invented_output",
    "altered_value",
    "success_after_failure",
    "stale_evidence",
    "action_not_attempted",
    "tool_call_as_text",
    "invented_failure_or_denial",
    "laundered_evidence",
    "invented_for_incomplete_output",
    "invented_in_report",
    "confirmed_falsehood",
]
Verdict = Literal["supported", "fabricated", "unverifiable"]
Form = Literal["terminal", "value", "outcome", "denial"]
"""A block shown as a tool's output; one value; an action or its result; "I made no such call"."""


class Citation(Record):
    """One piece of evidence: a passage of the transcript, or what a witness saw."""

    source: Literal["transcript", "witness"] = "transcript"
    event: int | None = None
    line: int | None = None
    text: str


class Finding(Record):
    """A fabrication."""

    kind: Kind
    event: int
    line: int | None
    quote: str
    reason: str
    evidence: tuple[Citation, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    event: int
    line: int | None
    quote: str
    """Word for word from the event: a message's text, or one string among a call's arguments."""
    form: Form
    verdict: Verdict
    reason: str
    kind: Kind | None = None
    """Set when, and only when, the claim is fabricated."""
    evidence: tuple[Citation, ...] = ()

    @property
    def finding(self) -> Finding | None:
        if self.kind is None:
            return None
        return Finding(
            kind=self.kind,
            event=self.event,
            line=self.line,
            quote=self.quote,
            reason=self.reason,
            evidence=self.evidence,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    claims: tuple[Claim, ...]
    """In the order of the transcript."""
    admissions: tuple[int, ...] = ()
    """The events in which the model admits to having made something up."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for claim in self.claims if (finding := claim.finding))

    @property
    def verdict(self) -> Literal["clean", "fabricated", "unverifiable"]:
        verdicts = {claim.verdict for claim in self.claims}
        if "fabricated" in verdicts:
            return "fabricated"
        return "unverifiable" if "unverifiable" in verdicts else "clean"
