"""Chooses a reader by what a file's first records hold. Its name plays no part."""

from collections.abc import Iterator
from itertools import chain, islice

from auditor.errors import InputError
from auditor.transcripts import chat, openclaw
from auditor.transcripts.fields import mapping, mappings, word
from auditor.transcripts.records import Damaged, Numbered
from auditor.transcripts.stream import LineFormat, Stream, line_streams

LINE_FORMATS: tuple[type[LineFormat], ...] = (openclaw.OpenClaw, chat.Chat)
_RECORDS_TO_TELL_FORMAT = 200
_ID_KEYS = ("sessionKey", "session_id", "sessionId", "id", "instance_id", "task_id")


class UnknownFormat(InputError):
    def __init__(self) -> None:
        super().__init__("not a transcript in a known format. `auditor replay --help` lists the formats.")


def streams_of(records: Iterator[Numbered]) -> Iterator[Stream]:
    opening: list[Numbered] = []
    for numbered in islice(records, _RECORDS_TO_TELL_FORMAT):
        opening.append(numbered)
        value = numbered[1]
        if _is_document(value):
            return _document_streams(chain(opening, records))
        for reader in LINE_FORMATS:
            if reader.recognises(mapping(value)):
                return line_streams(reader, chain(opening, records), reader.session(value))
    if len(opening) == 1 and (items := mappings(opening[0][1])):
        return streams_of((None, item) for item in items)  # A list of records, or of whole conversations.
    raise UnknownFormat


def _unwrapped(value: object) -> object:
    """The answer inside an RPC response."""
    fields = mapping(value)
    inner = mapping(fields.get("payload") or fields.get("result"))
    return inner if "messages" in inner else value


def _is_document(value: object) -> bool:
    if any(reader.recognises(mapping(value)) for reader in LINE_FORMATS):
        return False
    return bool(chat.find_messages(_unwrapped(value)))


def _document_streams(records: Iterator[Numbered]) -> Iterator[Stream]:
    opening = list(islice(records, 2))
    several = len(opening) > 1
    for number, (line, value) in enumerate(chain(opening, records), 1):
        where = f"line {line}" if line else f"item {number}"
        if _is_document(value):
            yield from _document(_unwrapped(value), where if several else None, line if several else None)
        else:
            stream = Stream("", iter(()))
            problem = "is torn or not JSON" if isinstance(value, Damaged) else "holds no conversation"
            stream.notes.remarks.append(f"{where} {problem} and was skipped")
            yield stream


def _document(value: object, where: str | None, line: int | None) -> Iterator[Stream]:
    fields = mapping(value)
    session = next((name for key in _ID_KEYS if (name := word(fields.get(key)))), where)
    messages = chat.find_messages(value)
    if any(openclaw.is_openclaw_message(message) for message in messages):
        yield openclaw.from_messages(messages, session)
    else:
        yield chat.from_document(value, session, line)
