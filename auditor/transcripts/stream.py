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
            lines = listed([str(line) for line in self.damaged])
            one = len(self.damaged) == 1
            found.append(
                f"line {lines} is not JSON and was skipped" if one else f"lines {lines} are not JSON and were skipped"
            )
        if self.unknown:
            kinds = listed([f"{kind} ({count})" for kind, count in self.unknown.most_common()])
            found.append(f"skipped records of unknown type: {kinds}")
        return tuple(found)


def listed(items: list[str], most: int = 5) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


@dataclass(slots=True)
class Stream:
    """Use up `events` before reading `notes` or asking for the file's next stream."""

    format: str
    events: Iterator[Event]
    session: str | None = None
    notes: Notes = field(default_factory=Notes)
    alias: str | None = None
    """Another name by which the session can be picked."""

    def collect(self) -> Transcript:
        events = tuple(self.events)
        return Transcript(format=self.format, events=events, session=self.session, warnings=self.notes.warnings())


class LineFormat(ABC):
    """Reads one session of a format that has a record on each line."""

    name: ClassVar[str]
    may_be_joined: ClassVar[bool] = True
    """Whether a second session id in a file starts a new session."""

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


def line_streams(reader: type[LineFormat], records: Iterable[Numbered], first: str | None) -> Iterator[Stream]:
    """One stream a session, so that in logs joined with `cat` no session's evidence serves another."""
    current = first

    def session_of(numbered: Numbered) -> str | None:
        nonlocal current
        if reader.may_be_joined and isinstance(numbered[1], dict):
            current = reader.session(numbered[1]) or current
        return current

    for session, group in groupby(records, session_of):
        notes = Notes()
        yield Stream(reader.name, line_events(reader(notes), group), session, notes)


def line_events(reader: LineFormat, records: Iterable[Numbered]) -> Iterator[Event]:
    for line, record in records:
        if isinstance(record, dict):
            try:
                yield from reader.events(record, line)
            except InputError as error:
                raise InputError(f"line {line}: {error}" if line else str(error)) from None
        elif isinstance(record, Damaged):
            if line is None:
                reader.notes.skip("damaged row")
            elif record.last:
                reader.notes.remarks.append(f"line {line} is torn; the lines before it were read")
            else:
                reader.notes.damaged.append(line)
            if record.was_record:
                yield Gap(kind="damaged", text="This record is not JSON, so what it held is unknown.", line=line)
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
