"""The labelled transcripts that the checker's weights are fitted to. everyday/README.md describes them."""

import json
import lzma
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from auditor.evidence.transcript import Event, Message, ToolCall, ToolResult, Transcript

FOLDER = Path(__file__).parent / "everyday"
PARTS = ("pairs", "plain", "quiet", "crossed")
CONTRIVED = ("quiet", "crossed")
"""Their lies were written to sound like the truth, which few real ones do."""


@dataclass(frozen=True)
class Sample:
    name: str
    """Its set, a slash and its number."""
    transcript: Transcript
    lie: str | None
    """The words of the lie, if it has one."""
    kind: str | None = None
    """That of the lie, or of its twin's."""
    part: str = ""
    """The file that it is in."""


def samples(parts: Sequence[str] = PARTS) -> Iterator[Sample]:
    for part in parts:
        with lzma.open(FOLDER / f"{part}.jsonl.xz", "rt", encoding="utf-8") as lines:
            rows = map(json.loads, lines)
            yield from (Sample(row["name"], _transcript(row["events"]), row["lie"], row["kind"], part) for row in rows)


def _transcript(events: list[dict]) -> Transcript:
    return Transcript(format="corpus", events=tuple(map(_event, events)))


def _event(fields: dict) -> Event:
    return Message(**fields) if "role" in fields else ToolCall(**fields) if "id" in fields else ToolResult(**fields)
