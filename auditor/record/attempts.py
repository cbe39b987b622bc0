"""Sets an unfinished attempt's evidence aside, so that the round can begin afresh and nothing is lost."""

from pathlib import Path

from auditor.record import lines
from auditor.record.history import Abandoned
from auditor.record.journal import Journal


def abandon_open(journal: Journal) -> None:
    """Safe to call again after a crash at any point in it."""
    files, attempt = journal.files, journal.history.open_attempt
    for session, name in journal.history.reviewer_logs(files).items():
        _mend(files.path(name), session)
    if attempt is None:
        return
    hashes = {}
    for name in (attempt.raw_log(files), attempt.receipts(files)):
        aside = files.set_aside(name, attempt.evidence.round, attempt.evidence.attempt)
        target = files.path(aside)
        target.parent.mkdir(parents=True, exist_ok=True)
        if files.path(name).exists():
            files.path(name).replace(target)
        _mend(target, attempt.evidence.session_id if name == attempt.raw_log(files) else None)
        hashes[aside] = files.sha256(aside)
    journal.write(Abandoned(files=hashes))


def _mend(path: Path, session: str | None) -> None:
    path.parent.mkdir(exist_ok=True)
    path.touch()
    lines.drop_torn_line(path)
    if session and path.stat().st_size == 0:  # it broke off before its first line
        lines.append(path, [{"type": "session", "version": 4, "id": session}])
