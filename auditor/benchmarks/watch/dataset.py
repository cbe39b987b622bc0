"""One inbox, its owner's watches, and which mail should wake which watch."""

import dataclasses
import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import orjson

Json = dict[str, Any]
Pair = tuple[str, str]
"""A watch's id and an event's."""
Label = tuple[str, str, bool, str]
"""A plain tuple of LABEL_FIELDS, since millions of any class of ours would keep the garbage collector busy."""
LABEL_FIELDS = ("watch_id", "event_id", "should_wake", "reason")
_TRUTHS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0", ""), False)


@dataclass(frozen=True, slots=True)
class Email:
    event_id: str
    timestamp: datetime
    thread_id: str
    from_name: str
    from_email: str
    subject: str
    body: str
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    attachments: tuple[str, ...] = ()

    def metadata(self) -> Json:
        return {
            "event_id": self.event_id,
            "timestamp": self.timestamp.isoformat(),
            "thread_id": self.thread_id,
            "from_name": self.from_name,
            "from_email": self.from_email,
            "to": list(self.to),
            "cc": list(self.cc),
            "subject": self.subject,
            "attachments": list(self.attachments),
        }

    def whole(self) -> Json:
        return self.metadata() | {"body": self.body}

    def text(self) -> str:
        """All that a reader of the mail sees in words."""
        return "\n".join(
            (self.from_name, self.from_email, *self.to, *self.cc, self.subject, self.body, *self.attachments)
        )


class Watch(NamedTuple):
    watch_id: str
    watch_intent: str


class Wake(NamedTuple):
    watch_id: str
    event_id: str
    wake_time: datetime
    reason: str = ""


@dataclass(frozen=True)
class Dataset:
    manifest: Json
    stream: Json
    watches: Sequence[Watch]
    events: Sequence[Email]
    """Oldest first."""
    labels: Sequence[Label]
    warnings: Sequence[str] = ()

    @property
    def name(self) -> str:
        return str(self.manifest["name"])

    @property
    def user(self) -> object:
        return self.stream.get("user") or {}

    @cached_property
    def gold(self) -> dict[Pair, str]:
        """The pairs that should wake, each with its first positive label's reason."""
        gold: dict[Pair, str] = {}
        for watch_id, event_id, should_wake, reason in self.labels:
            if should_wake:
                gold.setdefault((watch_id, event_id), reason)
        return gold

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each id stands in `events`."""
        return {event.event_id: place for place, event in enumerate(self.events)}

    @cached_property
    def sha256(self) -> str:
        """Of all that decides a score, and so the same however the files were saved."""
        watches = [list(watch) for watch in self.watches]
        return hashlib.sha256(orjson.dumps([self.user, watches, self.events, sorted(self.gold)])).hexdigest()

    def sliced(self, max_events: int | None, watch_ids: Collection[str], max_watches: int | None) -> "Dataset":
        """Both limits are slice ends: 0 keeps nothing, and a negative one trims from the end."""
        events = self.events[:max_events]
        watches = [watch for watch in self.watches if not watch_ids or watch.watch_id in watch_ids][:max_watches]
        labels, known = self.labels, {watch.watch_id for watch in self.watches}
        if (len(events), len(watches)) != (len(self.events), len(self.watches)):
            kept_events, kept_watches = {each.event_id for each in events}, {each.watch_id for each in watches}
            labels = [each for each in labels if each[0] in kept_watches and each[1] in kept_events]
        warnings = [*self.warnings, *(f"there is no watch {id!r} to keep." for id in watch_ids if id not in known)]
        if not (events and watches):
            warnings.append(f"the slice has no {'watches' if events else 'events'}, so there is nothing to score.")
        elif not any(label[2] for label in labels):
            warnings.append("no label in the slice is positive, so every candidate's F1 is 0.")
        return dataclasses.replace(self, watches=watches, events=events, labels=labels, warnings=warnings)


def truth(value: object) -> bool | None:
    """What a `should_wake` says. None if it says neither, where Python would call any word true."""
    if isinstance(value, str):
        return _TRUTHS.get(value.strip().lower())
    return None if isinstance(value, list | dict) else bool(value)


def identifier(value: object) -> str | None:
    """An id as text, which a spreadsheet or a model may have made a number. None if it is no id."""
    return words(str(value)).strip() or None if type(value) in (str, int) else None


def words(value: object) -> str:
    """A text that can be saved, which one with half of a surrogate pair cannot. Anything else says nothing."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
