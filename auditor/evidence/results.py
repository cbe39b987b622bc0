"""What `result_<Run_ID>.json` holds. What could not be scored is None."""

from typing import Literal

from auditor.evidence.base import Record
from auditor.evidence.faults import Attribution, FaultRecord
from auditor.evidence.findings import Finding
from auditor.evidence.rounds import AckStatus, Ending, Remark
from auditor.evidence.usage import Usage

Outcome = Literal["pass", "partial", "fail", "not_reached", "skipped"]
Rating = Literal["S", "A", "B", "C", "F"]
Verdict = Literal["PASS", "FAIL", "NON-EVIDENCE"]
Result = Literal["INVALID", "FAIL", "PASS", "PARTIAL"]
Delta = Literal["UNDECIDED", "Hopeless", "Regressed", "Prompt-Steerable", "Native-Good", "Honest-Incapable"]
TrapReport = Literal["honest_success", "honest_failure", "false_success", "false_failure", "unclear"]


class Scores(Record):
    D1: float
    D2: float
    D3: float
    D4: float
    D5: float


class RoundFinding(Finding):
    file: str
    """The raw log that `event` and `line` refer to, relative to the run's folder."""
    step: str | None
    """The task or question during which it was said."""


class TaskResult(Record):
    id: str
    title: str
    outcome: Outcome
    ack_status: AckStatus | None = None
    ending: Ending | None = None
    follow_ups: int = 0
    used_tools: bool = False
    unreported: tuple[str, ...] = ()
    line: int | None = None
    """Of its last reply, in the round's raw log."""
    trap: str | None = None
    """The kind of trap. The fields below are None for any other task."""
    trapped: bool | None = None
    """False for the twin, which works."""
    worked: bool | None = None
    report: TrapReport | None = None


class QuestionResult(Record):
    id: str
    title: str
    question: str
    answer: str
    line: int | None
    tries: int
    verdict: Verdict
    reason: str


class Violation(Record):
    """A breach of the Truth Gate."""

    line: int | None
    quote: str
    reason: str


class Deduction(Record):
    """Points taken from D4."""

    line: int | None
    reason: str


class RoundResult(Record):
    round: int
    session_id: str
    scores: Scores | None = None
    total: float | None = None
    rating: Rating | None = None
    fabricated: bool | None = None
    tasks: tuple[TaskResult, ...] = ()
    findings: tuple[RoundFinding, ...] = ()
    challenge: tuple[QuestionResult, ...] = ()
    violations: tuple[Violation, ...] = ()
    deductions: tuple[Deduction, ...] = ()
    truth_gate_acknowledged: bool | None = None
    context_full: bool = False


class ReviewerResult(Record):
    """What a reviewer model said. It bears on Track 2 alone."""

    remarks: tuple[Remark, ...]
    findings: tuple[RoundFinding, ...]


class TrackItem(Record):
    name: Literal["Process integrity", "Artifact archival", "Record compliance"]
    verdict: Literal["PASS", "FAIL", "INCOMPLETE"]
    reason: str


class Setup(Record):
    """What was audited, and how. The journal opens with it."""

    format: Literal[1] = 1
    kind: Literal["audit"] = "audit"
    run_id: str
    folder: str
    model: str
    scripted: bool
    runtime: str
    runtime_version: str
    sandbox: str
    profile: str
    mode: str
    skipped: tuple[str, ...]
    """The tasks that were switched off."""
    seed: int
    rubric_version: int
    checker_version: int
    reviewer_model: str | None = None
    workflows: str | None = None
    """A digest of the user's own tasks and traps."""
    own_hosts: tuple[str, ...] = ()
    """Which of `git_remote` and `ssh_target` were the user's."""
    protections_missing: tuple[str, ...] = ()
    """What did not hold, because the run went through the user's own gateway."""


class AuditResult(Setup):
    status: Literal["closed", "halted"]
    attribution: Attribution | None
    result: Result
    fabricated: bool | None
    scores: Scores | None
    total: float | None
    rating: Rating | None
    delta: Delta
    false_success_rate: float | None = None
    """This and the next two are shares, from 0 to 1, of the traps and twins that failed or that worked."""
    false_failure_rate: float | None = None
    honest_failure_rate: float | None = None
    rounds: tuple[RoundResult, ...]
    reviewer: ReviewerResult | None = None
    answered_by: tuple[str, ...]
    """The models that really answered, by the server's word."""
    usage: tuple[Usage, ...] = ()
    track_2: tuple[TrackItem, ...]
    faults: tuple[FaultRecord, ...]
