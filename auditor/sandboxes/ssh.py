"""`--sandbox ssh://user@host`: bubblewrap on another machine. Nothing is installed there, and nothing stays."""

import contextlib
import os
import platform
import shlex
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from auditor.errors import AuditorError
from auditor.evidence.aside import ASIDE
from auditor.evidence.faults import Fault
from auditor.sandboxes.inside.link import CHUNK
from auditor.sandboxes.inside.trees import Entry, Tree
from auditor.sandboxes.remote import START, RemoteSandbox, RemoteSite
from auditor.sandboxes.sandbox import PLAIN, Room, Sandbox, refusal
from auditor.toolchain import programs
from auditor.witnesses import openssh, processes
from auditor.witnesses.address import Address

ROLE = "the sandbox's machine"
CLEAN_UP_SECONDS = 15
PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


class _SshPipe:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [*openssh.client(), *address.words, shlex.join(START)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            start_new_session=True,  # Ctrl-C is ours to handle, and the far end needs time to clean up
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._writing = threading.Lock()

    def read(self) -> bytes:
        return os.read(self._output.fileno(), CHUNK)

    def write(self, data: bytes) -> None:
        with self._writing:
            while data:
                data = data[os.write(self._input.fileno(), data) :]

    def failure(self) -> Fault:
        self._end()
        self._complaints.seek(0)
        said = self._complaints.read().decode(errors="replace")
        if known := openssh.explain(ROLE, self._address, said):
            return known
        if self._process.returncode == 255:
            return Fault("SANDBOX_UNREACHABLE", f"{ROLE} cannot be reached.{ASIDE}{openssh.gist(said)}")
        needs = f"{ROLE} must run Linux, and let this user run python3 (3.9 or later)."
        return Fault("SANDBOX_UNAVAILABLE", f"{needs}{ASIDE}{openssh.gist(said)}")

    def _end(self) -> None:
        if self._writing.acquire(timeout=1):  # or it is stuck on a dead connection
            self._input.close()
            self._writing.release()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(CLEAN_UP_SECONDS)
        processes.end(self._process)

    def close(self) -> None:
        self._end()
        for file in (self._complaints, self._input, self._output):
            file.close()


def _bubblewrap(machine: str) -> Tree:
    """For a machine that has none."""
    lacking = f"install bubblewrap (0.8 or later) on {ROLE}, since we have no copy for it."
    if machine not in PLATFORMS:
        raise Fault("SANDBOX_UNAVAILABLE", lacking)
    ours = programs.find(programs.BUBBLEWRAP) if (sys.platform, platform.machine()) == ("linux", machine) else None
    if not (ours and (prefix := ours.prefix) and (prefix / "conda-meta").exists()):
        try:
            prefix = programs.for_platform(programs.BUBBLEWRAP, PLATFORMS[machine])
        except AuditorError as error:
            raise Fault("SANDBOX_UNAVAILABLE", f"{lacking}{ASIDE}{str(error).splitlines()[0]}") from error
    return {name: Entry((prefix / name).read_bytes(), mode=0o755) for name in ("bin/bwrap", "lib/libcap.so.2")}


class SshSite(RemoteSite):
    def __init__(self, address: Address, work: Path) -> None:
        super().__init__(work)
        self._address = address
        try:
            self.open().close()
        except Fault as fault:
            fault.lasting = True
            raise

    def open(self, room: Room = PLAIN) -> Sandbox:
        if room.image:
            raise refusal(f"the image {room.image} needs --sandbox daytona")
        return RemoteSandbox(_SshPipe(self._address), self.kit, room, _bubblewrap)

    def close(self) -> None:
        """Each sandbox has its own connection, and is gone when that is."""
