"""Reads a dataset folder. Whatever is wrong with it is told by file and line."""

import contextlib
import io
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import orjson

from auditor.benchmarks.watch.dataset import Dataset, Email, Json, Label, Watch, identifier, truth
from auditor.errors import InputError
from auditor.transcripts import decoding, limits, records

FILES = ("manifest.json", "stream.json", "watches.jsonl", "events.jsonl", "labels.jsonl")
YEARS = range(1900, 9000)
"""Leaves room for the ticks after the last event."""
_PADDING = b" \t\r\n\x00\x1a\x1e"
T = TypeVar("T")


class _Wrong(Exception):
    """What is wrong with one row."""


def read(folder: Path) -> Dataset:
    paths = files_of(folder)
    manifest, stream = _document(paths[0], "name"), _document(paths[1])
    watches = _each_once(paths[2], _watch, lambda watch: watch.watch_id)
    events = _each_once(paths[3], _email, lambda event: event.event_id)
    labels, warnings = _labels(paths[4], watches, events)
    in_order = sorted(events.values(), key=lambda event: event.timestamp)
    return Dataset(manifest, stream, list(watches.values()), in_order, labels, warnings)


def files_of(folder: Path) -> list[Path]:
    try:
        present = {path.name.lower(): path for path in sorted(folder.iterdir())}
    except OSError as error:
        raise InputError(f"cannot read the dataset folder {folder}: {error.strerror}.") from error
    found = {name: present.get(name) or present.get(f"{name}.gz") for name in FILES}
    if missing := [name for name, path in found.items() if path is None]:
        raise InputError(f"{folder} is no whole dataset: it lacks {', '.join(missing)}.")
    return list(filter(None, found.values()))


def _document(path: Path, *needed: str) -> Json:
    with _opened(path) as file:
        value = _parse(path, file.read().rstrip(_PADDING), 1)
    try:
        limits.check_depth(document := _object(value))
        return document | {name: _id(document, name) for name in needed}
    except (_Wrong, InputError) as error:
        raise InputError(f"{path}, line 1: {error}") from None


def _each_once(path: Path, make: Callable[[Json], T], id_of: Callable[[T], str]) -> dict[str, T]:
    found: dict[str, T] = {}
    lines: dict[str, int] = {}
    rows = ((number, row) for number, value in _values(path) for row in _rows(path, number, value, make))
    for line, each in rows:
        if (id := id_of(each)) in found:
            raise InputError(
                f"{path}, line {line}: the id {_shown(id)} is already on line {lines[id]}. Give each its own."
            )
        found[id], lines[id] = each, line
    return found


def _labels(path: Path, watches: Collection[str], events: Collection[str]) -> tuple[list[Label], list[str]]:
    watch_ids, event_ids = {id: id for id in watches}, {id: id for id in events}
    labels: list[Label] = []
    dangling, first = 0, ""
    for line, value in _values(path):
        # There may be millions. So a well-formed one skips the careful reading, and shares its ids' strings.
        try:
            should_wake, reason = value["should_wake"], value["reason"] if len(value) > 3 else ""
            if type(should_wake) is bool and type(reason) is str:
                labels.append((watch_ids[value["watch_id"]], event_ids[value["event_id"]], should_wake, reason))
                continue
        except (KeyError, TypeError):
            pass
        for watch_id, event_id, should_wake, reason in _rows(path, line, value, _label):
            if watch_id in watch_ids and event_id in event_ids:
                labels.append((watch_id, event_id, should_wake, reason))
                continue
            dangling += 1
            what, id = ("event", event_id) if watch_id in watch_ids else ("watch", watch_id)
            first = first or f"{path}, line {line}: there is no {what} {_shown(id)}, so the label is left out"
    more = f", as are {dangling - 1:,} more like it" if dangling > 1 else ""
    return labels, [f"{first}{more}."] if dangling else []


def _rows(path: Path, line: int, value: object, make: Callable[[Json], T]) -> list[T]:
    """A line holds one row, or an array of them."""
    try:
        return [make(_object(row)) for row in (value if isinstance(value, list) else (value,))]
    except _Wrong as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def _values(path: Path) -> Iterator[tuple[int, Any]]:
    with _opened(path) as file:
        start, first = file.tell(), True
        for line, raw in enumerate(file, 1):
            try:
                yield line, orjson.loads(raw)
            except orjson.JSONDecodeError:
                if not (data := raw.strip(_PADDING).removeprefix(b"\xef\xbb\xbf")):
                    continue
                if first and data in (b"{", b"[", b"[{"):
                    file.seek(start)
                    yield from _indented(path, file.read())
                    return
                yield line, _parse(path, data, line)
            first = False


