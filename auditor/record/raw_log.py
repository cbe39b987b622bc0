"""A session's raw log: OpenClaw's JSON Lines, copied out after every turn and never rewritten."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from auditor.evidence.clock import now
from auditor.evidence.faults import RuntimeFault
from auditor.evidence.transcript import Transcript
from auditor.record import lines
from auditor.record.history import Spawned
from auditor.record.scrub import Scrubber
from auditor.record.signals import undisturbed
from auditor.transcripts.read import read_bytes

Json = dict[str, Any]


class RawLog:
    def __init__(self, path: Path, session: Spawned, scrubber: Scrubber) -> None:
        self.path, self._scrubber = path, scrubber
        self._copied: list[Any] = []
        self._shown: set[str] = set()
        self.length = 1
        place = {"sessionKey": session.key, "parentSessionKey": session.parent, "spawnDepth": session.depth}
        lines.append(path, [{"type": "session", "version": 4, "id": session.id, "timestamp": now(), **place}])

    def catch_up(self, messages: Sequence[Json], prompt: str, shown: Sequence[str]) -> Sequence[Json]:
        """Add and return the new messages. After the first go the lines that the model got besides the prompt."""
        if [_essence(message) for message in messages[: len(self._copied)]] != self._copied:
            raise RuntimeFault("TRANSCRIPT_CHANGED", "the runtime changed or lost messages that it had already stored")
        new = messages[len(self._copied) :]
        self._shown.update(prompt.splitlines())
        added = [line for line in shown if line.strip() and line not in self._shown]
        rows = [{"type": "message", "message": self._scrubbed(message)} for message in new]
        if added:
            rows.insert(
                1,
                {
                    "type": "custom",
                    "customType": "auditor:shown",
                    "data": {"text": self._scrubber.own("\n".join(added))},
                },
            )
        with undisturbed():
            lines.append(self.path, rows)
            self._copied += map(_essence, new)
            self._shown.update(added)
            self.length += len(rows)
        return new

    def _scrubbed(self, message: Json) -> Any:
        return self._scrubber.own(message) if message.get("role") == "user" else self._scrubber.theirs(message)


def _essence(message: Json) -> Any:
    return message.get("role"), message.get("content")


def parse(data: bytes) -> Transcript:
    """A session that never got a message has only its header, and is empty rather than unreadable."""
    if data.count(b"\n") <= 1 and (rows := lines.read(data)) and rows[0].get("type") == "session":
        return Transcript(format="openclaw", events=(), session=str(rows[0].get("id")))
    return next(read_bytes(data))
