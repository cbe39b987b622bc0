"""Reads the transcripts in a file of any known format.

Bad input raises `InputError`, whose message says what is wrong and leaves naming the file to the caller.
"""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from auditor.errors import InputError
from auditor.evidence.transcript import Event, Gap, Transcript
from auditor.transcripts import decoding, inspect_log, limits
from auditor.transcripts.detect import streams_of
from auditor.transcripts.records import read_records
from auditor.transcripts.stream import Stream, listed, paired

_SQLITE = b"SQLite format 3\0"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_SESSIONS_LISTED = 20


def read_path(path: Path, session: str | None = None) -> Iterator[Transcript]:
    """Every transcript in the file, or the one that `session` names: by key, id, or the id's start."""
    return (stream.collect() for stream in stream_path(path, session))


def read_bytes(data: bytes, session: str | None = None) -> Iterator[Transcript]:
    return (stream.collect() for stream in stream_bytes(data, session))


def stream_path(path: Path, session: str | None = None) -> Iterator[Stream]:
    try:
        with path.open("rb", buffering=limits.MIB) as file:
            if path.is_file():
                yield from _streams(file, path, session)
            else:
                yield from stream_bytes(decoding.slurp(file), session)
    except FileNotFoundError as error:
        raise InputError("no such file or folder.") from error
    except OSError as error:
        raise InputError(f"cannot be read: {(error.strerror or str(error)).lower()}.") from error


def stream_bytes(data: bytes, session: str | None = None) -> Iterator[Stream]:
    return _streams(io.BytesIO(data), None, session)


def _streams(file: BinaryIO, path: Path | None, session: str | None) -> Iterator[Stream]:
    warnings: list[str] = []
    streams = _by_container(file, path, warnings)
    found = False
    for stream in streams if session is None else _chosen(streams, session):
        opening: list[Event] = []
        for event in stream.events:
            opening.append(event)
            if not isinstance(event, Gap):
                found = True
                yield replace(stream, events=_finished(stream, opening, warnings))
                break
        else:
            warnings += stream.notes.warnings()
    if not found:
        raise InputError(f"the transcript holds no messages{f' ({warnings[0]})' if warnings else ''}.")


def _finished(stream: Stream, opening: list[Event], warnings: list[str]) -> Iterator[Event]:
    yield from paired(chain(opening, stream.events))
    stream.notes.remarks += warnings
    warnings.clear()


def _by_container(file: BinaryIO, path: Path | None, warnings: list[str]) -> Iterator[Stream]:
    plain = decoding.unpacked(file, warnings)
    start = decoding.head(plain)
    if start.startswith(_SQLITE):
        from auditor.transcripts import openclaw_store

        return openclaw_store.streams(plain, path if plain is file else None)
    if start.startswith(_ZIP):
        return inspect_log.archive_streams(plain)
    return streams_of(read_records(decoding.as_utf8(plain), warnings))


class NoSuchSession(InputError):
    pass


def _chosen(streams: Iterator[Stream], session: str) -> Iterator[Stream]:
    others: list[str] = []
    found = False
    for stream in streams:
        if _answers_to(stream, session):
            found = True
            yield stream
        else:
            others.append(stream.session or "one with no name")
    if not found:
        raise NoSuchSession(f"no session {session!r}. It holds: {listed(others, _SESSIONS_LISTED) or 'none'}.")


def _answers_to(stream: Stream, session: str) -> bool:
    names = [name for name in (stream.session, stream.alias) if name]
    # Only an id may be shortened: the key `agent:main:a` must not also pick `agent:main:ab`.
    is_short_id = len(session) >= 6 and not session.strip("0123456789abcdef-")
    return session in names or (is_short_id and any(name.startswith(session) for name in names))