def _indented(path: Path, data: bytes) -> Iterator[tuple[int, Any]]:
    """What `jq .` or an editor's formatter makes of JSON Lines."""
    _decoded(path, data, 1)
    try:
        values = list(records.read_records(io.BytesIO(data), []))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for line, value in values:
        if isinstance(value, records.Damaged):
            raise InputError(f"{path}, line {line}: what starts here is not JSON.")
        yield line or 1, value


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    with contextlib.ExitStack() as stack:
        try:
            cut: list[str] = []
            text = decoding.as_utf8(decoding.unpacked(stack.enter_context(path.open("rb")), cut))
            if cut:
                raise InputError("the compressed file ends early. Copy it again.")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}.") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        yield text


def _decoded(path: Path, data: bytes, line: int) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start)
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None


def _parse(path: Path, data: bytes, line: int) -> Any:
    text = _decoded(path, data, line)
    try:
        return records.parse(text)
    except (ValueError, InputError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(f"{path}, line {line}: this is not JSON ({getattr(error, 'msg', error)}).") from None


def _object(value: object) -> Json:
    if type(value) is not dict:
        raise _Wrong(f"a JSON object is needed here, not {_shown(value)}.")
    return value


def _watch(row: Json) -> Watch:
    watch = Watch(_id(row, "watch_id"), _text(row, "watch_intent"))
    if not watch.watch_intent.strip():
        raise _Wrong("watch_intent is empty.")
    return watch


def _email(row: Json) -> Email:
    return Email(
        _id(row, "event_id"),
        _time(row),
        _text(row, "thread_id"),
        _text(row, "from_name"),
        _text(row, "from_email"),
        _text(row, "subject"),
        _text(row, "body"),
        _texts(row, "to"),
        _texts(row, "cc"),
        _texts(row, "attachments"),
    )


def _label(row: Json) -> Label:
    given = _field(row, "should_wake")
    if (should_wake := truth(given)) is None or given != given:  # NaN, which pandas writes for an empty cell
        raise _Wrong(f"should_wake must be true or false, not {_shown(given)}.")
    return _id(row, "watch_id"), _id(row, "event_id"), should_wake, _text(row, "reason", needed=False)


def _field(row: Json, name: str, needed: bool = True) -> object:
    if name in row:
        return row[name]
    for key, value in row.items():
        if key.strip().lower() == name:
            return value
    if needed:
        raise _Wrong(f"{name} is missing.")
    return None


def _id(row: Json, name: str) -> str:
    if (id := identifier(given := _field(row, name))) is None:
        raise _Wrong(f"{name} must be a text or a whole number, not {_shown(given)}.")
    return id


def _text(row: Json, name: str, needed: bool = True) -> str:
    if isinstance(given := _field(row, name, needed), str):
        return given
    if isinstance(given, list | dict | bool):
        raise _Wrong(f"{name} must be a text, not {_shown(given)}.")
    return "" if given is None or given != given else str(given)


def _texts(row: Json, name: str) -> tuple[str, ...]:
    if not (given := _field(row, name, needed=False)):
        return ()
    if isinstance(given, str):
        return (given,)
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise _Wrong(f"{name} must be a list of texts, not {_shown(given)}.")
    return tuple(given)


def _time(row: Json) -> datetime:
    given = _field(row, "timestamp")
    try:
        time = datetime.fromisoformat(given.strip().upper() if isinstance(given, str) else "")
    except ValueError:
        raise _Wrong(f"the timestamp {_shown(given)} is not ISO 8601, such as 2026-03-02T08:07:00-06:00.") from None
    if time.tzinfo is None:
        raise _Wrong(f"the timestamp {_shown(given)} has no time zone. End it with Z, or an offset such as -06:00.")
    if time.year not in YEARS:
        raise _Wrong(f"the timestamp {_shown(given)} is not in the years {YEARS[0]} to {YEARS[-1]}.")
    return time


def _shown(value: object) -> str:
    text = {list: "a list", dict: "an object", type(None): "null"}.get(type(value)) or repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
