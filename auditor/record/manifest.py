"""A round's files and their hashes, in the form that `sha256sum -c` reads."""

from auditor.record.files import RunFiles
from auditor.record.history import History


def round_files(files: RunFiles, history: History, round: int) -> list[str]:
    names = [files.review(round)]
    for attempt in history.attempts_at(round):
        names += [attempt.raw_log(files), attempt.receipts(files), attempt.transcript(files)]
    return sorted([*names, *(history.reviewer_logs(files).values() if round == 2 else ())])


def render(files: RunFiles, history: History, round: int) -> str:
    return "".join(f"{files.sha256(name)}  {name}\n" for name in round_files(files, history, round))
