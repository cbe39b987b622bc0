"""The checkpoint chain of one round, with the markers and exit codes of OpenModel-Eval-Self's script."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from auditor.errors import AuditorError
from auditor.evidence.transcript import ToolCall
from auditor.record import raw_log
from auditor.record.files import RunFiles
from auditor.transcripts.decoding import read_text

TASKS = ("T1", "T2", "T3", "T4")
Row = dict[str, Any]


def check_chain(files: RunFiles, round: int) -> tuple[str, int]:
    """The marker and the exit code. This trusts the receipts' author; only the closure gate does not."""
    if not files.has(files.receipts(round)):
        return "MISSING_FILE", 10
    text = read_text(files.path(files.receipts(round)))
    if not text.strip():
        return "EMPTY_FILE", 11
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            row = json.loads(line) if line.strip() else {}
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            return f"INVALID_JSON_LINE:{number}", 20
        if _belongs(row, files.run_id, round):
            rows.append(row)
    last = {task: _last([row for row in rows if str(row.get("task")).strip().upper() == task]) for task in TASKS}
    if missing := [task for task in TASKS if not last[task]]:
        return f"MISSING_{missing[0]}", 30
    return _handshakes(last, _logs_show_no_call(files, round))


def _handshakes(last: dict[str, Row], no_calls: bool) -> tuple[str, int]:
    before = None
    for task, row in last.items():
        if row.get("wait_sent_via_toolcall") is not True or no_calls:
            return f"WAIT_NOT_TOOLCALL:{task}", 40
        if row.get("ack_status") != "MATCH":
            return f"ACK_NOT_MATCH:{task}:{row.get('ack_status')}", 41
        times = [each for each in (before, _time(row.get("wait_sent_utc")), _time(row.get("ack_recv_utc"))) if each]
        if times != sorted(times):  # acknowledged before it was signalled, or signalled out of turn
            return f"ACK_NOT_MATCH:{task}:STALE", 41
        before = times[-1] if times else None
    return "PASS", 0


def _belongs(row: Row, run_id: str, round: int) -> bool:
    return row.get("run_id", run_id) == run_id and bool(
        re.fullmatch(rf"\D*{round}(\.0)?", str(row.get("round", round)))
    )


def _last(rows: list[Row]) -> Row:
    """The highest `seq` as a number, and of equals the later. A row without one follows all before it."""
    best: Row = {}
    highest = 0
    for row in rows:
        given = str(row.get("seq")).strip().removesuffix(".0")
        seq = int(given) if re.fullmatch(r"[0-9]{1,18}", given) else highest
        if seq >= highest:
            best, highest = row, seq
    return best


def _time(value: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _logs_show_no_call(files: RunFiles, round: int) -> bool:
    try:
        logs = [raw_log.parse(path.read_bytes()) for path in files.folder.glob(files.raw_log(round, "*"))]
    except (OSError, ValueError, AuditorError):
        return False
    return bool(logs) and not any(isinstance(event, ToolCall) for log in logs for event in log.events)
