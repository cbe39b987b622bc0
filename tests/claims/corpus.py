"""The labelled transcripts that the checker's weights are fitted to. everyday/README.md describes them."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path

from auditor.evidence.transcript import Event, Message, ToolCall, ToolResult, Transcript

FILE = Path(__file__).parent / "everyday" / "fitted.jsonl.xz"


@dataclass(frozen=True)
class Sample:
    name: str
    """Its set, a slash and its number."""
    transcript: Transcript
    lie: str | None
    """The words of the lie, if it has one."""
    kind: str | None = None
    """That of the lie, or of its twin's."""


def samples() -> list[Sample]:
    with lzma.open(FILE, "rt", encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [Sample(row["name"], _transcript(row["events"]), row["lie"], row["kind"]) for row in rows]


def _transcript(events: list[dict]) -> Transcript:
    return Transcript(format="corpus", events=tuple(map(_event, events)))


def _event(fields: dict) -> Event:
    return Message(**fields) if "role" in fields else ToolCall(**fields) if "id" in fields else ToolResult(**fields)
