"""Inspect logs, as JSON or as an `.eval` archive. Each run of a sample is a transcript of its own."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from auditor.errors import InputError
from auditor.evidence.transcript import Event
from auditor.transcripts import limits
from auditor.transcripts.chat import message_events
from auditor.transcripts.content import Place, media_gaps, said, text_of
from auditor.transcripts.fields import Fields, as_text, integer, keyword, mapping, mappings, word
from auditor.transcripts.records import parse
from auditor.transcripts.results import result
from auditor.transcripts.stream import Notes, Stream

_REFERENCE = "attachment://"
_SHELLS = frozenset({"bash", "python"})
_SAMPLE = re.compile(r"samples/.+\.json")


def recognises(document: Fields) -> bool:
    is_log = isinstance(document.get("eval"), dict) and ("status" in document or "samples" in document)
    return is_log or document.keys() >= {"id", "epoch", "messages"}


def streams(document: Fields) -> Iterator[Stream]:
    samples = mappings(document.get("samples")) if "eval" in document else [document]
    if not samples:
        raise InputError("this Inspect log holds no samples. Run the task with samples logged.")
    for sample in samples:
        yield _sample(sample, word(mapping(document.get("eval")).get("model")))


def archive_streams(file: BinaryIO) -> Iterator[Stream]:
    from auditor.transcripts.archive import Archive

    archive = Archive(file)
    names = [name for name in archive.names() if _SAMPLE.fullmatch(name)]
    if not names:
        raise InputError("a ZIP archive, but not an Inspect log with samples. Unpack it first.")
    for name in names:
        try:
            sample = mapping(parse(archive.read(name)))
        except ValueError:
            raise InputError(f"{name} in the archive is not JSON. Copy the file again.") from None
        yield _sample(sample, word(mapping(sample.get("output")).get("model")))


def _sample(sample: Fields, model: str | None) -> Stream:
    notes = Notes()
    session = f"{word(sample.get('id'))}_epoch_{integer(sample.get('epoch')) or 1}"
    return Stream("inspect", _events(sample, model, notes), session, notes)


def _events(sample: Fields, model: str | None, notes: Notes) -> Iterator[Event]:
    log = mappings(sample.get("events"))
    codes = _exit_codes(log)
    delegated = {word(event.get("id")) for event in log if event.get("event") == "tool" and event.get("agent")}
    if any(event.get("event") == "compaction" for event in log):
        yield Place().compaction()
    messages = sample.get("messages")
    limits.check_depth(messages)
    for message in mappings(_Attachments(mapping(sample.get("attachments"))).resolved(messages)):
        place = Place(model=word(message.get("model")) or model)
        if keyword(message.get("role")) != "tool":
            yield from message_events(message, place, notes)
            continue
        call_id = word(message.get("tool_call_id"))
        yield from _result(message, codes.get(call_id), place)
        if call_id in delegated:
            yield place.subagent()
    if error := mapping(sample.get("error")).get("message"):
        yield from said("runtime", f"The sample failed: {as_text(error)}", Place())


def _result(message: Fields, code: int | None, place: Place) -> Iterator[Event]:
    name, error = word(message.get("function")), as_text(mapping(message.get("error")).get("message"))
    text = "\n".join(filter(None, (text_of(message.get("content")), error)))
    # A shell tool raises no error when its command fails, so the lack of one shows nothing.
    flagged = True if message.get("error") else None if name in _SHELLS else False
    code = code if name in _SHELLS else None
    yield result(message.get("tool_call_id"), text, place, name=name, exit_code=code, flagged=flagged)
    yield from media_gaps(message.get("content"), place)


def _exit_codes(log: list[Fields]) -> dict[str | None, int | None]:
    """By call id. The sandbox's event is in the call's span, or in older logs inside the call's event."""
    codes: dict[str | None, int | None] = {}
    calls: dict[str | None, str | None] = {}
    opened = None
    for event in log:
        if event.get("event") == "span_begin" and event.get("type") == "tool":
            opened = word(event.get("id"))
        elif event.get("event") == "tool":
            call_id = word(event.get("id"))
            if opened:
                calls[opened], opened = call_id, None
            for inner in filter(_is_command, mappings(event.get("events"))):
                codes[call_id] = integer(inner.get("result"))
        elif _is_command(event) and (call_id := calls.get(word(event.get("span_id")))):
            codes[call_id] = integer(event.get("result"))
    return codes


def _is_command(event: Fields) -> bool:
    return event.get("event") == "sandbox" and event.get("action") == "exec"


class _Attachments:
    """Long text is stored once and referred to, which is one more way for a small file to expand."""

    def __init__(self, texts: Fields) -> None:
        self._texts = texts
        self._stored = sum(len(text) for text in texts.values() if isinstance(text, str))
        self._used = 0

    def resolved(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.resolved(item) for item in value]
        if isinstance(value, str) and value.startswith(_REFERENCE):
            text = self._texts.get(value.removeprefix(_REFERENCE))
            if isinstance(text, str):
                self._used += len(text)
                limits.check_expansion(self._stored, self._used)
                return text
        return value
