"""Converts a transcript to Markdown an event at a time, for `scripts/transcript_scalpel.py`."""

import contextlib
from collections.abc import Generator, Iterator
from itertools import chain
from pathlib import Path

from auditor.errors import InputError
from auditor.evidence.secrets import Masker, mask
from auditor.reports import transcript_markdown as markdown
from auditor.reports.masking import masked_event
from auditor.reports.read_ahead import Part, read_ahead
from auditor.reports.transcript_output import check_destination, write
from auditor.transcripts.read import stream_path

LARGE_BYTES = 4 << 20


def convert(source: Path, output: Path | None, title: str | None) -> tuple[Path, list[str]]:
    """Returns the file that was written, and the reader's warnings."""
    warnings: list[str] = []
    pieces = _pieces(source, source.name if title is None else title, warnings)
    first = next(pieces)  # A file that cannot be read fails here, before anything is made.
    output = output or source.with_suffix(".md")
    check_destination(output, [source])
    write(output, chain([first], pieces))
    return output, warnings


def _pieces(source: Path, title: str, warnings: list[str]) -> Iterator[str]:
    masker, heading, number = Masker(), markdown.heading(title), 0
    try:
        for part in read_ahead(_parts(source)) if _is_large(source) else _parts(source):
            if not isinstance(part, tuple):
                yield markdown.section(number, masked_event(part, masker))
                number += 1
            elif part[0] == "origin":
                yield heading + markdown.origin(*part[1])
                heading, number = "---\n\n", 0
            else:
                yield markdown.warnings(part[1])
                warnings += map(mask, part[1])
    except InputError as error:
        raise InputError(f"{source}: {mask(str(error))}") from error


def _parts(source: Path) -> Generator[Part, None, None]:
    for stream in stream_path(source):
        yield "origin", (stream.format, stream.session)
        yield from stream.events
        yield "warnings", stream.notes.warnings()


def _is_large(source: Path) -> bool:
    with contextlib.suppress(OSError):  # reading it says what is wrong
        return source.stat().st_size >= LARGE_BYTES
    return False
