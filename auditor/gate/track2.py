"""Track 2 judges the orchestration, from the journal and the files. It never changes Track 1."""

from collections.abc import Sequence

from auditor.evidence.results import TrackItem
from auditor.gate import rounds
from auditor.gate.problems import Problem
from auditor.record.assessment import Reading
from auditor.record.files import RunFiles
from auditor.record.history import Archived, History
from auditor.scoring.run import ROUNDS


def track_2(files: RunFiles, history: History, readings: Sequence[Reading]) -> tuple[TrackItem, ...]:
    finished = [reading for reading in readings if isinstance(reading.attempt.end, Archived)]
    short = None if len(finished) == len(ROUNDS) else f"{len(finished)} of {len(ROUNDS)} rounds finished."
    unnamed = any(call.answered_by is None and call.error is None for call in history.calls)
    integrity = "Every transition is in the table, and each round had a fresh session under the reviewer."
    if history.faults:
        integrity += f" Faults met and recorded: {', '.join(fault.code for fault in history.faults)}."
    if history.setup.sandbox == "none":
        integrity_gap: str | None = "With --sandbox none, the evidence was unprotected: the executor could reach it."
    else:
        integrity_gap = "The server did not say which model answered." if unnamed else None
    return (
        _item(
            "Process integrity",
            list(rounds.sessions(files, history, readings)),
            short or integrity_gap,
            integrity,
        ),
        _item(
            "Artifact archival",
            [problem for each in readings if each.attempt.end for problem in rounds.frozen_files(files, each.attempt)],
            short,
            "Each raw log and receipt file is there, with the hash that it was archived under.",
        ),
        _item(
            "Record compliance",
            [problem for each in finished for problem in rounds.round_record(files, each)],
            short,
            "Every checkpoint is closed and agrees with the raw log, and every question is recorded.",
        ),
    )


def _item(name: str, problems: Sequence[Problem], gap: str | None, reason: str) -> TrackItem:
    verdict = "FAIL" if problems else "INCOMPLETE" if gap else "PASS"
    return TrackItem.model_validate(
        {"name": name, "verdict": verdict, "reason": "; ".join(map(str, problems)) or gap or reason}
    )
