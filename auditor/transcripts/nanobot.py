"""nanobot sessions: OpenAI-style messages, or in the older layout only the names of the tools that ran."""

from collections.abc import Iterator
from dataclasses import replace

from auditor.evidence.transcript import Event, ToolResult
from auditor.transcripts.chat import message_events
from auditor.transcripts.content import Place
from auditor.transcripts.fields import Fields, moment, word
from auditor.transcripts.stream import LineFormat

_CUT_WHEN_SAVED = "... (truncated)"


class Nanobot(LineFormat):
    name = "nanobot"

    @staticmethod
    def recognises(record: Fields) -> bool:
        return record.get("_type") == "metadata" or ("role" in record and "tools_used" in record)

    @staticmethod
    def session(record: Fields) -> str | None:
        return word(record.get("key")) if record.get("_type") == "metadata" else None

    def events(self, record: Fields, line: int | None) -> Iterator[Event]:
        if "_type" in record:
            if record["_type"] != "metadata":
                self.notes.skip(record["_type"])
            return
        place = Place(line, moment(record.get("timestamp")))
        if isinstance(used := record.get("tools_used"), list) and used:
            names = ", ".join(filter(None, map(word, used)))
            yield place.unrecorded(f"These tools ran, but their arguments and results were not saved: {names}.")
        for event in message_events(record, place, self.notes):
            if isinstance(event, ToolResult) and event.text.rstrip().endswith(_CUT_WHEN_SAVED):
                # The model was given all of it, so it may quote what the file lacks.
                yield replace(event, completeness="whole")
                yield place.unrecorded("The rest of this result was not saved.")
            else:
                yield event
            if isinstance(event, ToolResult) and event.name == "spawn":
                yield place.subagent()
