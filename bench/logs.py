"""Converting and checking real logs."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.cost import AUDITOR, Row, median, spend

ROOT = Path(__file__).parent.parent
REAL = ROOT.parent / "shared" / "data" / "transcripts" / "openclaw-real"


def _logs() -> list[Path]:
    if logs := sorted(path for path in REAL.glob("*.jsonl") if path.name != "labels.jsonl"):
        return logs
    print("The real logs are absent, so the example run's stand in for them.", file=sys.stderr)
    return sorted(ROOT.glob("Audit-Report/*/raw_logs/*.jsonl"))


def _repeated(folder: Path, megabytes: int) -> Path:
    once, log = b"".join(path.read_bytes() for path in _logs()), folder / "large.jsonl"
    with log.open("wb") as file:  # in pieces, since a child's peak memory starts from ours
        while file.tell() < megabytes * 1e6:
            file.write(once)
    return log


def growth(folder: Path) -> Iterator[Row]:
    small, large = (
        spend([*AUDITOR, "replay", _repeated(folder, size), "--json"], folder, codes=(0, 1)) for size in (10, 100)
    )
    work = "`auditor replay` of a 100 MB transcript"
    yield Row(work, "s of CPU", large.cpu, small.cpu, "10 MB")
    yield Row(work, "MiB", large.mebibytes, small.mebibytes, "10 MB")


def converter(folder: Path) -> Iterator[Row]:
    log = _repeated(folder, 100)
    ours = median(lambda: spend([sys.executable, ROOT / "scripts" / "transcript_scalpel.py", log], folder))
    peer = median(lambda: spend([sys.executable, ROOT / "bench" / "plain_converter.py", log, "plain.md"], folder))
    yield Row("100 MB of logs to Markdown", "s", ours.wall, peer.wall, "a plain baseline", most=1)
    yield Row("100 MB of logs to Markdown", "MiB", ours.mebibytes, peer.mebibytes, "a plain baseline", most=1 / 4)


def claims(folder: Path) -> Iterator[Row]:
    size, logs = 0, _logs()
    while size < 40e6:
        for path in logs:
            size += shutil.copyfile(path, folder / f"{size}.jsonl").stat().st_size
    cost = spend([*AUDITOR, "replay", folder, "--json"], folder, codes=(0, 1))
    yield Row("Claim checking of real logs", "MB/s a core", size / 1e6 / cost.cpu, least=20)
    yield Row(f"The same, on {os.cpu_count()} cores", "MB/s", size / 1e6 / cost.wall)
