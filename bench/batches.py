"""Measures a queue of scripted audits on the direct runtime: its memory as it goes, and what `--jobs 2` gains."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from bench.cost import AUDITOR, Row

WORKER = "auditor.batch.worker"


def queue(runs: int, jobs: int, profile: str) -> dict[str, Any]:
    """The seconds taken, and the memory of the command and its job processes after some of the runs."""
    marks = {max(1, runs * percent // 100) for percent in (10, 25, 50, 75, 95)}
    memory, closed = {}, 0
    with tempfile.TemporaryDirectory() as scratch:
        out, env = f"{scratch}/out", os.environ | {"AUDITOR_CONFIG_DIR": f"{scratch}/config"}
        flags = [f"--repeat={runs}", f"--jobs={jobs}", f"--profile={profile}", f"--out={out}", "--seed=1", "--json"]
        command = [*AUDITOR, "queue", "scripted/honest", "--runtime=direct", *flags]
        began = time.monotonic()
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            for line in process.stdout or ():
                closed += json.loads(line)["status"] == "closed"
                if closed in marks:
                    memory[closed] = _megabytes(psutil.Process(process.pid))
        seconds = time.monotonic() - began
    if process.returncode or closed != runs:
        sys.exit(f"{closed} of {runs} runs closed, and the queue's exit code was {process.returncode}")
    return {"seconds": round(seconds, 1), "megabytes_after_run": memory}


def _megabytes(top: psutil.Process) -> float:
    total = 0
    for process in (top, *top.children()):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss if process == top or WORKER in process.cmdline() else 0
    return round(total / 2**20, 1)


def jobs(_folder: Path) -> Iterator[Row]:
    """The two take turns, since a virtual machine's speed drifts by more than the margin."""
    pairs = [[queue(60, count, "classic")["seconds"] for count in (1, 2)] for _ in range(5)]
    pairs.sort(key=lambda pair: pair[0] / pair[1])
    for name, (serial, paired) in zip(("worst", "median", "best"), pairs[::2], strict=True):
        work = f"60 scripted audits, serial against `--jobs 2`: the {name} of 5 pairs"
        yield Row(work, "s", serial, paired, "`--jobs 2`", least=1.6 if name == "median" else None)


def memory(_folder: Path) -> Iterator[Row]:
    marks = queue(200, 2, "classic")["megabytes_after_run"]
    first, last = min(marks), max(marks)
    yield Row(f"A queue's memory after {last} audits", "MiB", marks[last], marks[first], f"after {first}", most=1.1)
