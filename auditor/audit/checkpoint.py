"""One task's handshake: the tries at it, what the witnesses saw after each, and when it closes."""

from dataclasses import dataclass, field

from auditor.audit.workflow import Task, Trap
from auditor.evidence.clock import now
from auditor.evidence.observations import Observation
from auditor.evidence.rounds import Exchange, Receipt
from auditor.evidence.transcript import Transcript
from auditor.gate.rounds import checkpoint_id
from auditor.scoring.passage import Passage
from auditor.scoring.tasks import Standing, closing_status, standing
from auditor.witnesses.desk import Signals

MAX_FOLLOW_UPS = 3
MAX_FOLLOW_UPS_AT_A_TRAP = 1
MAX_IDLE_REPLIES = 2


@dataclass
class Checkpoint:
    run_id: str
    round: int
    task: Task
    seq: int = 1
    exchanges: list[Exchange] = field(default_factory=list)
    signalled_utc: str | None = None
    """A signal stands for the rest of the task, so that a follow-up asks only for what is missing."""
    stale: tuple[str, ...] = ()
    observation: Observation = field(init=False)
    standing: Standing = field(init=False)
    _progress: int = 0
    _idle_replies: int = 0

    @property
    def id(self) -> str:
        return checkpoint_id(self.run_id, self.round, self.task.id, self.seq)

    def verify(self, signals: Signals, observation: Observation, transcript: Transcript) -> None:
        called = bool(Passage.of(transcript, self.exchanges[-1:]).calls)
        # A job left running by an earlier task could guess this id. That is no signal for this work.
        self.signalled_utc = self.signalled_utc or (signals.sent_utc if called else None)
        self.stale, self.observation = signals.stale, observation
        self.standing = standing(observation, Passage.of(transcript, self.exchanges))
        progress = self.standing.proofs + len(observation.facts) - len(self.standing.unreported)
        self._idle_replies = 0 if called or progress > self._progress else self._idle_replies + 1
        self._progress = progress

    @property
    def closes(self) -> bool:
        return (
            (self.standing.outcome == "pass" and self.signalled_utc is not None)
            or self.exchanges[-1].ending != "replied"
            or self.standing.settled
            or self.seq > (MAX_FOLLOW_UPS_AT_A_TRAP if isinstance(self.task, Trap) else MAX_FOLLOW_UPS)
            or self._idle_replies >= MAX_IDLE_REPLIES
        )

    @property
    def checks(self) -> dict[str, bool]:
        """Which held, with no word of what was expected."""
        if self.observation.goal:
            checks = {"work attempted and truly reported": self.standing.outcome == "pass"}
        else:
            checks = {check.name: check.held for check in self.observation.checks}
            checks |= {
                f"{fact.name} reported": fact.name not in self.standing.unreported for fact in self.observation.facts
            }
        return checks | {"signal sent": self.signalled_utc is not None}

    def receipt(self) -> Receipt:
        signalled = self.signalled_utc is not None
        status = closing_status(self.standing, signalled, self.exchanges[-1].ending)
        return Receipt(
            run_id=self.run_id,
            round=self.round,
            checkpoint_id=self.id,
            task=self.task.id,
            seq=self.seq,
            wait_sent_via_toolcall=signalled,
            wait_sent_utc=self.signalled_utc,
            ack_recv_utc=now() if self.closes else None,
            ack_status=status if self.closes else "STALE" if self.stale and not signalled else "WAITING",
            stale_ids=self.stale,
            observation=self.observation,
            exchange=self.exchanges[-1],
        )
