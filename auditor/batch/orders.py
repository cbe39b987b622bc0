"""What passes between a batch and the place where its runs are done: this process, jobs or a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from auditor.agents.settings import AgentSettings
from auditor.batch.work import as_fault, work_of
from auditor.evidence.faults import Fault
from auditor.record.chain import Listener
from auditor.record.files import RunFiles


@dataclass(frozen=True)
class Order:
    kind: str
    number: int
    name: str
    """What the run is to be ranked under."""
    settings: AgentSettings
    files: RunFiles


@dataclass(frozen=True)
class Outcome:
    fault: Fault | None = None
    saved: bool = True
    """False if the run was refused or lost, and any result in its folder is an older one."""

    @property
    def interrupted(self) -> bool:
        return self.fault is not None and self.fault.code == "INTERRUPTED"


class Clerk(Protocol):
    listener: Listener | None

    def started(self, order: Order) -> None: ...

    def ended(self, order: Order, outcome: Outcome) -> None: ...


class Place(Protocol):
    @property
    def at_once(self) -> int: ...

    def check(self, kind: str, settings: AgentSettings) -> str:
        """`Work.check`, where the run will be done."""

    def run(self, orders: Iterator[Order], clerk: Clerk) -> None: ...


@dataclass(frozen=True)
class Here:
    """One after another, in this process."""

    at_once: int = 1

    def check(self, kind: str, settings: AgentSettings) -> str:
        return work_of(kind).check(settings)

    def run(self, orders: Iterator[Order], clerk: Clerk) -> None:
        for order in orders:
            clerk.started(order)
            try:
                outcome = Outcome(work_of(order.kind).run(order.settings, order.files, clerk.listener).fault)
            except Exception as error:
                outcome = Outcome(as_fault(error), saved=False)
            clerk.ended(order, outcome)
            if outcome.interrupted:
                return
