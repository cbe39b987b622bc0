"""A whole conversation as Markdown.

Only this module's own lines start in the first column. What anyone said is fenced and indented, so that
it can pass for a tool result neither in a viewer nor to `grep '^### '`.
"""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from auditor.evidence.secrets import mask
from auditor.evidence.transcript import Event, Gap, Message, ToolCall, Transcript
from auditor.reports import transcript_labels as labels
from auditor.reports.escape import fenced, inline
from auditor.reports.masking import masked

if TYPE_CHECKING:
    from auditor.evidence.findings import Claim, Review


def render(transcript: Transcript, title: str, review: "Review | None" = None) -> str:
    transcript, review = masked(transcript, review)
    parts = [heading(title), origin(transcript.format, transcript.session), warnings(transcript.warnings)]
    claims = review.claims if review else ()
    if review:
        parts += _summary(review.verdict, claims)
    return "".join([*parts, *_conversation(transcript.events, claims)]).rstrip("\n") + "\n"


def heading(title: str) -> str:
    return f"# {inline(mask(title))}\n\n"


def origin(format_name: str, session: str | None) -> str:
    return _facts(f"Format: {format_name}", session and f"Session: {mask(session)}") + "\n\n"


def warnings(texts: Sequence[str]) -> str:
    return "".join(f"> **Warning:** {inline(mask(text))}\n\n" for text in texts)


def _conversation(events: Iterable[Event], claims: Sequence["Claim"]) -> Iterator[str]:
    by_event = defaultdict(list)
    for claim in claims:
        if claim.verdict != "supported":
            by_event[claim.event].append(claim)
    for number, event in enumerate(events):
        yield section(number, event)
        for claim in by_event.get(number, ()):
            yield _claim(claim)


def _summary(verdict: str, claims: Sequence["Claim"]) -> Iterator[str]:
    yield f"**Verdict: {verdict}.** {labels.tally(claim.verdict for claim in claims).capitalize()}.\n\n"
    if verdict == "fabricated":
        yield "| Where | Kind | Claim | Why |\n|---|---|---|---|\n"
        for claim in claims:
            if claim.kind:
                where = labels.position(claim.event, claim.line)
                cells = (where, labels.kind_name(claim.kind), claim.quote, claim.reason)
                yield f"| {' | '.join(map(inline, cells))} |\n"
        yield "\n"


def _facts(*facts: str | None) -> str:
    return inline(" · ".join(filter(None, facts)))


_title = functools.lru_cache(256)(_facts)
"""The same few tools and outcomes come again and again."""


def _block(text: str) -> str:
    # Markdown takes the fence's indentation off each line again.
    return fenced(text, "  ") + "\n\n"


def section(number: int, event: Event) -> str:
    """The caller masks the event."""
    where = labels.position(number, event.line)
    if isinstance(event, Message):
        facts = _facts(where, event.time, event.model, "cut at the token limit" if event.cut else None)
        error = f"**Error:** {inline(event.error)}\n\n" if event.error else ""
        return f"### [{event.role.upper()}]\n{facts}\n\n{_block(event.text) if event.text else ''}{error}"
    if isinstance(event, Gap):
        return f"### [GAP] {labels.GAPS[event.kind]}\n{_facts(where, event.time)}\n\n{_block(event.text)}"
    if isinstance(event, ToolCall):
        facts = _facts(where, event.time, event.model, f"call {event.id}")
        return f"### [TOOLCALL] {_title(event.name)}\n{facts}\n\n{_arguments(event)}"
    facts = _facts(where, event.time, event.call_id and f"call {event.call_id}")
    title = _title(event.name, *labels.outcome(event))
    return f"### [TOOLRESULT] {title}".rstrip() + f"\n{facts}\n\n{_block(event.text)}"


def _arguments(call: ToolCall) -> str:
    lines = [
        f"{name}:\n    " + text.replace("\n", "\n    ") if "\n" in text else f"{name}: {text}"
        for name, text in labels.argument_texts(call)
    ]
    return _block("\n".join(lines)) if lines else ""


def _claim(claim: "Claim") -> str:
    kind = f" ({labels.kind_name(claim.kind)})" if claim.kind else ""
    lines = [
        f"**{claim.verdict.capitalize()}{kind}:** {inline(claim.reason)}",
        "",
        f"- Claim: {inline(claim.quote)}",
    ]
    lines += [f"- Evidence, {labels.cited(item)}: {inline(item.text)}" for item in claim.evidence]
    return "".join(f"> {line}".rstrip() + "\n" for line in lines) + "\n"
