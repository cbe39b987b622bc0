"""The first process of a sandbox. It starts commands for the harness, and ends when the harness does.

Its standard input is a unix socket. Each byte on it carries four descriptors: a socket for that one command,
and the command's three streams. On the command's socket the harness sends a JSON line, and gets back the
exit code. If the harness hangs up first, the command's process group is killed.
"""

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


def main() -> None:
    if sys.platform == "linux":
        # The agent shares our user. This keeps it out of our memory and descriptors, and as process 1
        # we get no signal that we do not handle.
        prctl = ctypes.CDLL(None).prctl
        prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
        prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    limits = json.loads(sys.argv[1])
    harness = socket.socket(fileno=0)
    woken, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    root = os.open("/", os.O_RDONLY)
    socket.send_fds(harness, [b"."], [root])
    os.close(root)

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
