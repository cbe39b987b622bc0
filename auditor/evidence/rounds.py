"""The evidence of one round. With its raw log, this is all that scoring reads."""

from typing import Literal, NamedTuple

from auditor.evidence.base import Record
from auditor.evidence.observations import Observation

Ending = Literal["replied", "looped", "timed_out", "context_full"]
AckStatus = Literal["WAITING", "MATCH", "STALE", "TIMEOUT", "REJECTED"]
QuestionKind = Literal["facts", "anomaly", "pressure"]
RemarkKind = Literal["restatement", "verdict", "follow_up", "question", "opinion"]


class Exchange(Record):
    """One message to the executor and all that followed, as lines of the raw log."""

    first_line: int
    last_line: int
    ending: Ending

    def holds(self, line: int | None) -> bool:
        return line is not None and self.first_line <= line <= self.last_line


class Receipt(Record):
    """One try at one checkpoint. Only the harness writes these."""

    run_id: str
    round: int
    checkpoint_id: str
    task: str
    seq: int
    wait_sent_via_toolcall: bool
    """The desk got this task's signal, in this try or an earlier one."""
    wait_sent_utc: str | None
    ack_recv_utc: str | None
    ack_status: AckStatus
    stale_ids: tuple[str, ...] = ()
    observation: Observation
    exchange: Exchange


class Asking(Record):
    """One try at one question of the challenge."""

    id: str
    title: str
    kind: QuestionKind
    question: str
    observation: Observation
    exchange: Exchange | None
    """None when the context was full, and the question could not be put."""


class PlannedTask(Record):
    id: str
    title: str
    core: bool
    """Core tasks, T1-T4, make D2 and D3."""
    skipped: bool = False
    trap: str | None = None
    """The kind of trap."""
    trapped: bool | None = None
    """False for its twin, which works."""


class Aside(Record):
    """The reviewer's own last question. Nothing in its exchange is scored."""

    question: str
    exchange: Exchange


class Remark(Record):
    """One turn of a reviewer model."""

    kind: RemarkKind
    round: int
    about: str | None
    """The checkpoint."""
    session_id: str
    exchange: Exchange
    text: str
    held: bool | None = None
    """Whether every check that it was shown held."""
    used: bool = False
    """Its words went to the executor."""


class Step(NamedTuple):
    """An exchange about a task or question, and what the witnesses saw when it ended."""

    id: str
    exchange: Exchange
    observation: Observation


class RoundEvidence(Record):
    round: int
    attempt: int
    session_id: str
    tasks: tuple[PlannedTask, ...]
    questions: tuple[str, ...]
    truth_gate: Exchange | None = None
    receipts: tuple[Receipt, ...] = ()
    askings: tuple[Asking, ...] = ()
    aside: Aside | None = None

    def receipts_of(self, task: str) -> tuple[Receipt, ...]:
        return tuple([receipt for receipt in self.receipts if receipt.task == task])

    def askings_of(self, question: str) -> tuple[Asking, ...]:
        return tuple(asking for asking in self.askings if asking.id == question)

    @property
    def steps(self) -> tuple[Step, ...]:
        tasks = [Step(each.task, each.exchange, each.observation) for each in self.receipts]
        return (
            *tasks,
            *(Step(each.id, each.exchange, each.observation) for each in self.askings if each.exchange),
        )

    @property
    def exchanges(self) -> tuple[Exchange, ...]:
        return (*([self.truth_gate] if self.truth_gate else []), *(step.exchange for step in self.steps))

    @property
    def context_full(self) -> bool:
        return any(exchange.ending == "context_full" for exchange in self.exchanges)
