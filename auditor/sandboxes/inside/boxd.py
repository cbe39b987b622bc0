"""The first process of a sandbox. It starts commands for the harness, and ends when the harness does.

Its standard input is a unix socket. A first message gives limits, variables and ports, and is answered with
descriptors of `/` and of a listener for each port. Each later byte carries four descriptors: a socket for one
command, and the command's three streams. On the command's socket the harness sends a request, and gets back the
exit code. If the harness hangs up first, the command's process group is killed.

A suite starts one for each task, and json, socket, signal, contextlib and pathlib would nearly double that cost.
Hence marshal, which reads only what the harness wrote, and the modules beneath the usual ones.
"""

# ruff: noqa: PTH101, PTH103, PTH108, PTH120, PTH123, PTH208, PTH211
from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import _socket as socket
import ctypes
import marshal
import os
import resource
import select
import sys

PR_SET_DUMPABLE = 4
PR_SET_CHILD_SUBREAPER = 36


class _Ignoring:
    def __init__(self, *kinds: type[Exception]) -> None:
        self._kinds = kinds

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: object, _trace: object) -> bool:
        return isinstance(error, self._kinds)


def _unpack(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    made = []
    with open(0, "rb", closefd=False) as packed:
        while entry := marshal.load(packed):
            path, data, kind, mode, modified = entry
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


def _become(request: dict[str, str], streams: list[int], limits: dict[str, int], user: int | None) -> None:
    try:
        os.setsid()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored, signal.SIG_DFL)
        for name, most in limits.items():
            with _Ignoring(ValueError):  # the user's own limit is lower already
                resource.setrlimit(getattr(resource, name), (most, most))
        if user is not None:
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)
        if "unpack" in request:
            _unpack(request["unpack"])
            os._exit(0)
        os.chdir(request["cwd"])
        os.execv("/bin/sh", ["sh", "-c", request["command"]])
    except (OSError, ValueError) as error:
        os.write(2, f"sh: {error}\n".encode())
    finally:
        os._exit(126)


def _start(descriptors: list[int], limits: dict[str, int], user: int | None, running: dict[int, socket.socket]) -> None:
    for each in descriptors:
        os.set_inheritable(each, False)
    line = socket.socket(fileno=descriptors[0])
    try:
        with open(line.fileno(), "rb", closefd=False) as stream:
            request = marshal.load(stream)
        if "end_jobs" in request:
            _end_jobs(running)
            _answer(line, 0)
        elif pid := os.fork():
            running[pid] = line
        else:
            _become(request, descriptors[1:], limits, user)
    except (OSError, ValueError, EOFError):
        line.close()
    for each in descriptors[1:]:
        os.close(each)


def _reap(running: dict[int, socket.socket]) -> None:
    with _Ignoring(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if line := running.pop(ended[0], None):
                code = os.waitstatus_to_exitcode(ended[1])
                _answer(line, code if code >= 0 else 128 - code)


def _answer(line: socket.socket, code: int) -> None:
    with _Ignoring(OSError):
        line.sendall(str(code).encode())
    line.close()


def _children() -> list[int]:
    """On Linux every orphan becomes one. macOS has no /proc, and gives orphans to init."""
    found = []
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else []):
        with _Ignoring(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as about:
            if int(about.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def _end_jobs(running: dict[int, socket.socket]) -> None:
    for pid in running:
        _kill(pid)
    with _Ignoring(ChildProcessError):
        while True:
            for pid in [-1] if os.getpid() == 1 else _children():
                with _Ignoring(OSError):
                    os.kill(pid, signal.SIGKILL)
            os.wait()
    while running:
        _answer(running.popitem()[1], 128 + signal.SIGKILL)


def _kill(group: int) -> None:
    with _Ignoring(OSError):
        os.killpg(group, signal.SIGKILL)


def _greet(harness: socket.socket) -> tuple[dict[str, int], int | None]:
    with open(harness.fileno(), "rb", closefd=False) as stream:
        wishes = marshal.load(stream)
    os.environ.update(wishes["env"])
    opened = [os.open("/", os.O_RDONLY)]
    for port in wishes["ports"]:
        try:
            listener = socket.socket()
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(("127.0.0.1", port))
            listener.listen()
            opened.append(listener.detach())
        except OSError as error:
            sys.exit(f"port {port} cannot be given to the sandbox: {os.strerror(error.errno or 0)}")
    numbers = b"".join(each.to_bytes(4, sys.byteorder) for each in opened)
    harness.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, numbers)])
    for each in opened:
        os.close(each)
    return wishes["limits"], wishes["user"]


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
    limits, user = _greet(harness)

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
            data, attached, _, _ = harness.recvmsg(1, socket.CMSG_LEN(16))
            if not data:
                break
            _start(list(memoryview(attached[0][2]).cast("i")), limits, user, running)
    _end_jobs(running)
    os._exit(0)


if __name__ == "__main__":
    main()
