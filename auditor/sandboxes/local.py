"""A sandbox on this machine: boxd as our child, handed each command's streams."""

import contextlib
import functools
import json
import os
import select
import selectors
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from auditor.evidence.faults import Fault
from auditor.sandboxes.inside import relay, trees
from auditor.sandboxes.inside.trees import Tree
from auditor.sandboxes.sandbox import MAX_OUTPUT, TIMED_OUT, Room, Sandbox, Sink, refusal
from auditor.witnesses import files, processes

BOXD = Path(__file__).parent / "inside" / "boxd.py"


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    """It must end up running boxd."""
    env: Mapping[str, str]
    scratch: Path
    """A folder that goes when the sandbox does."""
    user: int | None = None
    limits: Mapping[str, int] = field(default_factory=dict)
    walled: bool = False
    """Whether all processes end with boxd."""


class LocalSandbox(Sandbox):
    def __init__(self, launch: Launch, room: Room) -> None:
        super().__init__(room)
        self._launch = launch
        with contextlib.ExitStack() as stack:
            stack.callback(shutil.rmtree, launch.scratch, ignore_errors=True)
            self._control, theirs = socket.socketpair()
            stack.enter_context(self._control)
            with theirs, tempfile.TemporaryFile() as complaints:
                self._process = subprocess.Popen(
                    launch.command,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=complaints,
                    cwd="/",
                    env=launch.env,
                    start_new_session=True,
                    user=launch.user,
                    group=launch.user,
                    extra_groups=None if launch.user is None else [],
                )
                stack.callback(self._end)
                theirs.close()
                if not (opened := self._greet(room)):
                    complaints.seek(0)
                    said = (complaints.read().decode(errors="replace").strip().splitlines() or ["no answer"])[-1]
                    if said.startswith("port "):
                        raise refusal(said)
                    raise Fault("SANDBOX_UNAVAILABLE", f"the sandbox did not start: {said}")
            self.root = opened[0]
            """The sandbox's `/`, opened before anything of the agent's ran."""
            stack.callback(os.close, self.root)
            for listener, path in zip(opened[1:], room.ports.values(), strict=True):
                serve = functools.partial(relay.to_unix_socket, str(path))
                stack.callback(relay.Listener(socket.socket(fileno=listener), serve).close)
            self._stack = stack.pop_all()

    def _greet(self, room: Room) -> list[int]:
        # The task's variables go this way so that they are in no command line, and act on nothing outside the walls.
        wishes = {"limits": dict(self._launch.limits), "env": dict(room.env), "ports": list(room.ports)}
        with contextlib.suppress(OSError):
            self._control.sendall(json.dumps(wishes).encode() + b"\n")
            if select.select([self._control], [], [], 60)[0]:
                return socket.recv_fds(self._control, 1, 1 + len(room.ports))[1]
        return []

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def read(self, path: str) -> bytes:
        return trees.read(self.root, path, files.MAX_BYTES)

    def take(self, folder: str) -> Tree:
        if not self.alive:
            raise Fault("SANDBOX_DIED", "the sandbox is no longer running")
        return trees.gather(self.root, folder)

    def _start(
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
            pipes = [os.pipe() for _ in sinks]
            for reading, _ in pipes:
                ours.callback(os.close, reading)
            try:
                socket.send_fds(self._control, [b"."], [theirs.fileno(), stdin, pipes[0][1], pipes[-1][1]])
                line.sendall(json.dumps(request).encode() + b"\n")
            except OSError as error:
                raise Fault("SANDBOX_DIED", "the sandbox is no longer running") from error
            finally:
                theirs.close()
                for _, writing in pipes:
                    os.close(writing)
            outputs = {reading: sink for (reading, _), sink in zip(pipes, sinks, strict=True)}
            return _follow(line, outputs, seconds, cancel)

    def _end(self) -> None:
        if self._launch.walled:  # much quicker than finding its processes
            self._control.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
        processes.end(self._process)

    def close(self) -> None:
        self._stack.close()


def stock(folder: Path, programs: Sequence[Path]) -> None:
    """Copy a room's programs to where the sandbox's user can run them."""
    folder.mkdir()
    folder.chmod(0o755)
    for program in programs:
        try:
            shutil.copyfile(program, folder / program.name).chmod(0o755)
        except OSError as error:
            raise refusal(f"{program.name} cannot be copied into the sandbox: {error.strerror}") from error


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
