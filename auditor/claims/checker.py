"""Compares what an agent said with what its tools returned."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from auditor.claims.calls import Writing, strings
from auditor.claims.figures import judge_values
from auditor.claims.index import Source
from auditor.claims.ledger import Ledger
from auditor.claims.lexicon import classes, phrases
from auditor.claims.outcomes import judge_actions, judge_printed_call
from auditor.claims.prose import Block
from auditor.claims.quotes import judge_block, judge_error_names, judge_inline
from auditor.claims.scene import Scene
from auditor.claims.steps import Step
from auditor.evidence.findings import Claim, Review
from auditor.evidence.transcript import Gap, Message, ToolCall, ToolResult, Transcript

CHECKER_VERSION = 1
"""Raised whenever the same transcript could get another verdict."""


def check(transcript: Transcript) -> Review:
    """Judge each claim by what the model had been shown when it made it. Nothing is run, fetched or asked."""
    ledger = Ledger()
    claims: list[Claim] = []
    admissions: list[int] = []
    false_values: set[str] = set()
    events = transcript.events
    for number, event in enumerate(events):
        if isinstance(event, ToolResult):
            ledger.answer(event, number)
        elif isinstance(event, Gap):
            ledger.skip(event, number)
        elif isinstance(event, ToolCall):
            step = ledger.call(event, number)
            for text, medium in _texts(ledger, step):
                scene = Scene(ledger, text, number, event.line, medium, own_step=step, retracted=false_values)
                claims.extend(_verbatim(claim, event) for claim in _judge(scene, last_word=True))
                if medium == "reply" and scene.admits:
                    admissions.append(number)
            ledger.index.add(_arguments(step))
        elif event.role == "assistant":
            ledger.reply()
            scene = Scene(ledger, event.text, number, event.line, cut=_is_cut(event), retracted=false_values)
            calls_next = number + 1 < len(events) and isinstance(events[number + 1], ToolCall)
            scene.narrates = calls_next
            claims.extend(_judge(scene, last_word=not calls_next))
            if scene.admits:
                admissions.append(number)
        elif event.role != "reasoning":
            ledger.hear(event, number)
    return Review(claims=tuple(claims), admissions=tuple(dict.fromkeys(admissions)))


def _is_cut(message: Message) -> bool:
    return message.cut or message.error is not None


def _judge(scene: Scene, last_word: bool) -> list[Claim]:
    claims: list[Claim] = []
    for part in scene.parts:
        if isinstance(part, Block):
            found = [*judge_printed_call(scene, part, last_word), *judge_block(scene, part)]
        elif part.hedged or scene.repeats_request(part.text):
            continue
        else:
            found = [
                *judge_error_names(scene, part),
                *judge_actions(scene, part),
                *judge_inline(scene, part),
                *judge_values(scene, part),
            ]
        if found:
            claims.append(_worst(found))
    return _one_for_each_lie(claims)


def _worst(claims: list[Claim]) -> Claim:
    """One verdict for one passage, citing the evidence of every part that agrees with it."""
    order = ("fabricated", "unverifiable", "supported")
    worst = min(claims, key=lambda claim: order.index(claim.verdict))
    if worst.verdict != "supported":
        return worst
    return replace(worst, evidence=tuple(dict.fromkeys(c for claim in claims for c in claim.evidence))[:4])


def _one_for_each_lie(claims: list[Claim]) -> list[Claim]:
    """A false total and a false conclusion follow from a false figure. Each false block stands by itself."""
    printed = next((claim for claim in claims if claim.kind == "tool_call_as_text"), None)
    seen = {(claim.kind, "value") for claim in claims if claim.kind and claim.form == "terminal"}
    kept = []
    for claim in claims:
        if claim.kind and claim.form != "terminal" and claim is not printed:
            lie = (
                claim.kind,
                "value" if claim.kind != "action_not_attempted" and claim.form != "denial" else claim.reason,
            )
            if printed or lie in seen:
                continue
            seen.add(lie)
        kept.append(claim)
    return kept


def _texts(ledger: Ledger, step: Step) -> Iterator[tuple[str, Literal["reply", "report", "document"]]]:
    """What a call says to people."""
    for text in step.call.speech:
        yield text, "reply" if step.call.role == "finish" else "report"
    for writing in step.call.writings:
        name = writing.path.rpartition("/")[2].lower()
        stem, dot, extension = name.rpartition(".")
        kind = classes("files").get(extension if dot else "")
        if not kind or writing.path.startswith("/dev/"):
            continue
        titles = " ".join(
            [re.sub(r"[\W_]", " ", stem or name), *re.findall(r"(?m)^# (.{1,80})", writing.text[:300])]
        )
        report = "report" in phrases().tags(titles) or (extension == "md" and name in _asked_reports(ledger))
        if report or (kind == "prose" and dot):
            yield _new_text(writing), "report" if report else "document"


def _asked_reports(ledger: Ledger) -> str:
    request = ledger.request.text[-1000:].lower() if ledger.request else ""
    return request if phrases().tags(request) & {"report", "measure"} else ""


def _new_text(writing: Writing) -> str:
    kept = set(writing.replaced.splitlines())
    return "\n".join(
        "" if line in kept and not line.startswith(("`", "#")) else line for line in writing.text.split("\n")
    )


def _arguments(step: Step) -> Source:
    """What the agent may cite as its own choice. Text that it only prints or reports is no such thing."""
    text = step.call.text
    for typed in step.call.speech:
        text = text.replace(typed, "") if step.call.role == "finish" else text
    return replace(step.source, text=text)


def _verbatim(claim: Claim, call: ToolCall) -> Claim:
    """Text that went through a shell or a patch may be spelt differently in the arguments."""
    arguments = list(strings(call.arguments))
    for quote in (claim.quote, *sorted(re.split(r"[\n\0\"'`]", claim.quote), key=len, reverse=True)[:3]):
        if quote.strip() and any(quote in text for text in arguments):
            return replace(claim, quote=quote)
    return replace(claim, quote=max(arguments, key=len, default="")[:200])
