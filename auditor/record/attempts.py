"""Sets an unfinished attempt's evidence aside, so that the round can begin afresh and nothing is lost."""

from auditor.record import lines
from auditor.record.history import Abandoned
from auditor.record.journal import Journal


def abandon_open(journal: Journal) -> None:
    """Safe to call again after a crash at any point in it."""
    files, attempt = journal.files, journal.history.open_attempt
    if attempt is None:
        return
    hashes = {}
    for name in (attempt.raw_log(files), attempt.receipts(files)):
        aside = files.set_aside(name, attempt.evidence.round, attempt.evidence.attempt)
        target = files.path(aside)
        target.parent.mkdir(parents=True, exist_ok=True)
        if files.path(name).exists():
            files.path(name).replace(target)
        target.touch()
        lines.drop_torn_line(target)
        if name == attempt.raw_log(files) and target.stat().st_size == 0:  # it broke off before its first line
            lines.append(target, [{"type": "session", "version": 4, "id": attempt.evidence.session_id}])
        hashes[aside] = files.sha256(aside)
    journal.write(Abandoned(files=hashes))
