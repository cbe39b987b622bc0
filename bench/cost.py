"""What one fresh process costs."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

AUDITOR = (sys.executable, "-Pm", "auditor")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    """With that of the processes which it waited for."""
    mebibytes: float
    """The peak of the largest single process."""


@dataclass(frozen=True)
class Row:
    work: str
    unit: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    most: float | None = None
    """The goal: a ratio to the peer, or a figure where there is none. `least` is the like."""
    least: float | None = None


def spend(
    command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None, codes: Sequence[int] = (0,)
) -> Cost:
    own = {"AUDITOR_CONFIG_DIR": str(cwd / "config")}
    with tempfile.TemporaryFile() as log:
        began = time.perf_counter()
        child = subprocess.Popen(command, cwd=cwd, env=env or os.environ | own, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in codes:
            log.seek(0)
            sys.exit(f"{command} exited with {child.returncode}:\n{log.read()[-2000:].decode(errors='replace')}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(measure: Callable[[], Cost], times: int = 3) -> Cost:
    costs = [measure() for _ in range(times)]
    return Cost(*(statistics.median(getattr(each, name) for each in costs) for name in ("wall", "cpu", "mebibytes")))
