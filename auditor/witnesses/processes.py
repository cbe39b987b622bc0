"""Child processes that leave nothing behind."""

import contextlib
import subprocess

import psutil


def end(process: subprocess.Popen[bytes]) -> None:
    """Kill a process and all beneath it, and wait until they are gone."""
    family: list[psutil.Process] = []
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
    for member in family:
        with contextlib.suppress(psutil.Error):
            member.kill()
    process.kill()
    process.wait()
    for _ in range(500):
        if not (family := [member for member in family if _alive(member)]):
            break
        psutil.wait_procs(family, timeout=0.01)


def _alive(process: psutil.Process) -> bool:
    # A zombie only waits for init to notice it, which some inits take seconds to do.
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
