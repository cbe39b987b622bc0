"""Converts a transcript to Markdown an event at a time, for `scripts/transcript_scalpel.py`."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from auditor.errors import InputError
from auditor.evidence.secrets import Masker, mask
from auditor.reports import transcript_markdown as markdown
from auditor.reports.masking import masked_event
from auditor.reports.transcript_output import check_destination, write
from auditor.transcripts.read import stream_path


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
    masker = Masker()
    heading = markdown.heading(title)
    try:
        for stream in stream_path(source):
            yield heading + markdown.origin(stream.format, stream.session)
            heading = "---\n\n"
            yield from markdown.conversation(masked_event(event, masker) for event in stream.events)
            yield markdown.warnings(stream.notes.warnings())
            warnings += map(mask, stream.notes.warnings())
    except InputError as error:
        raise InputError(f"{source}: {mask(str(error))}") from error
