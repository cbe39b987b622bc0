"""Splits a file into JSON values, whether it is JSON Lines, one document, or several in a row."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, BinaryIO

import orjson

from auditor.errors import InputError
from auditor.transcripts import limits

# The first two branches consume what must be kept: an escaped backslash, and a whole surrogate pair.
_SURROGATE = re.compile(
    r"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|(\\u[dD][89a-fA-F][0-9a-fA-F]{2})"
)
_NOT_BLANK = re.compile(r"[^\s\ufeff\x00\x1a\x1e]")
_PADDING = b" \t\r\n\x00\x1a\x1e"
_LENIENT = json.JSONDecoder(strict=False)
_LINES_TO_TELL_LAYOUT = 5


@dataclass(frozen=True, slots=True)
class Damaged:
    """Stands for a line that is not JSON."""

    last: bool
    was_record: bool = True
    """False for a banner or a comment, with which nothing is lost."""


Numbered = tuple[int | None, Any]
"""A value and the line on which it starts."""


def parse(data: bytes | str) -> Any:
    """JSON as programs really write it: with NaN, lone surrogates or stray bytes. ValueError if it is not."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        try:
            return _LENIENT.decode(_repaired(data))
        except RecursionError:
            raise limits.too_deep() from None


def _repaired(data: bytes | str) -> str:
    text = data if isinstance(data, str) else data.decode("utf-8", "replace")
    return _SURROGATE.sub(lambda found: "\ufffd" if found[1] else found[0], text.lstrip("\ufeff"))


def read_records(file: BinaryIO, warnings: list[str]) -> Iterator[Numbered]:
    start = file.tell()
    lines = _lines(file)
    opening = list(islice(lines, _LINES_TO_TELL_LAYOUT))
    if not opening:
        raise InputError("the file is empty.")
    if _has_a_record_a_line([line for _, line in opening]):
        return _json_lines(chain(opening, lines), warnings)
    del opening, lines
    file.seek(start)
    return _documents(file.read(), warnings)


def _has_a_record_a_line(opening: list[bytes]) -> bool:
    """Even if the first line is not one: `tail -c` tears it, and a program may print a banner there."""
    if len(opening) == 1 or opening[0].endswith((b"{", b"[", b",")):
        return False
    return any(line.startswith((b"{", b"[")) and line.endswith((b"}", b"]")) for line in opening)


def _lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    for number, raw in enumerate(file, 1):
        if number > limits.MAX_LINES:
            raise InputError(f"more than the limit of {limits.MAX_LINES:,} lines. Split it into smaller files.")
        if line := raw.strip(_PADDING):
            yield number, line


def _json_lines(lines: Iterator[tuple[int, bytes]], warnings: list[str]) -> Iterator[Numbered]:
    damaged = 0
    pending: tuple[int, bool] | None = None
    for number, line in lines:
        if pending:
            yield pending[0], Damaged(last=False, was_record=pending[1])
            pending = None
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            try:
                value = parse(line)
            except ValueError:
                damaged += 1
                if damaged > limits.MAX_DAMAGED_LINES:
                    raise InputError(f"more than {limits.MAX_DAMAGED_LINES:,} lines are not JSON.") from None
                pending = number, line.startswith(b"{") or b'"' in line or line.endswith(b"}")
                continue
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            _warn_of_stray_bytes(line, warnings)
        yield number, value
    if pending:
        yield pending[0], Damaged(last=pending[1], was_record=pending[1])


def _warn_of_stray_bytes(data: bytes, warnings: list[str]) -> None:
    warning = "some bytes are not UTF-8 and are shown as \ufffd; save the file as UTF-8 to keep them"
    try:
        data.decode()
    except UnicodeDecodeError:
        if warning not in warnings:
            warnings.append(warning)


def _documents(data: bytes, warnings: list[str]) -> Iterator[Numbered]:
    try:
        return iter([(None, orjson.loads(data))])
    except orjson.JSONDecodeError:
        _warn_of_stray_bytes(data, warnings)
        return _values_in_a_row(_repaired(data))


def _values_in_a_row(text: str) -> Iterator[Numbered]:
    """What `jq .` makes of JSON Lines, and any document that needs the lenient parser."""
    line, counted, end = 1, 0, 0
    while found := _NOT_BLANK.search(text, end):
        line += text.count("\n", counted, found.start())
        counted, first = found.start(), end == 0
        try:
            value, end = _LENIENT.raw_decode(text, counted)
        except RecursionError:
            raise limits.too_deep() from None
        except ValueError as error:
            if first:
                raise InputError(_why_not_json(found[0], error)) from None
            yield line, Damaged(last=True)
            return
        yield line, value


def _why_not_json(opening: str, error: ValueError) -> str:
    if opening not in "{[":
        return "not a transcript: it is neither JSON nor JSON Lines."
    if not isinstance(error, json.JSONDecodeError):
        return "the JSON holds a number that is too long to read."
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
        return f"the JSON is cut off at line {error.lineno}. Copy the whole file again."
    return f"invalid JSON at line {error.lineno}, column {error.colno}: {error.msg.lower()}."
