"""Bubblewrap on this machine, which both the agent's sandbox and the private gateway run under."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from auditor.sandboxes.inside.walls import Walls
from auditor.toolchain import programs
from auditor.toolchain.programs import Program


class Jail(Walls):
    def add_program(self, program: Program) -> None:
        if prefix := program.prefix:
            # A version manager's folder, or ~/.local, may hold more than the program needs.
            self.add("--ro-bind", program.path, inside(program))
            for name in ("lib", "libexec"):
                self.add("--ro-bind-try", prefix / name, f"/opt/{program.path.name}/{name}")


@functools.cache
def usable_here() -> bool:
    if sys.platform != "linux":
        return False
    with tempfile.TemporaryDirectory() as etc:
        trial = Jail(programs.ensure(programs.BUBBLEWRAP).path, "trial", Path(etc), []).command("/bin/sh", "-c", "")
        return subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def inside(program: Program) -> str:
    """A program's path in a jail, which tells nothing of where it is installed."""
    name = program.path.name
    return f"/opt/{name}/bin/{name}" if program.prefix else str(program.path)


def open_to_all(folder: Path) -> bool:
    return all(each.stat().st_mode & 0o001 for each in (folder, *folder.parents))


def within_reach(program: Program, scratch: Path) -> Program:
    """The program where `unprivileged_user` can run it. Root's cache is closed to other users."""
    prefix = program.prefix
    if prefix is None or open_to_all(program.path.parent):
        return program
    copy = scratch / program.path.name
    (copy / "bin").mkdir(parents=True)
    _link(str(program.path.resolve()), str(copy / "bin" / program.path.name))
    for name in ("lib", "libexec"):
        if (prefix / name).is_dir():
            shutil.copytree(prefix / name, copy / name, symlinks=True, copy_function=_link)
    for folder in (
        scratch,
        copy,
        *(each for each in copy.rglob("*") if each.is_dir() and not each.is_symlink()),
    ):
        folder.chmod(0o755)
    return Program(copy / "bin" / program.path.name, program.version)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
