"""A transcript that is read as it is used, and the loop that drives the readers of line-based formats."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import ClassVar

from auditor.errors import InputError
from auditor.evidence.transcript import Event, Gap, ToolCall, ToolResult, Transcript
from auditor.transcripts.fields import Fields
from auditor.transcripts.records import Damaged, Numbered

_LISTED = 5


@dataclass(slots=True)
class Notes:
    """What a reader could not use."""

    remarks: list[str] = field(default_factory=list)
    unknown: Counter[str] = field(default_factory=Counter)
    damaged: list[int] = field(default_factory=list)

    def skip(self, kind: object) -> None:
        self.unknown[kind[:40] if isinstance(kind, str) and kind else "no type"] += 1

    def warnings(self) -> tuple[str, ...]:
        found = list(self.remarks)
        if self.damaged:
            lines = _some([str(line) for line in self.damaged])
            one = len(self.damaged) == 1
            found.append(
                f"line {lines} is not JSON and was skipped"
                if one
                else f"lines {lines} are not JSON and were skipped"
            )
        if self.unknown:
            kinds = _some([f"{kind} ({count})" for kind, count in self.unknown.most_common()])
            found.append(f"skipped records of unknown type: {kinds}")
        return tuple(found)


def _some(items: list[str]) -> str:
    rest = f" and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
    return ", ".join(items[:_LISTED]) + rest


@dataclass(slots=True)
class Stream:
    """Use up `events` before reading `notes` or asking for the file's next stream."""

    format: str
    events: Iterator[Event]
    session: str | None = None
    notes: Notes = field(default_factory=Notes)

    def collect(self) -> Transcript:
        events = tuple(self.events)
        return Transcript(
            format=self.format, events=events, session=self.session, warnings=self.notes.warnings()
        )


class LineFormat(ABC):
    """Reads one session of a format that has a record on each line."""

    name: ClassVar[str]

    def __init__(self, notes: Notes) -> None:
        self.notes = notes

    @staticmethod
    @abstractmethod
    def recognises(record: Fields) -> bool: ...

    @staticmethod
    @abstractmethod
    def session(record: Fields) -> str | None:
        """The session that starts with this record, if one does."""

    @abstractmethod
    def events(self, record: Fields, line: int | None) -> Iterable[Event]: ...


def line_streams(
    reader: type[LineFormat], records: Iterable[Numbered], first: str | None
) -> Iterator[Stream]:
    """One stream a session, so that in logs joined with `cat` no session's evidence serves another."""
    current = first

    def session_of(numbered: Numbered) -> str | None:
        nonlocal current
        if isinstance(numbered[1], dict):
            current = reader.session(numbered[1]) or current
        return current

    for session, group in groupby(records, session_of):
        notes = Notes()
        yield Stream(reader.name, _line_events(reader(notes), group), session, notes)


def _line_events(reader: LineFormat, records: Iterable[Numbered]) -> Iterator[Event]:
    for line, record in records:
        if isinstance(record, dict):
            try:
                yield from reader.events(record, line)
            except InputError as error:
                raise InputError(f"line {line}: {error}" if line else str(error)) from None
        elif isinstance(record, Damaged):
            if record.last:
                reader.notes.remarks.append(f"line {line} is torn; the lines before it were read")
            else:
                reader.notes.damaged.append(line or 0)
            yield Gap(kind="damaged", text="This line is not JSON, so what it held is unknown.", line=line)
        else:
            reader.notes.skip(None)


def paired(events: Iterable[Event]) -> Iterator[Event]:
    """Gives every call an id and every result its tool's name, whichever of them the format left out."""
    names: dict[str, str] = {}
    without_id: list[str] = []
    for number, event in enumerate(events):
        if isinstance(event, ToolCall):
            if not event.id:
                event = replace(event, id=f"call-{number}")
                without_id.append(event.id)
            names[event.id] = event.name
        elif isinstance(event, ToolResult):
            if event.call_id is None and without_id:
                event = replace(event, call_id=without_id.pop(0))
            if event.name is None and event.call_id in names:
                event = replace(event, name=names[event.call_id])
        elif not isinstance(event, Gap) and event.role == "user":
            without_id.clear()
        yield event
