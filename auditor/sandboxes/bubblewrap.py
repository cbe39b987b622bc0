"""The default sandbox. All that the agent can write is memory, which vanishes with the round."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from auditor.evidence.faults import Fault
from auditor.sandboxes import jail
from auditor.sandboxes.inside import walls
from auditor.sandboxes.inside.walls import EXTRA_PROGRAMS, HOME, KIT
from auditor.sandboxes.local import BOXD, Launch, LocalSandbox
from auditor.sandboxes.sandbox import PLAIN, Room, Sandbox
from auditor.toolchain import programs
from auditor.witnesses.kit import Kit

ALTERNATIVES = (
    "Pass --sandbox ssh://user@host to use a Linux machine or virtual machine that allows user namespaces; "
    "or pass --sandbox none, which runs the model's commands on this machine with no protection."
)


class BubblewrapSite:
    protected = jails_gateway = True

    def __init__(self, work: Path, private: Sequence[Path] = ()) -> None:
        check_platform()
        self._work, self._private = work, private
        self._user = walls.unprivileged_user()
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
        box = jail.Jail(self._bwrap.path, walls.hostname(), scratch, self._private)
        for program in self._programs:
            box.add_program(program)
        box.furnish(self.kit.folder, room.folders, scratch / "bin" if room.programs else None, room.network)
        launch = Launch(box.command(*self._boxd), self.env, scratch, scratch / "bin", self._user, walls.limits(), True)
        try:
            return LocalSandbox(launch, room)
        except Fault as fault:
            if fault.code != "SANDBOX_UNAVAILABLE":
                raise
            raise _unavailable(f"{fault}. {walls.diagnosis()}".strip()) from fault

    def place(self, folder: str) -> str:
        return folder

    def locate(self, path: str) -> str:
        return path

    def close(self) -> None:
        pass


def check_platform() -> None:
    if sys.platform != "linux":
        raise _unavailable(f"bubblewrap runs only on Linux, and this is {sys.platform}.")


def _unavailable(cause: str) -> Fault:
    return Fault("SANDBOX_UNAVAILABLE", f"{cause}\n{ALTERNATIVES}", lasting=True)
