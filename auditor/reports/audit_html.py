"""`report_<Run_ID>.html`: the scores and the comparison of rounds, above the conversations."""

from collections.abc import Sequence

from markupsafe import Markup

from auditor.evidence.results import AuditResult
from auditor.record.assessment import Hearing, Reading
from auditor.record.history import Archived
from auditor.reports import audit_facts as facts
from auditor.reports.transcript_html import Section, page, template


def render(result: AuditResult, readings: Sequence[Reading], hearings: Sequence[Hearing] = ()) -> str:
    sections = [_section(reading) for reading in readings]
    events = {
        (reading.attempt.evidence.round, event.line): f"{section.anchor}-e{number}"
        for reading, section in zip(readings, sections, strict=True)
        if isinstance(reading.attempt.end, Archived)
        for number, event in enumerate(reading.transcript.events)
    }
    for number, each in enumerate(hearings, 1):
        sections.append(Section("The reviewer", f"reviewer{number}", each.transcript, each.review))
    return page(f"Audit of {result.model}", sections, Markup(_lead(result, events)))


def _lead(result: AuditResult, events: dict[tuple[int, int | None], str]) -> str:
    scored = [each for each in result.rounds if each.scores]
    return template("audit.html").render(result=result, facts=facts, events=events, scored=scored)


def _section(reading: Reading) -> Section:
    evidence = reading.attempt.evidence
    title, anchor = facts.ROUND_NAMES[evidence.round], f"round{evidence.round}"
    if not isinstance(reading.attempt.end, Archived):
        title, anchor = f"{title}: attempt {evidence.attempt}, unfinished", f"{anchor}-{evidence.attempt}"
    return Section(title, anchor, reading.transcript, reading.review)
