"""Starts boxd as a child, and hands it each command's streams."""

from __future__ import annotations

import contextlib
import marshal
import os
import selectors
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

MAX_OUTPUT = 4 << 20
START_SECONDS = 60
SETPRIV = Path("/usr/bin/setpriv")
# In place of an exit code.
OUT_OF_TIME, STOPPED = -1, -2

Sink = Callable[[bytes], object]


class Trouble(Exception):
    """Its arguments are a fault's code and message."""


class Wishes(NamedTuple):
    """They reach boxd by its socket, so that they are in no command line and act on nothing outside the walls."""

    limits: dict[str, int]
    env: dict[str, str]
    ports: list[int]
    user: int | None = None
    """Whom commands run as, where boxd is root."""


class Keeper:
    def __init__(self, command: Sequence[str], env: Mapping[str, str], user: int | None, wishes: Wishes) -> None:
        """`command` must end up running boxd. Under bubblewrap, the sandbox ends if the calling thread does."""
        self._control, theirs = socket.socketpair()
        with contextlib.ExitStack() as undo, theirs, tempfile.TemporaryFile() as complaints:
            undo.enter_context(self._control)
            self.process = subprocess.Popen(
                **_as_user(command, user),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=complaints,
                cwd="/",
                env=env,
                start_new_session=True,
            )
            undo.callback(self._end)
            theirs.close()
            if not (opened := self._greet(wishes)):
                complaints.seek(0)
                said = (complaints.read().decode(errors="replace").strip().splitlines() or ["no answer"])[-1]
                if said.startswith("port "):
                    raise Trouble("ROOM_REFUSED", said)
                raise Trouble("SANDBOX_UNAVAILABLE", f"the sandbox did not start: {said}")
            undo.pop_all()
        self.root = opened[0]
        """The sandbox's `/`, opened before anything of the agent's ran."""
        self.listeners = [socket.socket(fileno=each) for each in opened[1:]]
        """One for each port. They are the caller's to close."""

    def _greet(self, wishes: Wishes) -> list[int]:
        with contextlib.suppress(OSError):
            self._control.settimeout(START_SECONDS)
            self._control.sendall(for_boxd(wishes._asdict()))
            opened = socket.recv_fds(self._control, 1, 1 + len(wishes.ports))[1]
            self._control.settimeout(None)
            return opened
        return []

    def check(self) -> None:
        if self.process.poll() is not None:
            raise Trouble("SANDBOX_DIED", "the sandbox is no longer running")

    def carry_out(
        self,
        request: Mapping[str, str],
        stdin: int,
        sinks: Sequence[Sink],
        seconds: float,
        cancel: socket.socket | None,
    ) -> int:
        with contextlib.ExitStack() as ours:
            line, theirs = socket.socketpair()
            ours.enter_context(line)
            pipes = [shared_pipe() for _ in sinks]
            for reading, _ in pipes:
                ours.callback(os.close, reading)
            try:
                socket.send_fds(self._control, [b"."], [theirs.fileno(), stdin, pipes[0][1], pipes[-1][1]])
                line.sendall(for_boxd(dict(request)))
            except OSError as error:
                raise Trouble("SANDBOX_DIED", "the sandbox is no longer running") from error
            finally:
                theirs.close()
                for _, writing in pipes:
                    os.close(writing)
            return _follow(line, {pipes[at][0]: sink for at, sink in enumerate(sinks)}, seconds, cancel)

    def _end(self) -> None:
        self._control.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(5)  # boxd ends all beneath it first
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self._end()
        os.close(self.root)


def _as_user(command: Sequence[str], user: int | None) -> dict[str, Any]:
    """Popen must copy this whole process to change the user, and every page of ours then faults once more."""
    if user is None:
        return {"args": command}
    if os.access(SETPRIV, os.X_OK) and not SETPRIV.is_symlink():  # BusyBox's lacks these options
        return {"args": [str(SETPRIV), f"--reuid={user}", f"--regid={user}", "--clear-groups", "--", *command]}
    return {"args": command, "user": user, "group": user, "extra_groups": []}


def for_boxd(value: Any) -> bytes:
    return marshal.dumps(value, 2)  # a version that every Python reads


def shared_pipe() -> tuple[int, int]:
    """One that a command can open again as /dev/stdout, though it runs as another user."""
    reading, writing = os.pipe()
    with contextlib.suppress(OSError):  # macOS neither allows nor needs it
        os.fchmod(writing, 0o666)
    return reading, writing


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
                    return STOPPED
                if key.fileobj is line:
                    code = _exit_code(line)
                    selector.unregister(line)
                elif data := os.read(key.fd, 1 << 16):
                    outputs[key.fd](data[:room])
                    room -= len(data)
                    if room < 0:
                        complain(f"\n[stopped: output truncated at {MAX_OUTPUT} bytes]\n".encode())
                        return STOPPED if code is None else code
                else:
                    selector.unregister(key.fd)
            if time.monotonic() > deadline:
                break
    if code is None:
        complain(f"\n[stopped: timed out after {seconds:.0f} s]\n".encode())
    return OUT_OF_TIME if code is None else code


def _exit_code(line: socket.socket) -> int:
    with contextlib.suppress(OSError, ValueError):
        return int(line.recv(16))
    raise Trouble("SANDBOX_DIED", "the sandbox ended while a command was running")
