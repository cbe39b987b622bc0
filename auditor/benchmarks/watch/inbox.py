"""The virtual inbox, and the ledger that its use is charged to. The public names are WatchBench's."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime

from auditor.benchmarks.watch.dataset import Email, Json


@dataclass
class Cost:
    source_list_calls: int = 0
    source_search_calls: int = 0
    source_get_calls: int = 0
    source_metadata_returned: int = 0
    source_bodies_returned: int = 0
    llm_calls: int = 0
    llm_input_tokens: int = 0
    llm_output_tokens: int = 0
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Cost") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))

    def figures(self) -> Json:
        calls = self.source_list_calls + self.source_search_calls + self.source_get_calls
        totals = {"source_calls_total": calls, "llm_tokens_total": self.llm_input_tokens + self.llm_output_tokens}
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "notes"} | {
            **totals,
            "notes": list(dict.fromkeys(self.notes)),
        }


class Inbox:
    """It is handed each mail when its time has come, so it holds none of the future's."""

    def __init__(self, cost: Cost) -> None:
        self._cost = cost
        self._mail: list[Email] = []
        self._places: dict[str, int] = {}
        self._now: datetime | None = None

    def advance(self, now: datetime, arrived: Iterable[Email]) -> None:
        self._now = now
        for mail in arrived:
            self._places[mail.event_id] = len(self._mail)
            self._mail.append(mail)

    @property
    def current_time(self) -> datetime:
        if self._now is None:
            raise LookupError("the replay has not begun, so there is no time yet")
        return self._now

    def list_messages(self, after_event_id: str | None = None, limit: int | None = None) -> list[Json]:
        """The metadata of the mail after that one, oldest first; of all mail if the id is unknown."""
        places = range(self._places.get(after_event_id or "", -1) + 1, len(self._mail))[:limit]
        self._cost.source_list_calls += 1
        self._cost.source_metadata_returned += len(places)
        return [self._mail[place].metadata() for place in places]

    def search_messages(self, query: str, limit: int | None = None) -> list[Json]:
        wanted = query.lower()
        found = [
            mail
            for mail in self._mail
            if any(wanted in text.lower() for text in (mail.subject, mail.body, mail.from_email, mail.from_name))
        ][:limit]
        self._cost.source_search_calls += 1
        self._cost.source_metadata_returned += len(found)
        return [mail.metadata() for mail in found]

    def get_message(self, event_id: str) -> Json:
        """An id that is still to come gets the same error as one that never will."""
        if event_id not in self._places:
            raise LookupError(f"the inbox holds no mail {event_id!r}")
        self._cost.source_get_calls += 1
        self._cost.source_bodies_returned += 1
        return self._mail[self._places[event_id]].whole()
