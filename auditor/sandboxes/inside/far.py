"""Keeps one sandbox on another machine, for as long as the harness is heard on standard input.

The harness opens a channel for each request. Its pieces in reply begin with a tag: a digit for one of the outputs,
and `=` for the last, which holds JSON: `{"value": ...}`, `{"oserror": [...]}` or `{"trouble": [code, message]}`.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import json
import os
import queue
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from auditor.sandboxes.inside import relay, trees, walls
from auditor.sandboxes.inside.keeper import Keeper, Trouble, Wishes, shared_pipe
from auditor.sandboxes.inside.link import CHUNK, Channel, Header, Link

PREFIX = "auditor-far-"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


class Far:
    def __init__(self, folder: Path, stack: contextlib.ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self._kit = folder / "kit"
        self._user = walls.unprivileged_user()
        self._sockets: set[str] = set()
        self._for_main: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._link = Link(lambda: os.read(0, CHUNK), _write_out, self._serve, 1)

    def keep(self) -> None:
        while not self._link.lost.is_set():
            with contextlib.suppress(queue.Empty):
                self._for_main.get(timeout=0.05)()

    def _serve(self, request: Header, channel: Channel) -> None:
        if request["do"] == "open":  # bubblewrap ends with the thread that started it
            self._for_main.put(lambda: self._answer(request, channel))
            channel.wait_closed()
        else:
            self._answer(request, channel)

    def _answer(self, request: Header, channel: Channel) -> None:
        answer: Header
        try:
            answer = {"value": getattr(self, f"_do_{request['do']}")(request, channel)}
        except Trouble as trouble:
            answer = {"trouble": trouble.args}
        except OSError as error:
            answer = {"oserror": [error.errno, error.strerror or str(error)]}
        with contextlib.suppress(OSError):
            channel.sendall(b"=" + json.dumps(answer).encode())

    def _do_survey(self, _request: Header, _channel: Channel) -> Header:
        return {"machine": os.uname().machine, "bwrap": bool(_system_bwrap())}

    def _do_open(self, request: Header, channel: Channel) -> None:
        trees.place(trees.unpack(b"".join(iter(channel.recv, b""))), self._folder)
        ports = request["ports"]
        boxd = [_python(request["walled"]), "-IS", f"{walls.KIT}/boxd.py"]
        start = self._start_walled if request["walled"] else self._start_bare
        self._keeper = self._stack.enter_context(contextlib.closing(start(request, boxd)))
        for at, listener in enumerate(self._keeper.listeners):
            self._listen(listener, str(ports[at]))
        (self._kit / "real").mkdir()
        for name, path in {"python3": boxd[0], "ssh": shutil.which("ssh", path=SYSTEM_PATH)}.items():
            (self._kit / "real" / name).symlink_to(path or name)
        threading.Thread(target=self._leave_with_boxd, daemon=True).start()

    def _start_walled(self, request: Header, boxd: list[str]) -> Keeper:
        bwrap = _system_bwrap() or self._folder / "bubblewrap/bin/bwrap"
        box = walls.Walls(bwrap, walls.hostname(), self._folder / "etc", [Path.home(), self._folder])
        box.furnish(self._kit, request["folders"], self._folder / "programs", request["network"])
        wishes = Wishes(walls.limits(), request["extra_env"], request["ports"])
        try:
            return Keeper(box.command(*boxd), request["env"], self._user, wishes)
        except Trouble as trouble:
            raise Trouble(trouble.args[0], f"{trouble.args[1]}. {walls.diagnosis()}".strip()) from trouble

    def _start_bare(self, request: Header, boxd: list[str]) -> Keeper:
        """The whole machine is the sandbox, and is thrown away afterwards."""
        if self._user is None:
            raise Trouble("SANDBOX_UNAVAILABLE", "the sandbox must be entered as root")
        self._folder.chmod(0o711)
        Path(walls.KIT).parent.mkdir(exist_ok=True)
        Path(walls.KIT).symlink_to(self._kit)
        Path(walls.EXTRA_PROGRAMS).symlink_to(self._folder / "programs")
        env = dict(request["env"])
        if request["as_root"]:  # a task's own image is used as its author made it
            self._user = None
            env["PATH"] = f"{walls.KIT}/bin:{walls.EXTRA_PROGRAMS}:{os.environ.get('PATH', SYSTEM_PATH)}"
            env = {name: value for name, value in os.environ.items() if not name.startswith("DAYTONA")} | env
        for folder in map(Path, (walls.HOME, *request["folders"])):
            folder.mkdir(parents=True, exist_ok=True)
            self._give(folder)
        return Keeper(boxd, env, None, Wishes({"RLIMIT_CORE": 0}, request["extra_env"], request["ports"], self._user))

    def _give(self, path: Path) -> None:
        if self._user is not None:
            os.chown(path, self._user, self._user)

    def _leave_with_boxd(self) -> None:
        self._keeper.process.wait()
        self._link.close()

    def _do_kit(self, request: Header, channel: Channel) -> None:
        tree = trees.unpack(b"".join(iter(channel.recv, b"")))
        trees.place(tree, self._kit)
        for name, entry in tree.items():
            if entry.kind == "file" and not entry.mode & 0o004:
                self._give(self._kit / name)
        for name in set(request["sockets"]) - self._sockets:
            self._listen(socket.create_server(str(self._kit / name), family=socket.AF_UNIX), name)
            (self._kit / name).chmod(0o666)
            self._sockets.add(name)

    def _listen(self, listener: socket.socket, name: str) -> None:
        def serve(client: socket.socket) -> None:
            with self._link.open({"to": name}) as channel:
                relay.join(client, channel)

        self._stack.callback(relay.Listener(listener, serve).close)

    def _do_read(self, request: Header, channel: Channel) -> None:
        self._keeper.check()
        _send(channel, b"0", trees.read(self._keeper.root, request["path"], request["most"]))

    def _do_take(self, request: Header, channel: Channel) -> None:
        self._keeper.check()
        _send(channel, b"0", b"".join(trees.pack(trees.gather(self._keeper.root, request["path"]))))

    def _do_run(self, request: Header, channel: Channel) -> int:
        if not (self._kit / "boxd.py").exists():  # or the agent would be blamed for reaching no witness
            raise Trouble("SANDBOX_DIED", "something on the sandbox's machine removed our folder there")
        stdin, feed = shared_pipe()
        cancel, pull = socket.socketpair()
        threading.Thread(target=_feed, args=(channel, feed), daemon=True).start()
        threading.Thread(target=_close_with, args=(channel, pull), daemon=True).start()
        sinks = [functools.partial(_send, channel, b"%d" % number) for number in range(request["outputs"])]
        with cancel, os.fdopen(stdin, "rb"):
            return self._keeper.carry_out(request["request"], stdin, sinks, request["seconds"], cancel)


def _send(channel: Channel, tag: bytes, data: bytes) -> None:
    for at in range(0, len(data), CHUNK - 1):
        channel.sendall(tag + data[at : at + CHUNK - 1])


def _feed(channel: Channel, pipe: int) -> None:
    with contextlib.suppress(OSError), os.fdopen(pipe, "wb") as stream:
        while data := channel.recv():
            stream.write(data)
            stream.flush()


def _close_with(channel: Channel, other: socket.socket) -> None:
    with other:
        channel.wait_closed()


def _write_out(data: bytes) -> None:
    while data:
        data = data[os.write(1, data) :]


def _python(walled: bool) -> str:
    """The one that a login finds first may be in a home folder, which the walls hide."""
    for found in filter(None, (sys.executable, shutil.which("python3", path=SYSTEM_PATH))):
        if not walled or os.path.realpath(found).startswith(tuple(f"{each}/" for each in walls.SYSTEM)):
            return os.path.realpath(found)
    raise Trouble("SANDBOX_UNAVAILABLE", "the sandbox's machine needs python3 (3.9 or later) in /usr/bin")


def _system_bwrap() -> Path | None:
    """It comes before a copy of ours, since a security policy may allow user namespaces to it alone."""
    if found := shutil.which("bwrap", path=SYSTEM_PATH):
        version = re.findall(r"\d+", subprocess.run([found, "--version"], capture_output=True, text=True).stdout)
        if tuple(map(int, version)) >= (0, 8):
            return Path(found)
    return None


def _sweep() -> None:
    """Remove the folders of keepers that were killed outright. Their locks died with them.

    An audit on this machine sweeps them too, so both files must be named as `workspace` names them.
    """
    for marker in Path("/tmp").glob(f"{PREFIX}*/in-use"):
        with contextlib.suppress(OSError):
            if marker.parent.lstat().st_uid == os.geteuid():
                with marker.with_name("lock").open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(marker.parent)


def main() -> None:
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(1))
    os.umask(0o022)
    _sweep()
    with contextlib.ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir="/tmp"))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        fcntl.flock(stack.enter_context((folder / "lock").open("w")), fcntl.LOCK_EX)
        (folder / "in-use").touch()
        if user := walls.unprivileged_user():
            os.chown(folder, 0, user)
            folder.chmod(0o710)
        Far(folder, stack).keep()
