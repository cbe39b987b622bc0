"""Checks all that a run holds, apart from its seal. It trusts nothing that it can work out again."""

import re
from collections.abc import Iterator, Sequence

from auditor.claims import checker
from auditor.errors import AuditorError
from auditor.gate import documents, rounds
from auditor.gate.problems import Problem
from auditor.gate.rescoring import rescore
from auditor.record import inventory, journal, lines, states
from auditor.record.assessment import Reading, read_attempt
from auditor.record.files import RunFiles
from auditor.record.history import Archived, Attempt, History
from auditor.scoring import rubric

SHORTEST_KEY = 16
"""A shorter value is a stand-in such as `placeholder`, which a report may hold by chance."""
# Fixed, and narrower than what is masked before saving, so that better masking cannot block an older run.
_PROVIDER_KEY = re.compile(
    rb"(?<![A-Za-z0-9])(?:sk-(?=[\w-]{0,80}\d)(?=[\w-]{0,200}[A-Za-z0-9]{12})[\w-]{32}"
    rb"|(?:gsk_|xai-|hf_|ghp_)[A-Za-z0-9]{34}|AIza[\w-]{35})"
)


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
    problems = [*_files(files, names), *_secrets(files, names, keys), *documents.manifests(files, history)]
    for name, digest in history.reported.items():
        if name in names and files.has(name) and files.sha256(name) != digest:
            problems.append(Problem(check="files", file=name, message="it is not the file that the operator wrote"))
    readings: list[Reading] = []
    for attempt in history.attempts:
        problems += rounds.frozen_files(files, attempt)
        try:
            readings.append(read_attempt(files, attempt))
        except (OSError, ValueError, AuditorError) as error:
            if files.has(name := attempt.raw_log(files)):
                problems.append(Problem(check="receipts", file=name, message=f"it is no session log: {error}"))
    problems += rounds.sessions(files, history, readings)
    for reading in readings:
        if isinstance(reading.attempt.end, Archived):
            problems += rounds.round_record(files, reading)
    if len(readings) == len(history.attempts) and all(map(_scorable, history.archived)):
        result, differences = rescore(files, history, readings)
        problems += [*differences, *documents.reviews(files, result, readings)]
    else:
        problems.append(Problem(check="scores", file=files.result, message="the evidence cannot be scored again"))
    return list(dict.fromkeys(problems))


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


def _files(files: RunFiles, names: Sequence[str]) -> Iterator[Problem]:
    for name in names:
        if not files.has(name):
            yield Problem(check="files", file=name, message="it is missing")
        elif any(each.is_symlink() for each in inventory.path_parts(files, name)):
            yield Problem(check="files", file=name, message="it is behind a link, so it may lie outside the run")
    for name in sorted(set(inventory.present(files)) - {*names, files.seal, files.signature}):
        yield Problem(check="files", file=name, message="it bears the run's id, and is not one of its files")


def _secrets(files: RunFiles, names: Sequence[str], keys: Sequence[str]) -> Iterator[Problem]:
    for name in names:
        data = files.read(name) if files.has(name) else b""
        found = _PROVIDER_KEY.search(data)
        places = [
            found.start() if found else -1,
            *(data.find(key.encode()) for key in keys if len(key) >= SHORTEST_KEY),
        ]
        if (place := max(places)) >= 0:
            line = data.count(b"\n", 0, place) + 1
            yield Problem(check="secrets", file=name, message=f"line {line} holds a provider key")
