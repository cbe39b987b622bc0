"""What passes between a batch and the place where its runs are done: this process, jobs or a cluster."""

from collections.abc import Callable, Iterator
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
    def started(self, order: Order) -> None: ...

    def ended(self, order: Order, outcome: Outcome) -> None: ...


Place = Callable[[Iterator[Order], Clerk], None]


def carry_out(order: Order, listener: Listener | None = None) -> Outcome:
    try:
        return Outcome(work_of(order.kind).run(order.settings, order.files, listener).fault)
    except Exception as error:
        return Outcome(as_fault(error), saved=False)


def here(orders: Iterator[Order], clerk: Clerk, listener: Listener | None = None) -> None:
    """One after another, in this process."""
    for order in orders:
        clerk.started(order)
        outcome = carry_out(order, listener)
        clerk.ended(order, outcome)
        if outcome.interrupted:
            return
