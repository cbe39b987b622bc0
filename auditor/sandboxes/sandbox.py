"""The seam: a site makes sandboxes, here or on another machine, and a sandbox runs commands."""

import abc
import os
import re
import socket
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Protocol

from auditor.evidence.faults import Fault
from auditor.sandboxes.inside.keeper import OUT_OF_TIME, Sink, for_boxd
from auditor.sandboxes.inside.trees import Entry, Tree
from auditor.witnesses.kit import Kit

MAX_SECONDS = 300
TIMED_OUT = 124
_TAKEN = re.compile(
    r"/(|opt|usr(/local)?)|(/(dev|etc|proc|run|sys)|(/usr(/local)?)?/(s?bin|lib(32|64|exec)?|share))(/.*)?"
)


@dataclass(frozen=True)
class Room:
    """What a task needs of its sandbox, beyond a home and /tmp."""

    folders: Sequence[str] = ()
    """Absolute paths that start empty and writable. `Site.place` says where each really is."""
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    network: bool = False
    programs: Sequence[Path] = ()
    """Files of this machine to put on PATH. Each must run with only the system's libraries and interpreters."""
    ports: Mapping[int, Path] = field(default_factory=dict)
    """Ports of the sandbox's 127.0.0.1, each relayed to a unix socket of ours.

    With `network`, and on a site that is not `protected`, they are the machine's own ports and must be free.
    """
    longest: float = MAX_SECONDS
    """The most seconds that one command may take."""
    image: str | None = None
    """A container image to run in, as root. Only Daytona can give one."""

    def __post_init__(self) -> None:
        for folder in self.folders:
            plain = str(PurePosixPath("/", folder.lstrip("/"))) == folder and ".." not in folder.split("/")
            if not plain or "\0" in folder or _TAKEN.fullmatch(folder):
                raise refusal(f"a sandbox cannot have a writable folder at {folder!r}")
        for name, value in self.env.items():
            if not name or "=" in name or "\0" in name + value:
                raise refusal(f"a sandbox cannot have the environment variable {name!r}")

    def program_tree(self) -> Tree:
        try:
            return {program.name: Entry(program.read_bytes(), mode=0o755) for program in self.programs}
        except OSError as error:
            raise refusal(f"{Path(error.filename).name} cannot be copied to the sandbox: {error.strerror}") from error


def refusal(reason: str) -> Fault:
    return Fault("ROOM_REFUSED", reason, "FAULT_OPERATOR_INPUT", lasting=True)


def fault(code: str, message: str) -> Fault:
    """For the arguments of a `keeper.Trouble`."""
    if code == "ROOM_REFUSED":
        return refusal(message)
    return Fault("SANDBOX_UNAVAILABLE" if code == "SANDBOX_UNAVAILABLE" else "SANDBOX_DIED", message)


PLAIN = Room()


@dataclass(frozen=True)
class Ran:
    exit_code: int
    output: str
    timed_out: bool = False


class Sandbox(abc.ABC):
    """It lives until `close`, so that background jobs last and a call costs little. Its death is a Fault."""

    def __init__(self, room: Room) -> None:
        self._longest = room.longest

    @property
    @abc.abstractmethod
    def alive(self) -> bool: ...

    @abc.abstractmethod
    def read(self, path: str) -> bytes:
        """The bytes of a regular file. No link is followed and nothing of the agent's runs. Raises OSError."""

    @abc.abstractmethod
    def take(self, folder: str) -> Tree:
        """A copy of a folder, by the rules of `trees.gather`. Raises OSError if it is no folder, or too large."""

    @abc.abstractmethod
    def close(self) -> None: ...

    @abc.abstractmethod
    def _start(
        self,
        request: Mapping[str, str],
        stdin: int,
        sinks: Sequence[Sink],
        seconds: float,
        cancel: socket.socket | None,
    ) -> int:
        """Have boxd carry out a request, and return its exit code, or a negative number if it was stopped."""

    def run(self, command: str, cwd: str, seconds: float = MAX_SECONDS) -> Ran:
        """Run a command with no input, and merge its two outputs as a terminal would."""
        return self._quietly({"command": command, "cwd": cwd}, min(seconds, self._longest))

    def _quietly(self, request: Mapping[str, str], seconds: float) -> Ran:
        chunks: list[bytes] = []
        with Path(os.devnull).open("rb") as nothing:
            code = self._start(request, nothing.fileno(), [chunks.append], seconds, None)
        return Ran(TIMED_OUT if code < 0 else code, b"".join(chunks).decode(errors="replace"), code == OUT_OF_TIME)

    def end_jobs(self) -> None:
        """Kill every process that commands have left, and wait until they are gone."""
        if self._quietly({"end_jobs": ""}, MAX_SECONDS).exit_code:
            raise Fault("SANDBOX_DIED", "the sandbox's processes could not be ended")

    def stream(
        self,
        command: str,
        cwd: str,
        stdin: int,
        sinks: Sequence[Sink],
        seconds: float = MAX_SECONDS,
        cancel: socket.socket | None = None,
    ) -> int:
        """Run a command and return its exit code. `sinks` takes stdout and stderr, or one takes both.

        The command is killed when `cancel` becomes readable.
        """
        code = self._start({"command": command, "cwd": cwd}, stdin, sinks, min(seconds, self._longest), cancel)
        return TIMED_OUT if code < 0 else code

    def put(self, folder: str, tree: Tree) -> None:
        """Copy a tree into a folder, which is made if need be. Files of the same names are replaced."""
        said: list[bytes] = []
        with tempfile.TemporaryFile() as packed:
            packed.writelines(for_boxd((path, *entry)) for path, entry in sorted(tree.items()))
            packed.write(for_boxd(None))
            packed.seek(0)
            if self._start({"unpack": folder}, packed.fileno(), [said.append], MAX_SECONDS, None):
                cause = b"".join(said).decode(errors="replace").strip()
                raise Fault("COPY_FAILED", f"files could not be copied to {folder} in the sandbox: {cause}")


class Site(Protocol):
    """Where a run's sandboxes are made. Its paths are the same in each of them."""

    protected: bool
    """Whether commands run out of reach of the evidence. If not, only one sandbox may be open at a time."""
    kit: Kit
    home: str
    env: Mapping[str, str]

    @property
    def jails_gateway(self) -> bool:
        """Whether OpenClaw's gateway, which stays on this machine, is to run under bubblewrap."""

    def open(self, room: Room = PLAIN) -> Sandbox:
        """A fresh sandbox with an empty home. It may end with the thread that opened it."""

    def place(self, folder: str) -> str:
        """The path that commands must use for one of a room's folders. On a `protected` site, the folder's own."""

    def locate(self, path: str) -> str:
        """The name under which `read` and `take` find a path of the agent's."""

    def close(self) -> None:
        """Give back whatever the site holds on other machines."""
