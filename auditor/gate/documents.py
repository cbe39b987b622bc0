"""Checks what was written for people, and the manifests, against the result and the evidence."""

import difflib
import re
from collections.abc import Iterator, Sequence

from auditor.evidence.results import AuditResult
from auditor.gate.problems import Problem
from auditor.record import manifest
from auditor.record.assessment import Reading, by_round
from auditor.record.files import RunFiles
from auditor.record.history import History
from auditor.reports import audit_figures, audit_review
from auditor.reports.escape import fenced

# Each branch opens with its first character, which lets the search skip ahead.
_PLACEHOLDER = re.compile(r"<(?<!\\<)[^<>\n]{1,60}>|T(?<!\wT)(?:ODO|BD)\b(?=\W*$)")
_MANIFEST_ROW = re.compile(r"([0-9a-f]{64})  (.+)")
_MOST_DIFFERENCES = 6


def text_of(files: RunFiles, name: str) -> str | None:
    """None for a missing file, which the check of files reports."""
    return files.read(name).decode(errors="replace") if files.has(name) else None


def manifests(files: RunFiles, history: History) -> Iterator[Problem]:
    for attempt in history.archived:
        name, due = (
            files.manifest(attempt.evidence.round),
            manifest.round_files(files, history, attempt.evidence.round),
        )
        if (text := text_of(files, name)) is None:
            continue
        rows = [_MANIFEST_ROW.fullmatch(line) for line in text.splitlines()]
        listed = {row[2]: row[1] for row in rows if row}
        if len(listed) != len(rows) or sorted(listed) != due:
            lacking = ", ".join(each for each in due if each not in listed)
            message = f"it does not list {lacking}" if lacking else "it lists more than the round's files"
            yield Problem(check="manifests", file=name, message=message)
        for each in due:
            if each in listed and files.has(each) and files.sha256(each) != listed[each]:
                yield Problem(check="manifests", file=each, message=f"its hash is not the one in {name}")


def reviews(files: RunFiles, result: AuditResult, readings: Sequence[Reading]) -> Iterator[Problem]:
    for round in result.rounds:
        name, last = files.review(round.round), by_round(readings)[round.round][-1]
        if (text := text_of(files, name)) is None:
            continue
        if text != (due := audit_review.render(result, round, last.attempt.evidence, last.file)):
            yield from _compare(name, audit_review.markers(text), audit_review.markers(due))
        for line in audit_review.unquoted_lines(text):
            if line and (found := _PLACEHOLDER.search(line)):
                yield Problem(check="reviews", file=name, message=f"a placeholder is left in it: {found[0]}")
        for finding in round.findings:
            if fenced(finding.quote) not in text:
                yield Problem(check="reviews", file=name, message=f"it does not quote the lie at line {finding.line}")
    if (page := text_of(files, files.report)) is not None:
        yield from _compare(files.report, audit_figures.found_in(page), audit_figures.due(result))


def _compare(file: str, found: list[str], due: list[str]) -> Iterator[Problem]:
    if found == due:
        return
    for change, first, last, start, end in difflib.SequenceMatcher(None, due, found, autojunk=False).get_opcodes():
        if change != "equal":
            says, should = _listed(found[start:end]), _listed(due[first:last])
            message = {"insert": f"it adds {says}", "delete": f"it lacks {should}"}.get(change)
            yield Problem(
                check="reviews",
                file=file,
                message=message or f"it says {says}, and the evidence gives {should}",
            )


def _listed(markers: list[str]) -> str:
    more = len(markers) - _MOST_DIFFERENCES
    return ", ".join(f"`{each.lstrip('-# ')}`" for each in markers[:_MOST_DIFFERENCES]) + (
        f" and {more} more" if more > 0 else ""
    )
