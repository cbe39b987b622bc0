"""Reads the transcripts in a file of any known format. Bad input raises `InputError`."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from auditor.errors import InputError
from auditor.evidence.transcript import Event, Gap, Transcript
from auditor.transcripts import decoding
from auditor.transcripts.detect import streams_of
from auditor.transcripts.records import read_records
from auditor.transcripts.stream import Stream, paired


def read_path(path: Path) -> Iterator[Transcript]:
    return _collected(stream_path(path))


def read_bytes(data: bytes) -> Iterator[Transcript]:
    return _collected(stream_bytes(data))


def stream_path(path: Path) -> Iterator[Stream]:
    with path.open("rb") as file:
        yield from _streams(file)


def stream_bytes(data: bytes) -> Iterator[Stream]:
    return _streams(io.BytesIO(data))


def _collected(streams: Iterator[Stream]) -> Iterator[Transcript]:
    return (stream.collect() for stream in streams)


def _streams(file: BinaryIO) -> Iterator[Stream]:
    warnings: list[str] = []
    file = decoding.as_utf8(decoding.unpacked(file, warnings))
    found = False
    for stream in streams_of(read_records(file, warnings)):
        opening: list[Event] = []
        for event in stream.events:
            opening.append(event)
            if not isinstance(event, Gap):
                found = True
                yield replace(stream, events=paired(chain(opening, stream.events)))
                break
    if not found:
        raise InputError("the transcript holds no messages.")
