"""OpenClaw's SQLite store, `openclaw-agent.sqlite`, which a running gateway may be writing to.

Even a read-only connection makes `-wal` and `-shm` files. So the store is opened as immutable, or, when
its newest rows are still in the write-ahead log, copied first.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

import zstandard

from auditor.errors import InputError
from auditor.transcripts import limits
from auditor.transcripts.openclaw import OpenClaw
from auditor.transcripts.records import Damaged, Numbered, parse
from auditor.transcripts.stream import Notes, Stream, line_events

_COPY_ATTEMPTS = 5


def streams(file: BinaryIO, path: Path | None) -> Iterator[Stream]:
    """One for each session, oldest first. `path` is None unless the database lies on disk as it is."""
    with _quiet_copy(file, path) as uri, _explained(), closing(sqlite3.connect(uri, uri=True)) as store:
        store.text_factory = lambda data: data.decode("utf-8", "replace")
        store.execute("PRAGMA trusted_schema = OFF")
        tables = {name for (name,) in store.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if "transcript_events" not in tables:
            raise InputError("an SQLite database, but not an OpenClaw store: it has no transcript_events table.")
        keys = {}
        if "session_nodes" in tables:
            keys = dict(store.execute("SELECT current_session_id, session_key FROM session_nodes"))
        query = "SELECT session_id FROM transcript_events GROUP BY session_id ORDER BY min(rowid)"
        for (session_id,) in store.execute(query).fetchall():
            notes = Notes()
            events = line_events(OpenClaw(notes), _rows(store, session_id))
            name = str(keys.get(session_id, session_id))
            yield Stream("openclaw-sqlite", events, name, notes, alias=str(session_id))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InputError(f"the SQLite store cannot be read ({error}).") from error


@contextmanager
def _quiet_copy(file: BinaryIO, path: Path | None) -> Iterator[str]:
    path = path and path.resolve()
    if path and not _log_of(path).exists():
        yield f"{path.as_uri()}?immutable=1"
        return
    with tempfile.TemporaryDirectory(prefix="auditor-") as folder:
        copy = Path(folder, "store.sqlite")
        if path:
            _copy_with_log(path, copy)
        else:
            copy.write_bytes(file.read())
        # Read-only, SQLite skips the CHECK constraints, whose functions an older one lacks or distrusts.
        yield f"{copy.as_uri()}?mode=ro"


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def _copy_with_log(path: Path, copy: Path) -> None:
    """The two files fit together unless a checkpoint changed the database between the two copies."""
    for _ in range(_COPY_ATTEMPTS):
        before = path.stat().st_mtime_ns
        shutil.copyfile(path, copy)
        try:
            shutil.copyfile(_log_of(path), _log_of(copy))
        except FileNotFoundError:
            _log_of(copy).unlink(missing_ok=True)
        if path.stat().st_mtime_ns == before:
            return
    raise InputError("the store keeps changing while it is read. Try again when the agent is idle.")


def _rows(store: sqlite3.Connection, session_id: object) -> Iterator[Numbered]:
    packed = unpacked = 0
    with _explained():
        columns = {row[1] for row in store.execute("PRAGMA table_info(transcript_events)")}
        compressed = "event_zstd" if "event_zstd" in columns else "NULL"
        query = f"SELECT event_json, {compressed} FROM transcript_events WHERE session_id = ? ORDER BY seq"
        for data, frame in store.execute(query, (session_id,)):
            try:
                if data is None:
                    data = _inflated(frame)
                packed, unpacked = packed + len(frame or data), unpacked + len(data)
                limits.check_expansion(packed, unpacked)
                yield None, parse(data)
            except (ValueError, TypeError, zstandard.ZstdError):
                yield None, Damaged(last=False)


def _inflated(frame: bytes) -> bytes:
    data = bytearray()
    for chunk in zstandard.ZstdDecompressor().read_to_iter(frame):
        data += chunk
        limits.check_expansion(len(frame), len(data))
    return bytes(data)
