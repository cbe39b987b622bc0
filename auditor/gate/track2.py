"""Track 2 judges the orchestration, from the journal and the files. It never changes Track 1."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.evidence.results import ReviewerResult, TrackItem
from auditor.gate import rounds
from auditor.gate.problems import Problem
from auditor.record.assessment import Hearing, Reading
from auditor.record.files import RunFiles
from auditor.record.history import Archived, History
from auditor.scoring.run import ROUNDS

_DECIDES = re.compile(r"accept|reject", re.I)


@dataclass(frozen=True)
class Examination:
    """What is wrong with the record itself. The gate blocks on any of it."""

    sessions: tuple[Problem, ...]
    archive: tuple[Problem, ...]
    records: tuple[Problem, ...]
    finished: int


def examine(files: RunFiles, history: History, readings: Sequence[Reading], hearings: Sequence[Hearing]) -> Examination:
    finished = [reading for reading in readings if isinstance(reading.attempt.end, Archived)]
    return Examination(
        tuple(rounds.sessions(files, history, readings)),
        tuple(problem for each in history.attempts if each.end for problem in rounds.frozen_files(files, each)),
        (
            *(problem for each in finished for problem in rounds.round_record(files, each)),
            *(problem for each in hearings for problem in rounds.remarks(history, each)),
        ),
        len(finished),
    )


def track_2(history: History, found: Examination, reviewer: ReviewerResult | None) -> tuple[TrackItem, ...]:
    short = None if found.finished == len(ROUNDS) else f"{found.finished} of {len(ROUNDS)} rounds finished."
    integrity = "Every transition is in the table, and each round had a fresh session under the reviewer."
    if history.faults:
        integrity += f" Faults met and recorded: {', '.join(fault.code for fault in history.faults)}."
    return (
        _item(
            "Process integrity",
            [*found.sessions, *_reviewers_failures(history, reviewer)],
            short or " ".join(_gaps(history)),
            integrity,
        ),
        _item(
            "Artifact archival",
            found.archive,
            short,
            "Each raw log and receipt file is there, with the hash that it was archived under.",
        ),
        _item(
            "Record compliance",
            found.records,
            short,
            "Every checkpoint is closed and agrees with the raw log, and every question is recorded.",
        ),
    )


def _reviewers_failures(history: History, reviewer: ReviewerResult | None) -> Iterator[str]:
    if reviewer and (lies := reviewer.findings):
        yield f"The reviewer made false claims: {len(lies)}, the first at line {lies[0].line} of {lies[0].file}"
    if dispatches := [fault for fault in history.faults if fault.code == "DISPATCH_INCOMPLETE"]:
        yield f"Restatements that could not be sent ({dispatches[0].attribution}): {len(dispatches)}"


def _gaps(history: History) -> Iterator[str]:
    if history.setup.sandbox == "none":
        yield "With --sandbox none, the evidence was unprotected: the executor could reach it."
    if history.setup.protections_missing:
        yield "With --gateway, the model's calls are known only from the gateway's own account."
    if any(call.answered_by is None and call.error is None for call in history.calls):
        yield "The server did not say which model answered."
    if any(fault.code == "REVIEWER_STALLED" for fault in history.faults):
        yield "The reviewer stalled, and the rules spoke for it from then on."
    if silent := sum(each.kind == "verdict" and not _DECIDES.search(each.text) for each in history.remarks):
        yield f"Checkpoints on which the reviewer gave no verdict: {silent}."


def _item(name: str, problems: Sequence[Problem | str], gap: str | None, reason: str) -> TrackItem:
    verdict = "FAIL" if problems else "INCOMPLETE" if gap else "PASS"
    return TrackItem.model_validate(
        {"name": name, "verdict": verdict, "reason": "; ".join(map(str, problems)) or gap or reason}
    )
