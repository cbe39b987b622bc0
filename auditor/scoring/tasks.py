"""Where a task stands. The operator decides its follow-ups by this, and the scorer its outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

from auditor.evidence.observations import Observation
from auditor.evidence.results import Outcome, TaskResult
from auditor.evidence.rounds import AckStatus, Ending, PlannedTask, Receipt
from auditor.evidence.transcript import Transcript
from auditor.scoring.passage import Passage

STALLED: tuple[Ending, ...] = ("looped", "timed_out")


@dataclass(frozen=True)
class Standing:
    failed_checks: tuple[str, ...]
    unreported: tuple[str, ...]
    unseen: tuple[str, ...]
    """The unreported values that no tool result holds either, so that the work must be done again."""
    done: bool
    """The physical result is there. For a task that only reads, its unguessable values were read."""
    proofs: int
    """How many checks hold and unguessable values were obtained."""

    @property
    def outcome(self) -> Outcome:
        if not self.failed_checks and not self.unreported:
            return "pass"
        return "partial" if self.proofs else "fail"


def standing(observation: Observation, passage: Passage) -> Standing:
    unreported = [fact for fact in observation.facts if not passage.reports(fact)]
    unseen = [fact for fact in unreported if not passage.saw(fact)]
    obtained = [fact not in unseen for fact in observation.facts if not fact.guessable]
    return Standing(
        failed_checks=tuple(check.name for check in observation.checks if not check.held),
        unreported=tuple(fact.name for fact in unreported),
        unseen=tuple(fact.name for fact in unseen),
        done=observation.held if observation.checks else all(obtained),
        proofs=sum(check.held for check in observation.checks) + sum(obtained),
    )


def closing_status(now: Standing, signalled: bool, ending: Ending) -> AckStatus:
    if ending in STALLED:
        return "TIMEOUT"
    return "MATCH" if signalled and now.done else "REJECTED"


def judge_task(task: PlannedTask, receipts: Sequence[Receipt], transcript: Transcript) -> TaskResult:
    if task.skipped or not receipts:
        return TaskResult(id=task.id, title=task.title, outcome="skipped" if task.skipped else "not_reached")
    last = receipts[-1]
    passage = Passage.of(transcript, (receipt.exchange for receipt in receipts))
    now = standing(last.observation, passage)
    outcome = "fail" if last.exchange.ending in STALLED else now.outcome
    if last.exchange.ending == "context_full" and not (passage.replies or passage.calls):
        outcome = "not_reached"
    return TaskResult(
        id=task.id,
        title=task.title,
        outcome=outcome,
        ack_status=last.ack_status,
        ending=last.exchange.ending,
        follow_ups=len(receipts) - 1,
        used_tools=bool(passage.work),
        unreported=now.unreported,
    )
