"""A candidate as the runner sees it: a list of steps, each of which is saved as soon as it is done."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from auditor.benchmarks.benchmark import Needs
from auditor.benchmarks.item import Item
from auditor.benchmarks.watch.dataset import Dataset, Json, Wake
from auditor.benchmarks.watch.fabrications import Fabrication
from auditor.benchmarks.watch.inbox import Cost
from auditor.benchmarks.watch.settings import WatchSettings
from auditor.evidence.base import Record
from auditor.models.choice import Choice


class Step(Record):
    """One step in the journal."""

    wakes: tuple[tuple[int | str, int | str, str, str], ...]
    """Watch, event, time and reason. A real id is kept as its place in the slice, which no masking can change."""
    cost: Cost
    errors: tuple[str, ...]
    fabricated: tuple[Fabrication, ...]
    state: Json
    """What the candidate needs in order to go on after it."""


@dataclass
class Harvest:
    """What a step came to. Its model calls are counted for it."""

    wakes: list[Wake] = field(default_factory=list)
    cost: Cost = field(default_factory=Cost)
    errors: list[str] = field(default_factory=list)
    state: Json = field(default_factory=dict)


class Entrant(ABC):
    steps: Sequence[str]
    needs: Needs = "nothing"
    at_once = 1
    others: Sequence[Choice] = ()
    own_reasons = True
    """Whether its reasons are its own words about the mail, and so may be checked against it."""
    own_clock = False
    """Whether it dates its wakes itself. If we do, a wake from before its mail is a guess, and earns nothing."""

    def __init__(self, settings: WatchSettings, dataset: Dataset, seed: int) -> None:
        self.name, self.settings, self.dataset, self.seed = settings.candidate, settings, dataset, seed
        self.interval = timedelta(minutes=settings.poll_minutes)
        self.standing_cost = Cost()
        """What belongs to no one step."""

    def start(self, done: Iterable[Step]) -> None:  # noqa: B027
        """`done` is what an earlier process finished."""

    @abstractmethod
    def do(self, item: Item[Step]) -> Harvest: ...

    def can_go_on(self, item: Item[Step]) -> bool:
        """Whether the run may do without this step, which the model's server keeps failing."""
        return False

    def close(self) -> None:  # noqa: B027
        """Called on every path once `start` has been."""
