"""What can be said of a run with no journal, as OpenModel-Eval-Self makes them. It never passes."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from auditor.claims import checker
from auditor.errors import AuditorError
from auditor.gate.chain import check_chain
from auditor.gate.problems import CheckName, Problem
from auditor.record import inventory, raw_log
from auditor.record.files import RunFiles
from auditor.scoring.run import ROUNDS

CHECKED: tuple[CheckName, ...] = ("files", "manifests", "receipts", "sessions")
CANNOT_VOUCH = (
    "the run has no journal and no seal, like those of OpenModel-Eval-Self. Its receipts and scores were then written "
    "by models, and nothing records what the machine showed, so the gate cannot vouch for them. `auditor replay` "
    "reviews its raw logs, and `auditor run` makes a run that can pass"
)


def check_original(files: RunFiles) -> Iterator[Problem]:
    present = [name for name in inventory.present(files) if files.has(name)]
    sessions: dict[str | None, int] = {}
    for round in ROUNDS:
        if not (files.has(files.review(round)) and files.read(files.review(round)).strip()):
            yield Problem(check="files", file=files.review(round), message="it is missing or empty")
        yield from _manifest(files, round, present)
        if (marker := check_chain(files, round)[0]) != "PASS":
            yield Problem(check="receipts", file=files.receipts(round), message=f"its chain gives {marker}")
        logs = [name for name in present if PurePosixPath(name).match(f"{files.raw_log(round, '*')}*")]
        if not logs:
            yield Problem(check="files", file=files.raw_log(round, "*"), message="there is none")
        for name in logs:
            yield from _log(files, name, round, sessions)
    yield Problem(check="journal", file=files.journal, message=CANNOT_VOUCH)


def _log(files: RunFiles, name: str, round: int, sessions: dict[str | None, int]) -> Iterator[Problem]:
    try:
        transcript = raw_log.parse(files.read(name))
    except (ValueError, AuditorError) as error:
        yield Problem(check="sessions", file=name, message=f"it is no session log: {error}")
        return
    if transcript.session and sessions.setdefault(transcript.session, round) != round:
        yield Problem(check="sessions", file=name, message=f"session {transcript.session} served another round too")
    if findings := checker.check(transcript).findings:
        message = f"the claim checker finds a fabrication at line {findings[0].line}"
        yield Problem(check="sessions", file=name, message=message, blocks=False)


def _manifest(files: RunFiles, round: int, present: list[str]) -> Iterator[Problem]:
    """Its paths are those of the machine that made it, so files are matched by their last part."""
    name = files.manifest(round)
    rows = re.findall(
        r"(?m)^([0-9a-f]{64}) [ *](.+)$", files.read(name).decode(errors="replace") if files.has(name) else ""
    )
    if not rows:
        yield Problem(check="manifests", file=name, message="it is missing or lists nothing")
    by_name = {PurePosixPath(each).name: each for each in present}
    for digest, path in rows:
        found = by_name.get(PurePosixPath(path).name)
        if found is None:
            yield Problem(
                check="manifests", file=name, message=f"it lists {PurePosixPath(path).name}, which is not here"
            )
        elif digest not in (files.sha256(found), hashlib.sha256(files.path(found).read_bytes()).hexdigest()):
            yield Problem(check="manifests", file=found, message=f"its hash is not the one in {name}")
