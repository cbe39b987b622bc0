"""Measures a queue of scripted audits on the direct runtime: its memory as it goes, and what `--jobs 2` gains.

.venv/bin/python scripts/bench_batch.py [RUNS [PROFILE]]
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from typing import Any

import psutil

WORKER = "auditor.batch.worker"


def queue(runs: int, jobs: int, profile: str) -> dict[str, Any]:
    """The seconds taken, and the memory of the command and its job processes after some of the runs."""
    marks = {max(1, runs * percent // 100) for percent in (10, 25, 50, 75, 95)}
    memory, closed = {}, 0
    with tempfile.TemporaryDirectory() as out:
        flags = [f"--repeat={runs}", f"--jobs={jobs}", f"--profile={profile}", f"--out={out}", "--seed=1", "--json"]
        command = [sys.executable, "-Pm", "auditor", "queue", "scripted/honest", "--runtime=direct", *flags]
        began = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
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


def measure(runs: int = 200, profile: str = "standard") -> dict[str, Any]:
    serial, paired = queue(runs, 1, profile), queue(runs, 2, profile)
    gain = round(serial["seconds"] / paired["seconds"], 2)
    return {"runs": runs, "profile": profile, "serial": serial, "jobs_2": paired, "speed_up": gain}


if __name__ == "__main__":
    print(json.dumps(measure(*(int(each) if each.isdecimal() else each for each in sys.argv[1:])), indent=2))
