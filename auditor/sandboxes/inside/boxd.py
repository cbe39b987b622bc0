"""The first process of a sandbox. It starts commands for the harness, and ends when the harness does.

Its standard input is a unix socket. A first line of JSON gives limits, variables and ports, and is answered with
descriptors of `/` and of a listener for each port. Each later byte carries four descriptors: a socket for one
command, and the command's three streams. On the command's socket the harness sends a JSON line, and gets back the
exit code. If the harness hangs up first, the command's process group is killed.
"""

# ruff: noqa: PTH101, PTH103, PTH108, PTH120, PTH123, PTH211
from __future__ import annotations

import contextlib
import ctypes
import json
import os
import resource
import select
import signal
import socket
import sys

PR_SET_DUMPABLE = 4
PR_SET_CHILD_SUBREAPER = 36


def _unpack(folder: str) -> None:
    """Read what `trees.pack` wrote. pathlib is too slow to import for every sandbox."""
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    made = []
    with open(0, "rb", closefd=False) as packed:
        while line := packed.readline():
            path, size, kind, mode, modified = json.loads(line)
            data = packed.read(size)
            os.makedirs(path if kind == "folder" else os.path.dirname(path) or ".", exist_ok=True)
            if kind != "folder" and os.path.lexists(path):
                os.unlink(path)
            if kind == "link":
                os.symlink(data, path)
                continue
            if kind == "file":
                with open(path, "xb") as file:
                    file.write(data)
            made.append((path, mode, modified))
    for path, mode, modified in reversed(made):  # a folder last, since it may be read-only
        if modified is not None:
            os.utime(path, (modified, modified))
        os.chmod(path, mode)


def _become(request: dict[str, str], streams: list[int], limits: dict[str, int]) -> None:
    try:
        os.setsid()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored, signal.SIG_DFL)
        for name, most in limits.items():
            with contextlib.suppress(ValueError):  # the user's own limit is lower already
                resource.setrlimit(getattr(resource, name), (most, most))
        if "unpack" in request:
            _unpack(request["unpack"])
            os._exit(0)
        os.chdir(request["cwd"])
        os.execv("/bin/sh", ["sh", "-c", request["command"]])
    except (OSError, ValueError) as error:
        os.write(2, f"sh: {error}\n".encode())
    finally:
        os._exit(126)


def _start(descriptors: list[int], limits: dict[str, int], running: dict[int, socket.socket]) -> None:
    for each in descriptors:
        os.set_inheritable(each, False)
    line = socket.socket(fileno=descriptors[0])
    try:
        with line.makefile("rb") as stream:
            request = json.loads(stream.readline())
        pid = os.fork()
        if pid == 0:
            _become(request, descriptors[1:], limits)
        running[pid] = line
    except (OSError, ValueError):
        line.close()
    for each in descriptors[1:]:
        os.close(each)


def _reap(running: dict[int, socket.socket]) -> None:
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if line := running.pop(ended[0], None):
                code = os.waitstatus_to_exitcode(ended[1])
                with line, contextlib.suppress(OSError):
                    line.sendall(str(code if code >= 0 else 128 - code).encode())


def _kill(group: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)


def _greet(harness: socket.socket) -> dict[str, int]:
    with harness.makefile("rb") as stream:
        wishes = json.loads(stream.readline())
    os.environ.update(wishes["env"])
    opened = [os.open("/", os.O_RDONLY)]
    for port in wishes["ports"]:
        try:
            opened.append(socket.create_server(("127.0.0.1", port)).detach())
        except OSError as error:
            sys.exit(f"port {port} cannot be given to the sandbox: {os.strerror(error.errno or 0)}")
    socket.send_fds(harness, [b"."], opened)
    for each in opened:
        os.close(each)
    return dict(wishes["limits"])


def main() -> None:
    if sys.platform == "linux":
        # The agent shares our user. This keeps it out of our memory and descriptors, and as process 1
        # we get no signal that we do not handle.
        prctl = ctypes.CDLL(None).prctl
        prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
        prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    harness = socket.socket(fileno=0)
    woken, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    limits = _greet(harness)

    running: dict[int, socket.socket] = {}
    while True:
        ready = select.select([harness, woken, *running.values()], [], [])[0]
        for pid in [pid for pid, line in running.items() if line in ready]:
            _kill(pid)
            running.pop(pid).close()
        if woken in ready:
            woken.recv(4096)
            _reap(running)
        if harness in ready:
            data, descriptors, _, _ = socket.recv_fds(harness, 1, 4)
            if not data:
                break
            _start(descriptors, limits, running)
    for pid in running:
        _kill(pid)


if __name__ == "__main__":
    main()
