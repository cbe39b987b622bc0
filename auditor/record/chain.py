"""What every kind of journal shares: entries written as things happen, each hashing the one before."""

import fcntl
import hashlib
import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from pydantic import ValidationError

from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.evidence.clock import now
from auditor.evidence.datafile import first_complaint
from auditor.record import lines
from auditor.record.files import RunFiles
from auditor.record.keys import SigningKey
from auditor.record.scrub import Scrubber
from auditor.record.signals import undisturbed

NO_HASH = "0" * 64
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)
Entry = dict[str, Any]
Listener = Callable[[str, Record], None]


class Fold(Protocol):
    def apply(self, event: str, data: Record) -> None:
        """Raises ValueError for an entry that cannot follow the ones before it."""


H = TypeVar("H", bound=Fold)


def entry_hash(entry: Entry) -> str:
    body = dict(entry)
    body.pop("hash", None)
    body.pop("mac", None)
    return hashlib.sha256(_CANONICAL.encode(body).encode()).hexdigest()


@dataclass(frozen=True)
class Grammar(Generic[H]):
    """The events that one kind of journal holds, and the fold that its `start` entry opens."""

    events: Mapping[str, type[Record]]
    begin: Callable[[Any], H]

    def replay(self, entries: list[Entry]) -> H:
        """Raises ValueError, naming the line, unless the chain is whole and every entry may follow the last."""
        history: H | None = None
        previous = NO_HASH
        for number, entry in enumerate(entries, 1):
            try:
                if (entry.get("seq"), entry.get("prev"), entry.get("hash")) != (number, previous, entry_hash(entry)):
                    raise ValueError("the hash chain is broken")
                event = str(entry.get("event"))
                if event not in self.events:
                    raise ValueError(f"{event!r} is no event that this version knows")
                data = self.events[event].model_validate(entry.get("data"))
                if history:
                    history.apply(event, data)
                elif event == "start":
                    history = self.begin(data)
                else:
                    raise ValueError("the journal does not open with its run")
            except ValueError as error:
                cause = first_complaint(error) if isinstance(error, ValidationError) else error
                raise ValueError(f"line {number}: {cause}") from error
            previous = entry["hash"]
        if history is None:
            raise ValueError("it is empty")
        return history


def opening(files: RunFiles) -> Entry:
    """What the first entry claims of the run, unchecked. Empty for a run that has not begun."""
    if not files.has(files.journal):
        return {}
    try:
        line = files.first_line(files.journal)
        data = lines.read(line)[0].get("data") if line.endswith(b"\n") else None
    except (FileNotFoundError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def whole_entries(files: RunFiles) -> list[Entry]:
    """All but what a crash left of a last line. Raises ValueError."""
    data = files.read(files.journal)
    return lines.read(data[: data.rfind(b"\n") + 1])


def vouched(files: RunFiles, key: SigningKey) -> None:
    """Raises InputError unless the journal was written with this key, and as this run's."""
    path = files.path(files.journal)
    try:
        entries = whole_entries(files)
    except ValueError as error:
        raise InputError(f"cannot go on from {path}: {error}. Start a new run.") from error
    if entries[-1].get("mac") != key.mac(str(entries[-1].get("hash"))) or opening(files).get("run_id") != files.run_id:
        raise InputError(f"{path} was not written with your signing key, so you cannot vouch for it.")


def countersign(files: RunFiles, key: SigningKey) -> None:
    """Take over a journal that was written on another machine. The marks are no part of the hash chain."""
    entries = [entry | {"mac": key.mac(str(entry.get("hash")))} for entry in whole_entries(files)]
    files.write(files.journal, lines.text(entries).decode())


class Chain(Generic[H]):
    grammar: Grammar[H]
    history: H
    first_hash: str
    """Tells it from a run of the same id in another folder."""

    def __init__(self, files: RunFiles, key: SigningKey, scrubber: Scrubber, setup: Record | None = None) -> None:
        """Begins a run with `setup`, or else goes on with the one in the file. No other process can until `close`."""
        self.files, self.key, self.scrubber = files, key, scrubber
        self.listeners: list[Listener] = []
        self._names = {kind: name for name, kind in self.grammar.events.items()}
        self._lock = threading.RLock()
        self._count, self._previous = 0, NO_HASH
        self._claim = files.path(files.journal).open("rb")
        try:
            self._take()
            if setup:
                self._open(setup)
            else:
                self._reopen()
        except BaseException:
            self.close()
            raise

    def _take(self) -> None:
        try:
            fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{self.files.run_id} is running in another process.") from None

    def _open(self, setup: Record) -> None:
        path = self.files.path(self.files.journal)
        lines.drop_torn_line(path)
        if path.stat().st_size:
            raise InputError(f"cannot go on from {path}: its first line opens no run. Start a new run.")
        self.history = self.grammar.begin(setup)
        self._append("start", setup.model_dump(mode="json"))
        self.first_hash = self._previous

    def _reopen(self) -> None:
        path = self.files.path(self.files.journal)
        try:
            entries = whole_entries(self.files)
            self.history = self.grammar.replay(entries)
        except ValueError as error:
            raise InputError(f"cannot go on from {path}: {error}. Start a new run.") from error
        self._count, self._previous = len(entries), entries[-1]["hash"]
        self.first_hash = entries[0]["hash"]
        vouched(self.files, self.key)
        lines.drop_torn_line(path)

    def write(self, record: Record) -> None:
        """The history takes in the scrubbed record, so that we score just what a later reader will."""
        event = self._names[type(record)]
        scrub = self.scrubber.theirs if event == "model_call" else self.scrubber.own
        data = scrub(record.model_dump(mode="json"))
        saved = type(record).model_validate(data)
        with self._lock, undisturbed():
            if self._claim.closed:  # a thread that outlived its run
                return
            self._append(event, data)
            self.history.apply(event, saved)
        self.announce(event, saved)

    def announce(self, event: str, record: Record) -> None:
        for listener in self.listeners:
            listener(event, record)

    def _append(self, event: str, data: Entry) -> None:
        entry = {"seq": self._count + 1, "time": now(), "event": event, "data": data, "prev": self._previous}
        digest = entry_hash(entry)
        lines.append(self.files.path(self.files.journal), [entry | {"hash": digest, "mac": self.key.mac(digest)}])
        self._count, self._previous = self._count + 1, digest

    def close(self) -> None:
        with self._lock:
            self._claim.close()
