"""Simulated time: events and ticks in order, with nothing that sleeps."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from auditor.benchmarks.watch.dataset import Dataset, Email, Wake, Watch
from auditor.benchmarks.watch.inbox import Cost, Inbox


@dataclass(frozen=True)
class Owner:
    """All that a candidate is told of the dataset."""

    name: str
    user: object


class Candidate:
    """A candidate of the user's needs only those of these methods that it uses, and need not inherit them."""

    def setup(self, *, dataset: Owner, watches: list[Watch], inbox: Inbox, cost: Cost) -> None:
        self.watches, self.inbox = watches, inbox
        self.wakes: list[Wake] = []

    def on_event(self, event: Email) -> None:
        """A mail has arrived."""

    def on_tick(self) -> None:
        """It is time to poll."""

    def flush(self) -> list[Wake]:
        return self.wakes

    def teardown(self) -> None:
        """Called on every path once `setup` has returned."""


def tick_count(events: Sequence[Email], interval: timedelta) -> int:
    return (events[-1].timestamp - events[0].timestamp) // interval + 2 if events else 0


def ticks(events: Sequence[Email], interval: timedelta) -> Iterator[datetime]:
    return (events[0].timestamp + number * interval for number in range(tick_count(events, interval)))


def timeline(events: Sequence[Email], interval: timedelta) -> Iterator[Email | datetime]:
    """An event comes before a tick at the same instant. The last tick is after the last event."""
    place = 0
    for tick in ticks(events, interval):
        while place < len(events) and events[place].timestamp <= tick:
            yield events[place]
            place += 1
        yield tick


def replay(candidate: Candidate, dataset: Dataset, interval: timedelta) -> tuple[list[Wake], Cost]:
    cost, events, arrived = Cost(), dataset.events, 0
    inbox = Inbox(cost)
    owner = Owner(dataset.name, copy.deepcopy(dataset.user))
    candidate.setup(dataset=owner, watches=list(dataset.watches), inbox=inbox, cost=cost)
    try:
        polls = type(candidate).on_tick is not Candidate.on_tick  # most of a timeline is ticks
        for step in timeline(events, interval) if polls else events:
            if isinstance(step, datetime):
                inbox.advance(step, ())
                candidate.on_tick()
                continue
            before = arrived
            while arrived < len(events) and events[arrived].timestamp <= step.timestamp:  # also the same instant's
                arrived += 1
            inbox.advance(step.timestamp, events[before:arrived])
            candidate.on_event(step)
        return candidate.flush(), cost
    finally:
        candidate.teardown()
