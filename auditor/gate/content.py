"""Checks all that a run holds, apart from its seal. It trusts nothing that it can work out again."""

import contextlib
from collections.abc import Iterator, Sequence

from auditor.claims import checker
from auditor.errors import AuditorError
from auditor.gate import documents, holdings
from auditor.gate.problems import Problem
from auditor.gate.rescoring import rescore
from auditor.gate.track2 import examine
from auditor.record import inventory, journal, lines, states
from auditor.record.assessment import Hearing, Reading, assess_reviewer, hear_reviewer, read_attempt
from auditor.record.files import RunFiles
from auditor.record.history import Attempt, History
from auditor.scoring import rubric


def check_content(files: RunFiles, state: str | None = None, keys: Sequence[str] = ()) -> list[Problem]:
    """`state` is where the journal must end, by default the final one. `keys` must appear nowhere."""
    if not files.has(files.journal):
        return [Problem(check="journal", file=files.journal, message="it is missing")]
    try:
        history = journal.replay(lines.read(files.read(files.journal)))
    except ValueError as error:
        return [Problem(check="journal", file=files.journal, message=str(error))]
    if refusals := list(_refusals(files, history, state or states.table().final)):
        return [Problem(check="journal", file=files.journal, message=message) for message in refusals]
    names = inventory.due(files, history)
    problems = [
        *holdings.missing_or_added(files, names),
        *holdings.secrets(files, names, keys),
        *documents.manifests(files, history),
    ]
    for name, digest in history.reported.items():
        if name in names and files.has(name) and files.sha256(name) != digest:
            problems.append(Problem(check="files", file=name, message="it is not the file that the operator wrote"))
    readings: list[Reading] = []
    hearings: list[Hearing] | None = None
    for attempt in history.attempts:
        with _readable(files, attempt.raw_log(files), problems):
            readings.append(read_attempt(files, attempt))
    with _readable(files, next(iter(history.reviewer_logs(files).values()), files.journal), problems):
        hearings = hear_reviewer(files, history)
    found = examine(files, history, readings, hearings or [])
    problems += [*found.archive, *found.sessions, *found.records]
    if hearings is not None and len(readings) == len(history.attempts) and all(map(_scorable, history.archived)):
        result, differences = rescore(files, history, readings, found, assess_reviewer(history, hearings))
        problems += [*differences, *documents.reviews(files, result, readings)]
    else:
        problems.append(Problem(check="scores", file=files.result, message="the evidence cannot be scored again"))
    return list(dict.fromkeys(problems))


@contextlib.contextmanager
def _readable(files: RunFiles, name: str, problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, AuditorError) as error:
        if files.has(name):
            problems.append(Problem(check="receipts", file=name, message=f"it is no session log: {error}"))


def _refusals(files: RunFiles, history: History, state: str) -> Iterator[str]:
    setup = history.setup
    if setup.run_id != files.run_id:
        yield f"it is the journal of {setup.run_id}"
    if history.state != state:
        yield f"the run is in {history.state}, not {state}. `auditor resume {files.run_id}` can finish it"
    if not 1 <= setup.checker_version <= checker.CHECKER_VERSION:
        yield f"claim checker {setup.checker_version} is unknown to this release. Upgrade auditor"
    if not 1 <= setup.rubric_version <= rubric.CURRENT:
        yield f"rubric {setup.rubric_version} is unknown to this release. Upgrade auditor"


def _scorable(attempt: Attempt) -> bool:
    evidence = attempt.evidence
    return any(task.core and not task.skipped for task in evidence.tasks) and all(
        map(evidence.askings_of, evidence.questions)
    )
