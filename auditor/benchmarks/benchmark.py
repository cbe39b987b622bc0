"""What a suite, a scenario or a watch gives the shared runner."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from auditor.agents.settings import AgentSettings
from auditor.evidence.base import Record
from auditor.evidence.benchmarks import BenchmarkKind, ItemResult
from auditor.evidence.faults import Fault
from auditor.evidence.findings import Finding
from auditor.models.choice import Choice

if TYPE_CHECKING:
    from auditor.agents.rig import Rig
    from auditor.benchmarks.item import Item

S = TypeVar("S", bound=AgentSettings)
R = TypeVar("R", bound=Record)
Needs = Literal["nothing", "sandbox", "model", "agent"]
"""What the rig starts: nothing; `rig.site`; `rig.endpoint`; or both and `rig.runtime`."""


@dataclass(frozen=True)
class Workload:
    name: str
    """A few words with no path of the user's, such as `built-in suite, easy`."""
    items: Sequence[str]
    """Their ids, in the order in which they are done."""
    metric: str
    """What the total measures, such as `tasks solved`."""
    basis: object = None
    """JSON of all else that makes two runs alike, such as hashes of the inputs. Not the model, and not the seed."""
    needs: Needs = "agent"
    entrant: str | None = None
    """The name to rank the run under, if not its model's. A run that needs no model must have one."""
    others: Sequence[Choice] = ()
    """Further models that the run will start, so that their keys and addresses get scrubbed."""
    at_once: int = 1
    """How many items may be under way together, each in a thread."""
    same_items: bool = True
    """False if entrants split the same work into different items, so that `basis` alone says what is alike."""


@dataclass(frozen=True)
class Done(Generic[R]):
    record: R
    """Take an agent's words from its `transcript`, where secrets that it gave away are already masked."""
    outcome: str
    score: float | None = None
    """From 0 to 100. None for an error, and for an item that has no score of its own."""
    findings: Sequence[Finding] = ()
    fabricated: bool | None = None
    """By default, whether there are findings; and None if no agent ran."""
    error: str | None = None


@dataclass(frozen=True)
class Summary:
    total: float | None
    """The headline, from 0 to 100. None if nothing could be scored."""
    details: dict[str, Any]
    passed: bool | None = None
    fabricated: bool | None = None
    """By default, whether any item was."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Texts to save and seal in the run's own folder, such as a plot, by name."""


class Benchmark(ABC, Generic[S, R]):
    """One is made for each run, and again when the run is resumed."""

    kind: ClassVar[BenchmarkKind]
    settings_type: type[S]
    record_type: type[R]

    def __init__(self, settings: S, seed: int) -> None:
        """Starts nothing, since one is also made just to check the settings."""
        self.settings, self.seed = settings, seed

    @abstractmethod
    def workload(self) -> Workload:
        """Read the inputs. Called once, before all else. Raises InputError."""

    def start(self, rig: "Rig", done: Mapping[str, R]) -> None:
        """Called once the rig is up, unless no item is left. `done` has what an earlier process finished."""

    @abstractmethod
    def do(self, item: "Item[R]") -> Done[R]:
        """After a Fault that is not `lasting` the item gets two more tries. Any other error halts the run."""

    def give_up(self, item: "Item[R]", fault: Fault) -> Done[R]:
        """What an item comes to when its last try has failed. By default the run halts, and can be resumed."""
        raise fault

    @abstractmethod
    def summarise(self, done: Sequence[tuple[ItemResult, R]]) -> Summary:
        """From the saved records alone, in the items' order. For a halted run there are fewer, or none."""

    def close(self) -> None:
        """Called on every path once `start` has been, before the rig closes."""
