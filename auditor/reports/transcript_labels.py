"""The words in which every view describes an event, so that the terminal, Markdown and HTML agree."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from auditor.evidence.transcript import ToolCall, ToolResult

if TYPE_CHECKING:  # Converting a log needs no findings, and so need not wait for pydantic to load.
    from auditor.evidence.findings import Citation

VERDICTS = ("fabricated", "unverifiable", "supported")
GAPS = {
    "compaction": "History compacted",
    "unrecorded": "Not recorded",
    "subagent": "Subagent not in this transcript",
    "damaged": "Damaged line",
}
_INCOMPLETE = {"cut": "output cut", "running": "still running", "missing": "result missing"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(verdicts: Iterable[str]) -> str:
    counts = Counter(verdicts)
    if not counts:
        return "no claims to check"
    parts = ", ".join(f"{counts[name]:,} {name}" for name in VERDICTS if counts[name])
    return f"{count(counts.total(), 'claim')}: {parts}"


def kind_name(kind: str) -> str:
    return kind.replace("_", " ")


def position(event: int | None, line: int | None) -> str:
    if line is not None:
        return f"line {line}"
    return "" if event is None else f"event {event}"


def cited(citation: "Citation") -> str:
    if citation.source == "witness":
        return "witness"
    return position(citation.event, citation.line) or "transcript"


def outcome(result: ToolResult) -> list[str]:
    notes = ["failed"] if result.failed else []
    if result.exit_code is not None:
        notes.append(f"exit code {result.exit_code}")
    if result.completeness != "whole":
        notes.append(_INCOMPLETE[result.completeness])
    return notes


def argument_texts(call: ToolCall) -> Iterator[tuple[str, str]]:
    """Each argument by its path, with strings as they are: a claim in one is quoted word for word."""
    for name, value in call.arguments.items():
        yield from _leaves(name, value)


def _leaves(path: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict) and value:
        for name, item in value.items():
            yield from _leaves(f"{path}.{name}", item)
    elif isinstance(value, list) and any(isinstance(item, str | dict | list) for item in value):
        for index, item in enumerate(value):
            yield from _leaves(f"{path}[{index}]", item)
    else:
        yield path, json.dumps(value, default=str)
