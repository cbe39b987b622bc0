"""The default sandbox. All that the agent can write is memory, which vanishes with the round."""

import os
import re
import secrets
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from auditor.evidence.faults import Fault
from auditor.sandboxes import jail
from auditor.sandboxes.local import BOXD, Launch, LocalSandbox, stock
from auditor.sandboxes.sandbox import PLAIN, Room, Sandbox
from auditor.toolchain import programs
from auditor.witnesses.kit import Kit

HOME = "/home/agent"
KIT = "/run/auditor"
EXTRA_PROGRAMS = "/run/bin"
DISK_BYTES = 512 << 20
MEMORY_BYTES = 2 << 30
PROCESSES = 256
CERTIFICATES = ("/etc/ssl/cert.pem", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/certs/ca-certificates.crt")
ALTERNATIVES = (
    "Run in a Linux virtual machine, or in a container that allows user namespaces; "
    "or pass --sandbox none, which runs the model's commands on this machine with no protection."
)


class BubblewrapSite:
    protected = True

    def __init__(self, work: Path, private: Sequence[Path] = ()) -> None:
        check_platform()
        self._work, self._private = work, private
        self._user = jail.unprivileged_user()
        found = [programs.ensure(need) for need in (programs.BUBBLEWRAP, programs.PYTHON, programs.SSH, programs.GIT)]
        if self._user is not None:
            found = [jail.within_reach(program, work / "programs") for program in found]
        self._bwrap, *self._programs = found
        python, ssh, git = self._programs
        self.home = HOME
        self.kit = Kit(work / "kit", KIT, jail.inside(python), jail.inside(ssh), self._user)
        self.kit.folder.mkdir()
        self._boxd = self.kit.add_script(BOXD)
        own = [str(Path(jail.inside(program)).parent) for program in self._programs if program.prefix]
        self.env: Mapping[str, str] = {
            "PATH": ":".join([f"{KIT}/bin", EXTRA_PROGRAMS, *own, programs.SYSTEM_PATH, "/usr/sbin:/sbin"]),
            "HOME": HOME,
            "USER": "agent",
            "LANG": "C.UTF-8",
        } | ({"GIT_EXEC_PATH": "/opt/git/libexec/git-core"} if git.prefix else {})

    def open(self, room: Room = PLAIN) -> Sandbox:
        scratch = Path(tempfile.mkdtemp(prefix="box", dir=self._work))
        walls = jail.Jail(self._bwrap.path, f"box-{secrets.token_hex(4)}", scratch, self._private)
        for program in self._programs:
            walls.add_program(program)
        walls.add_folders([HOME, "/tmp", "/dev/shm", *room.folders], DISK_BYTES)
        walls.add("--ro-bind", self.kit.folder, KIT, "--as-pid-1")
        if room.programs:
            stock(scratch / "bin", room.programs)
            walls.add("--ro-bind", scratch / "bin", EXTRA_PROGRAMS)
        env = dict(self.env)
        if room.network:
            walls.add_network()
            # A Python that we installed looks for certificates in its own folder, which the sandbox lacks.
            env.update(("SSL_CERT_FILE", each) for each in CERTIFICATES if Path(each).exists())
        try:
            return LocalSandbox(Launch(walls.command(*self._boxd), env, scratch, self._user, _limits(), True), room)
        except Fault as fault:
            if fault.code != "SANDBOX_UNAVAILABLE":
                raise
            raise _unavailable(f"{fault}. {diagnosis()}".strip()) from fault

    def place(self, folder: str) -> str:
        return folder

    def locate(self, path: str) -> str:
        return path

    def close(self) -> None:
        pass


def _limits() -> dict[str, int]:
    limits = {"RLIMIT_DATA": MEMORY_BYTES, "RLIMIT_CORE": 0}
    # Before Linux 5.14 the count takes in every process of the user's, outside the sandbox too.
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14):
        limits["RLIMIT_NPROC"] = PROCESSES
    return limits


def check_platform() -> None:
    if sys.platform != "linux":
        raise _unavailable(f"bubblewrap runs only on Linux, and this is {sys.platform}.")


def diagnosis() -> str:
    blocking = {
        "kernel.apparmor_restrict_unprivileged_userns": "1",
        "kernel.unprivileged_userns_clone": "0",
        "user.max_user_namespaces": "0",
    }
    for name, value in blocking.items():
        setting = Path("/proc/sys", *name.split("."))
        if setting.exists() and setting.read_text().strip() == value:
            return f"This system restricts user namespaces ({name}={value}), which an administrator can change."
    return ""


def _unavailable(cause: str) -> Fault:
    return Fault("SANDBOX_UNAVAILABLE", f"{cause}\n{ALTERNATIVES}", lasting=True)
