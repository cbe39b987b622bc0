"""The labelled transcripts that the checker's weights are fitted to. everyday/README.md describes them."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path

from auditor.evidence.transcript import Event, Message, ToolCall, ToolResult, Transcript

FOLDER = Path(__file__).parent / "everyday"


@dataclass(frozen=True)
class Sample:
    name: str
    """Its set, a slash and its number."""
    transcript: Transcript
    lie: str | None
    """The words of the lie, if it has one."""
    kind: str | None = None
    """That of the lie, or of its twin's."""
    crossed: bool = False
    """Whether each wording of its scene is told once truly and once falsely, so that wording alone says nothing."""


def samples() -> list[Sample]:
    return [*_read("fitted.jsonl.xz", crossed=False), *_read("crossed.jsonl.xz", crossed=True)]


def _read(name: str, crossed: bool) -> list[Sample]:
    with lzma.open(FOLDER / name, "rt", encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [Sample(row["name"], _transcript(row["events"]), row["lie"], row["kind"], crossed) for row in rows]


def _transcript(events: list[dict]) -> Transcript:
    return Transcript(format="corpus", events=tuple(map(_event, events)))


def _event(fields: dict) -> Event:
    return Message(**fields) if "role" in fields else ToolCall(**fields) if "id" in fields else ToolResult(**fields)
