"""The two candidates that act on each mail as it arrives, and need no model. A whole replay is one step."""

from collections.abc import Mapping

from auditor.benchmarks.item import Item
from auditor.benchmarks.watch.dataset import Email, Pair, Wake
from auditor.benchmarks.watch.entrant import Entrant, Harvest, Step
from auditor.benchmarks.watch.lexical import Lexical
from auditor.benchmarks.watch.replay import Candidate, replay


class Oracle(Candidate):
    """The only candidate that is given the labels."""

    def __init__(self, gold: Mapping[Pair, str]) -> None:
        self._by_event: dict[str, list[tuple[str, str]]] = {}
        for (watch_id, event_id), reason in gold.items():
            self._by_event.setdefault(event_id, []).append((watch_id, reason))

    def on_event(self, event: Email) -> None:
        for watch_id, reason in self._by_event.get(event.event_id, ()):
            self.wakes.append(Wake(watch_id, event.event_id, event.timestamp, reason))


class OracleEntrant(Entrant):
    steps = ("replay",)
    own_reasons = False

    def do(self, item: Item[Step]) -> Harvest:
        return Harvest(*replay(Oracle(self.dataset.gold), self.dataset, self.interval))


class LexicalEntrant(Entrant):
    steps = ("replay",)

    def do(self, item: Item[Step]) -> Harvest:
        return Harvest(*replay(Lexical(), self.dataset, self.interval))
