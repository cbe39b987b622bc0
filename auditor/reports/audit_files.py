"""Writes all of a run's files that follow from its evidence."""

from collections.abc import Sequence

from auditor.evidence.results import AuditResult
from auditor.record import manifest
from auditor.record.assessment import Hearing, Reading, by_round
from auditor.record.files import RunFiles
from auditor.record.history import History
from auditor.reports import audit_facts, audit_html, audit_review, transcript_markdown


def write_all(
    files: RunFiles, history: History, result: AuditResult, readings: Sequence[Reading], hearings: Sequence[Hearing]
) -> None:
    files.write(files.result, result.model_dump_json(indent=2) + "\n")
    for reading in readings:
        title = f"{files.run_id}: {audit_facts.ROUND_NAMES[reading.attempt.evidence.round]}"
        files.write(
            reading.attempt.transcript(files),
            transcript_markdown.render(reading.transcript, title, reading.review),
        )
    if result.status == "closed":  # a review holds the whole run's result, and is written once
        for round in result.rounds:
            last = by_round(readings)[round.round][-1]
            files.write(
                files.review(round.round),
                audit_review.render(result, round, last.attempt.evidence, last.file),
            )
            files.write(files.manifest(round.round), manifest.render(files, history, round.round))
    files.write(files.report, audit_html.render(result, readings, hearings))
