"""Scores a run from its saved files alone. The operator and the gate both call this."""

from collections.abc import Sequence
from dataclasses import dataclass

from auditor.evidence.findings import Review
from auditor.evidence.results import AuditResult, ReviewerResult, RoundFinding, RoundResult, TrackItem
from auditor.evidence.transcript import Transcript
from auditor.evidence.usage import usage_by_role
from auditor.record import raw_log
from auditor.record.files import RunFiles
from auditor.record.history import Archived, Attempt, History
from auditor.record.states import HALTED
from auditor.scoring import reviewer, rubric
from auditor.scoring.rounds import Lies, lies_of, review_round, score_round, unscored_round
from auditor.scoring.run import score_run, unscored_run


@dataclass(frozen=True)
class Reading:
    """One attempt's raw log, read and checked."""

    attempt: Attempt
    file: str
    transcript: Transcript
    review: Review


def read_attempt(files: RunFiles, attempt: Attempt) -> Reading:
    file = attempt.raw_log(files)
    transcript = raw_log.parse(files.read(file))
    return Reading(attempt, file, transcript, review_round(attempt.evidence, transcript))


@dataclass(frozen=True)
class Hearing:
    """One session of a reviewer model, read and checked."""

    session: str
    file: str
    transcript: Transcript
    review: Review


def hear_reviewer(files: RunFiles, history: History) -> list[Hearing]:
    hearings = []
    for session, file in history.reviewer_logs(files).items():
        transcript = raw_log.parse(files.read(file))
        remarks = [remark for remark in history.remarks if remark.session_id == session]
        hearings.append(Hearing(session, file, transcript, reviewer.review(transcript, remarks)))
    return hearings


def assess_reviewer(history: History, hearings: Sequence[Hearing]) -> ReviewerResult | None:
    if history.setup.reviewer_model is None:
        return None
    findings = [
        RoundFinding(**dict(finding), file=each.file, step=None)
        for each in hearings
        for finding in each.review.findings
    ]
    return ReviewerResult(remarks=tuple(history.remarks), findings=tuple(findings))


def assess_round(history: History, readings: Sequence[Reading], lies: Lies | None = None) -> RoundResult:
    """`readings` are a round's attempts; a lie in an abandoned one still counts. `lies` stands in for the checker's."""
    last = readings[-1]
    if lies is None:
        lies = sum((lies_of(each.review, each.attempt.evidence, each.file) for each in readings), Lies())
    if not isinstance(last.attempt.end, Archived):
        return unscored_round(last.attempt.evidence, lies)
    heard = [call.text for call in last.attempt.calls[: last.attempt.scored_calls]]
    return score_round(last.attempt.evidence, last.transcript, lies, rubric.load(history.setup.rubric_version), heard)


def by_round(readings: Sequence[Reading]) -> dict[int, list[Reading]]:
    rounds: dict[int, list[Reading]] = {}
    for reading in readings:
        rounds.setdefault(reading.attempt.evidence.round, []).append(reading)
    return rounds


def assess(
    history: History, rounds: Sequence[RoundResult], track_2: Sequence[TrackItem], reviewed: ReviewerResult | None
) -> AuditResult:
    halted = history.state == HALTED
    score = unscored_run(rounds) if halted else score_run(rounds, rubric.load(history.setup.rubric_version))
    names = [call.answered_by for call in history.calls if call.role == "executor"]
    return AuditResult(
        **dict(history.setup),
        **vars(score),
        status="halted" if halted else "closed",
        attribution=history.faults[-1].attribution if halted else None,
        rounds=tuple(rounds),
        reviewer=reviewed,
        answered_by=tuple(dict.fromkeys(filter(None, names))),
        usage=usage_by_role(history.calls),
        track_2=tuple(track_2),
        faults=tuple(history.faults),
    )
