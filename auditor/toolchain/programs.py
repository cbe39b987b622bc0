"""Uses a suitable program that is already there, or else installs one in the cache."""

import functools
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from auditor.toolchain import cache

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


@dataclass(frozen=True)
class Need:
    command: str
    title: str
    package: str
    """What to ask conda-forge for."""
    oldest: tuple[int, ...]
    below: tuple[int, ...] = (1000,)
    version_flag: str = "--version"
    in_sandbox: bool = False
    """A sandbox sees only system folders and our own installs, so a copy elsewhere on PATH is of no use."""


# bubblewrap 0.8 brought --disable-userns; OpenClaw asks for Node 24.16.
BUBBLEWRAP = Need("bwrap", "bubblewrap", "bubblewrap=0.11", (0, 8))
NODE = Need("node", "Node 24", "nodejs>=24.16,<25", (24, 16), below=(25,))
SSH = Need("ssh", "the OpenSSH client", "openssh=10", (7, 6), version_flag="-V", in_sandbox=True)
GIT = Need("git", "git", "git=2", (2, 28), in_sandbox=True)
PYTHON = Need("python3", "Python for the sandbox", "python=3.12", (3, 9), in_sandbox=True)


@dataclass(frozen=True)
class Program:
    path: Path
    version: str

    @property
    def prefix(self) -> Path | None:
        """The folder that a sandbox must be given to run it. None for a program of the system's."""
        return None if _in_system(self.path) else self.path.parent.parent


def find(need: Need) -> Program | None:
    on_path = shutil.which(need.command, path=SYSTEM_PATH if need.in_sandbox else None)
    if on_path and (program := _suitable(need, Path(on_path))):
        return program
    folder = cache.cached(need.command)
    return _suitable(need, folder / "bin" / need.command) if folder else None


@functools.cache
def ensure(need: Need) -> Program:
    if program := find(need):
        return program

    path = _install(need, need.command, need.title) / "bin" / need.command
    return Program(path, _version(need, path) or "unknown")


def for_platform(need: Need, platform: str) -> Path:
    """The folder of a copy for another machine. `platform` is conda's name for it."""
    return _install(need, f"{need.command}-{platform}", f"{need.title} for {platform}", platform)


def _install(need: Need, name: str, title: str, *platform: str) -> Path:
    def build(folder: Path) -> None:
        cache.run_installer(title, [sys.executable, "-Pm", "auditor.toolchain.conda", folder, need.package, *platform])

    return cache.install(name, title, build)


def _in_system(path: Path) -> bool:
    return str(path.parent) in SYSTEM_PATH.split(":")


def _suitable(need: Need, path: Path) -> Program | None:
    real = path.resolve()
    if need is NODE and (real.name != "node" or not (real.parent / "npm").exists()):
        return None  # a version manager's shim, or a Node that cannot install OpenClaw
    if need.in_sandbox and _in_system(path) and not _in_system(real) and sys.platform == "linux":
        return None
    version = _version(need, path)
    if version and need.oldest <= tuple(map(int, version.split("."))) < need.below:
        return Program(path if need.in_sandbox else real, version)
    return None


def _version(need: Need, path: Path) -> str | None:
    try:
        done = subprocess.run([path, need.version_flag], capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(r"\d+(?:\.\d+)+", done.stdout + done.stderr)
    return found[0] if found and done.returncode == 0 else None
