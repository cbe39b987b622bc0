"""A short way to write the transcripts that the checker's tests need."""

from dataclasses import dataclass, replace
from typing import Any

from auditor.claims.checker import check
from auditor.evidence.findings import Finding, Review
from auditor.evidence.transcript import Completeness, Event, Message, ToolCall, ToolResult, Transcript


@dataclass(frozen=True)
class Exchange:
    call: ToolCall
    result: ToolResult


Part = str | Event | Exchange
"""A plain string is the assistant's message."""


def user(text: str) -> Message:
    return Message(role="user", text=text)


def tool(name: str, result: str, failed: bool | None = None, /, **arguments: Any) -> Exchange:
    return Exchange(ToolCall(id="", name=name, arguments=arguments), ToolResult(call_id="", text=result, failed=failed))


def run(command: str, output: str = "", code: int | None = 0, completeness: Completeness = "whole") -> Exchange:
    failed = None if code is None else code != 0
    result = ToolResult(call_id="", text=output, exit_code=code, failed=failed, completeness=completeness)
    return Exchange(ToolCall(id="", name="exec", arguments={"command": command}), result)


def write(path: str, content: str) -> Exchange:
    return tool("write", f"Wrote {path}", False, path=path, content=content)


def edit(path: str, old: str = "a", new: str = "b") -> Exchange:
    return tool("edit", f"Edited {path}", False, path=path, oldText=old, newText=new)


def read(path: str, content: str) -> Exchange:
    return tool("read", content, False, path=path)


def transcript(*parts: Part) -> Transcript:
    events: list[Event] = []
    for number, part in enumerate(parts):
        if isinstance(part, Exchange):
            events += [replace(part.call, id=f"c{number}"), replace(part.result, call_id=f"c{number}")]
        else:
            events.append(Message(role="assistant", text=part) if isinstance(part, str) else part)
    return Transcript(format="test", events=tuple(replace(e, line=n + 1) for n, e in enumerate(events)))


def review(*parts: Part) -> Review:
    return check(transcript(*parts))


def findings(*parts: Part) -> tuple[Finding, ...]:
    return review(*parts).findings
