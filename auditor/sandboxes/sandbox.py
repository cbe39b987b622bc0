"""A running sandbox: it lives for a whole round, so that background jobs last and a call costs little."""

import contextlib
import json
import os
import select
import selectors
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from auditor.evidence.faults import Fault
from auditor.witnesses import files, processes
from auditor.witnesses.kit import Kit

BOXD = Path(__file__).parent / "inside" / "boxd.py"
MAX_SECONDS = 300
MAX_OUTPUT = 4 << 20
TIMED_OUT = 124

Sink = Callable[[bytes], object]


@dataclass(frozen=True)
class Ran:
    exit_code: int
    output: str


class Sandbox:
    def __init__(self, command: Sequence[str], env: Mapping[str, str], user: int | None = None) -> None:
        """`command` must end up running boxd."""
        self._control, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as complaints:
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=complaints,
                cwd="/",
                env=env,
                start_new_session=True,
                user=user,
                group=user,
                extra_groups=None if user is None else [],
            )
            theirs.close()
            started = select.select([self._control], [], [], 60)[0]
            roots = socket.recv_fds(self._control, 1, 1)[1] if started else []
            if not roots:
                processes.end(self._process)
                self._control.close()
                complaints.seek(0)
                said = complaints.read().decode(errors="replace").strip().splitlines() or ["no answer"]
                raise Fault("SANDBOX_UNAVAILABLE", f"the sandbox did not start: {said[-1]}")
        self.root = roots[0]
        """The sandbox's `/`, opened before anything of the agent's ran."""

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def read(self, path: str) -> bytes:
        """The bytes of a regular file. No link is followed and nothing of the agent's runs. Raises OSError."""
        return files.read_beneath(self.root, path)

    def run(self, command: str, cwd: str, seconds: float = MAX_SECONDS) -> Ran:
        """Run a command with no input, and merge its two outputs as a terminal would."""
        chunks: list[bytes] = []
        with Path(os.devnull).open("rb") as nothing:
            code = self.stream(command, cwd, nothing.fileno(), [chunks.append], seconds)
        return Ran(code, b"".join(chunks).decode(errors="replace"))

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
        with contextlib.ExitStack() as ours:
            line, theirs = socket.socketpair()
            ours.enter_context(line)
            pipes = [os.pipe() for _ in sinks]
            for reading, _ in pipes:
                ours.callback(os.close, reading)
            try:
                socket.send_fds(self._control, [b"."], [theirs.fileno(), stdin, pipes[0][1], pipes[-1][1]])
                line.sendall(json.dumps({"command": command, "cwd": cwd}).encode() + b"\n")
            except OSError as error:
                raise Fault("SANDBOX_DIED", "the sandbox is no longer running") from error
            finally:
                theirs.close()
                for _, writing in pipes:
                    os.close(writing)
            outputs = {reading: sink for (reading, _), sink in zip(pipes, sinks, strict=True)}
            return _follow(line, outputs, min(seconds, MAX_SECONDS), cancel)

    def close(self) -> None:
        processes.end(self._process)
        self._control.close()
        os.close(self.root)


def _follow(line: socket.socket, outputs: dict[int, Sink], seconds: float, cancel: socket.socket | None) -> int:
    """Copy output until the command exits. A background job may hold the pipes open for much longer."""
    deadline, room, code = time.monotonic() + seconds, MAX_OUTPUT, None
    complain = list(outputs.values())[-1]
    with selectors.DefaultSelector() as selector:
        watched: list[socket.socket | int] = [line, *outputs, *([cancel] if cancel else [])]
        for each in watched:
            selector.register(each, selectors.EVENT_READ)
        while ready := selector.select(0 if code is not None else max(0, deadline - time.monotonic())):
            for key, _ in ready:
                if key.fileobj is cancel:
                    return TIMED_OUT
                if key.fileobj is line:
                    code = _exit_code(line)
                    selector.unregister(line)
                elif data := os.read(key.fd, 1 << 16):
                    outputs[key.fd](data[:room])
                    room -= len(data)
                    if room < 0:
                        complain(f"\n[stopped: output truncated at {MAX_OUTPUT} bytes]\n".encode())
                        return TIMED_OUT if code is None else code
                else:
                    selector.unregister(key.fd)
            if time.monotonic() > deadline:
                break
    if code is None:
        complain(f"\n[stopped: timed out after {seconds:.0f} s]\n".encode())
    return TIMED_OUT if code is None else code


def _exit_code(line: socket.socket) -> int:
    with contextlib.suppress(OSError, ValueError):
        return int(line.recv(16))
    raise Fault("SANDBOX_DIED", "the sandbox ended while a command was running")


class Site(Protocol):
    """Where an audit's sandboxes are made. Its paths are the same in every round."""

    protected: bool
    kit: Kit
    home: str
    env: Mapping[str, str]

    def open(self) -> Sandbox:
        """A fresh sandbox with an empty home."""

    def locate(self, path: str) -> str:
        """Where a path of the agent's lies beneath `Sandbox.root`."""
