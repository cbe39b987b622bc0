"""What a journal says has happened. The operator, the gate and `resume` all know a run only through this."""

from dataclasses import dataclass, field
from typing import Any

from auditor.evidence.base import Record
from auditor.evidence.calls import ModelCall
from auditor.evidence.faults import FaultRecord
from auditor.evidence.results import Setup
from auditor.evidence.rounds import Aside, Asking, Exchange, Receipt, Remark, RoundEvidence
from auditor.record import states
from auditor.record.files import RunFiles


class Move(Record):
    source: str
    trigger: str
    dest: str


class Spawned(Record):
    role: str
    key: str
    id: str
    depth: int
    parent: str | None = None


class Archived(Record):
    """The SHA-256 of a finished round's raw log and receipts, by name."""

    files: dict[str, str]


class Abandoned(Record):
    """The same for an attempt that broke off, under the names that they are moved to."""

    files: dict[str, str]


class Reported(Record):
    """The same for the files that follow from the evidence."""

    files: dict[str, str]


EVENTS: dict[str, type[Record]] = {
    "start": Setup,
    "transition": Move,
    "session": Spawned,
    "model_call": ModelCall,
    "round": RoundEvidence,
    "truth_gate": Exchange,
    "receipt": Receipt,
    "question": Asking,
    "aside": Aside,
    "remark": Remark,
    "archived": Archived,
    "abandoned": Abandoned,
    "reported": Reported,
    "fault": FaultRecord,
}
_ONLY_IN = {
    "round": ("SPAWN_EXECUTOR",),
    "truth_gate": ("SPAWN_EXECUTOR",),
    "receipt": ("ACK", "FOLLOW_UP"),
    "question": ("CHALLENGE",),
    "aside": ("CHALLENGE",),
    "remark": ("ASSIGN", "VERIFY", "CHALLENGE"),
    "archived": ("ARCHIVE",),
    "reported": ("REPORT",),
}


def reviewer_log(files: RunFiles, session: str) -> str:
    return f"raw_logs/raw_{files.run_id}_reviewer_{session}.jsonl"


@dataclass
class Attempt:
    evidence: RoundEvidence
    calls: list[ModelCall] = field(default_factory=list)
    """The executor's."""
    scored_calls: int = 0
    """How many of them came before the reviewer's own question."""
    end: Archived | Abandoned | None = None

    def _place(self, files: RunFiles, name: str) -> str:
        aside = isinstance(self.end, Abandoned)
        return files.set_aside(name, self.evidence.round, self.evidence.attempt) if aside else name

    def raw_log(self, files: RunFiles) -> str:
        return self._place(files, files.raw_log(self.evidence.round, self.evidence.session_id))

    def receipts(self, files: RunFiles) -> str:
        return self._place(files, files.receipts(self.evidence.round))

    def transcript(self, files: RunFiles) -> str:
        return self._place(files, files.transcript(self.evidence.round, self.evidence.session_id))


@dataclass
class History:
    setup: Setup
    state: str = field(default_factory=lambda: states.table().initial)
    sessions: list[Spawned] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)
    faults: list[FaultRecord] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    reported: dict[str, str] = field(default_factory=dict)

    @property
    def archived(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if isinstance(attempt.end, Archived)]

    @property
    def open_attempt(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts and self.attempts[-1].end is None else None

    def attempts_at(self, round: int) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.evidence.round == round]

    def reviewer_logs(self, files: RunFiles) -> dict[str, str]:
        """By session. A reviewer has one only when a model plays it."""
        played = [each.id for each in self.sessions if each.role == "reviewer" and self.setup.reviewer_model]
        return {session: reviewer_log(files, session) for session in played}

    def holds(self, condition: str | None) -> bool:
        """The conditions that the table of transitions may name."""
        counts = {
            None: (0, 1, 2),
            "nothing_archived": (0,),
            "one_round_archived": (1,),
            "a_round_is_left": (0, 1),
            "both_rounds_archived": (2,),
        }
        return len(self.archived) in counts[condition]

    def apply(self, event: str, data: Record) -> None:
        """Raises ValueError for an entry that cannot follow the ones before it."""
        if self.state == states.table().final or self.state not in _ONLY_IN.get(event, (self.state,)):
            raise ValueError(f"a {event} entry cannot come in the state {self.state}")
        match data:
            case Move():
                row = states.table().find(data.source, data.trigger, data.dest)
                if data.source != self.state or row is None or not self.holds(row.when):
                    raise ValueError(f"{self.state} cannot move to {data.dest} by {data.trigger}")
                self.state = data.dest
            case Spawned():
                self.sessions.append(data)
            case FaultRecord():
                self.faults.append(data)
            case Remark():
                self.remarks.append(data)
            case Reported():
                self.reported = data.files
            case ModelCall():
                self.calls.append(data)
                if self.open_attempt and data.role == "executor":
                    self.open_attempt.calls.append(data)
            case RoundEvidence():
                due = (len(self.archived) + 1, len(self.attempts_at(data.round)) + 1)
                if (
                    self.open_attempt
                    or (data.round, data.attempt) != due
                    or data.exchanges
                    or data.askings
                    or data.aside
                ):
                    raise ValueError(f"round {data.round}, attempt {data.attempt} is out of turn")
                self.attempts.append(Attempt(data))
            case _:
                self._extend_attempt(event, data)

    def _extend_attempt(self, event: str, data: Record) -> None:
        attempt = self.open_attempt
        if attempt is None or isinstance(data, Setup):
            raise ValueError(f"a {event} entry belongs to no round")
        evidence = attempt.evidence
        update: dict[str, Any] = {}
        match data:
            case Exchange():
                update["truth_gate"] = data
            case Receipt():
                update["receipts"] = (*evidence.receipts, data)
            case Asking():
                update["askings"] = (*evidence.askings, data)
            case Aside():
                update["aside"] = data
            case Archived() | Abandoned():
                attempt.end = data
        if isinstance(data, Exchange | Receipt | Asking):
            attempt.scored_calls = len(attempt.calls)
        attempt.evidence = evidence.model_copy(update=update)
