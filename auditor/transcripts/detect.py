"""Chooses a reader by what a file's first records hold. Its name plays no part."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from auditor.errors import InputError
from auditor.transcripts import atif, chat, codex, inspect_log, openclaw
from auditor.transcripts.claude_code import ClaudeCode
from auditor.transcripts.codex_exec import CodexExec
from auditor.transcripts.fields import mapping, word
from auditor.transcripts.nanobot import Nanobot
from auditor.transcripts.records import Damaged, Numbered
from auditor.transcripts.stream import LineFormat, Notes, Stream, line_events, line_streams

# Chat is last, because other formats' records can look like its messages.
_LINE_FORMATS: tuple[type[LineFormat], ...] = (
    openclaw.OpenClaw,
    ClaudeCode,
    codex.CodexRollout,
    CodexExec,
    Nanobot,
    chat.Chat,
)
_RECORDS_TO_TELL_FORMAT = 200
_ID_KEYS = ("sessionKey", "session_id", "sessionId", "id", "instance_id", "task_id")


class UnknownFormat(InputError):
    def __init__(self) -> None:
        super().__init__("not a transcript in a known format. `auditor replay --help` lists the formats.")


def streams_of(records: Iterator[Numbered], within_list: bool = False) -> Iterator[Stream]:
    opening: list[Numbered] = []
    for numbered in islice(records, _RECORDS_TO_TELL_FORMAT):
        opening.append(numbered)
        fields = mapping(numbered[1])
        atif.refuse_draft(fields)
        if reader := _line_format(numbered[1]):
            return line_streams(reader, chain(opening, records), reader.session(fields))
        if _is_document(numbered[1]):
            return _document_streams(chain(opening, records))
    if len(opening) == 1 and isinstance(items := opening[0][1], list) and not within_list:
        # What `jq -s` makes of JSON Lines, or a list of whole conversations.
        return streams_of(((None, item) for item in items), within_list=True)
    raise UnknownFormat


def _line_format(value: object) -> type[LineFormat] | None:
    fields = mapping(value)
    if openclaw.is_openclaw_message(fields) and "role" in fields:
        return openclaw.OpenClaw
    return next((reader for reader in _LINE_FORMATS if reader.recognises(fields)), None)


def _unwrapped(value: object) -> object:
    """The answer inside an RPC response."""
    fields = mapping(value)
    inner = mapping(fields.get("payload") or fields.get("result"))
    return inner if "messages" in inner else value


def _is_document(value: object) -> bool:
    fields = mapping(value)
    return atif.recognises(fields) or inspect_log.recognises(fields) or bool(chat.find_messages(_unwrapped(value)))


def _document_streams(records: Iterator[Numbered]) -> Iterator[Stream]:
    """A data set has a conversation on each line. A line that has none is reported with its neighbour."""
    held: tuple[object, str, int | None] | None = None
    remarks: list[str] = []
    several = False
    for number, (line, value) in enumerate(records, 1):
        where = f"line {line}" if line else f"item {number}"
        if not _is_document(value):
            problem = "is torn or not JSON" if isinstance(value, Damaged) else "holds no conversation"
            remarks.append(f"{where} {problem} and was skipped")
            continue
        if held:
            yield from _remarked(_document(*held), remarks)
            several = True
        held = (value, where, line)
    if held:
        yield from _remarked(_document(*held) if several else _document(held[0], None, None), remarks)


def _remarked(streams: Iterable[Stream], remarks: list[str]) -> Iterator[Stream]:
    for stream in streams:
        stream.notes.remarks += remarks
        remarks.clear()
        yield stream


def _document(value: object, where: str | None, line: int | None) -> Iterable[Stream]:
    value = _unwrapped(value)
    fields = mapping(value)
    if atif.recognises(fields):
        return atif.streams(fields)
    if inspect_log.recognises(fields):
        return inspect_log.streams(fields)
    session = next((name for key in _ID_KEYS if (name := word(fields.get(key)))), where)
    messages = chat.find_messages(value)
    if any(openclaw.is_openclaw_message(message) for message in messages):
        return [openclaw.from_messages(messages, session)]
    if any(map(Nanobot.recognises, messages)):
        return line_streams(Nanobot, ((line, message) for message in messages), session)
    if any(word(message.get("type")) in codex.ITEMS for message in messages):
        notes = Notes()
        events = line_events(codex.CodexRollout(notes), ((line, message) for message in messages))
        return [Stream("openai-responses", events, session, notes)]
    return [chat.from_document(value, session, line)]
