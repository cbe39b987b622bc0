"""Finds a run under a folder of reports, on whichever day it began."""

import difflib
import re
from datetime import date
from pathlib import Path

from auditor.errors import InputError
from auditor.record.files import RUN_ID, RunFiles

_NAMED = re.compile(
    r"(?:(?:journal|result|report|seal)_(?P<whole>[\w.-]+?)\.(?:jsonl|json|html|json\.sig)"
    r"|(?:review|manifest|transcript|raw_logs/raw|receipts/exec_checkpoint)_(?P<part>[\w.-]+?)_(?:round\d|reviewer_)[^/]*"
    r"|attempts/(?P<aside>[\w.-]+)/round\d+_\d+/[^/]+"
    r"|(?:suite|scenario|watch)_(?P<own>BATCH_[\w.-]+)/.+)",
    re.A,
)


class NoSuchRun(InputError):
    pass


def run_id_of(name: str) -> str | None:
    """The run that a file belongs to, by its name relative to the day's folder."""
    found = _NAMED.fullmatch(name)
    return found[found.lastgroup] if found and found.lastgroup else None


def is_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def find_run(out: Path, run_id: str, day: str | None = None) -> RunFiles:
    """`day` only settles which folder is meant when several hold the run. `out` may be a day's folder itself."""
    if not RUN_ID.fullmatch(run_id):
        raise InputError(f"{run_id!r} is not a run's id. One looks like BATCH_20260219_1802_SelfEval_M1.")
    if day is not None and not is_day(day):
        raise InputError(f"{day!r} is not a date. Write it as YYYY-MM-DD.")
    if not out.is_dir():
        raise NoSuchRun(f"there is no folder {out}. --out names the folder of reports.")
    folders = [out, *sorted(each for each in out.iterdir() if each.is_dir())]
    holding = [folder for folder in folders if _holds(RunFiles(folder, run_id))]
    holding = [folder for folder in holding if folder.name == day] or holding
    if len(holding) > 1:
        raise InputError(f"{run_id} is in {' and '.join(map(str, holding))}. Add the date that you mean.")
    if not holding:
        known = {found for path in out.glob("*/journal_*.jsonl") if (found := run_id_of(path.name))}
        close = difflib.get_close_matches(run_id, known, 1)
        raise NoSuchRun(f"{out} holds no run {run_id}.{f' Did you mean {close[0]}?' if close else ''}")
    return RunFiles(holding[0], run_id)


def _holds(files: RunFiles) -> bool:
    names = [files.journal, files.seal, files.result]
    names += [name(round) for round in (1, 2) for name in (files.review, files.manifest, files.receipts)]
    return any(files.path(name).exists() for name in names)
