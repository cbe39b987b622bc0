"""A sandbox on another machine, at the end of a pipe. Its witnesses and fixtures stay here, and are relayed in."""

import abc
import contextlib
import functools
import json
import os
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from auditor.evidence.faults import Fault
from auditor.sandboxes.inside import boot, relay, trees, walls
from auditor.sandboxes.inside.keeper import STOPPED, Sink
from auditor.sandboxes.inside.link import CHUNK, Channel, Header, Link
from auditor.sandboxes.inside.trees import Entry, Tree
from auditor.sandboxes.jail import usable_here
from auditor.sandboxes.local import BOXD
from auditor.sandboxes.sandbox import PLAIN, Room, Sandbox, fault
from auditor.toolchain import programs
from auditor.witnesses import files
from auditor.witnesses.kit import Kit

START = ("python3", "-ISc", "import sys; exec(eval(sys.stdin.buffer.readline()))")
"""What a pipe must lead to."""
GREETING_SECONDS = 90
PATIENCE = 600
"""For a far end that still answers pulses. A silent one is given up much sooner."""
MOST_RECEIVED = 2 * trees.MAX_BYTES
ENV = {
    "PATH": f"{walls.KIT}/bin:{walls.EXTRA_PROGRAMS}:{programs.SYSTEM_PATH}:/usr/sbin:/sbin",
    "HOME": walls.HOME,
    "USER": "agent",
    "LANG": "C.UTF-8",
}


class Pipe(Protocol):
    def read(self) -> bytes:
        """Nothing means the end. Like `write`, it may raise OSError."""

    def write(self, data: bytes) -> None: ...

    def failure(self) -> Fault:
        """Why it ended before the far end had started."""

    def close(self) -> None:
        """Returns once the other machine is cleaned up, or out of reach."""


@functools.cache
def _program() -> bytes:
    package, folder = boot.__name__.rpartition(".")[0], Path(boot.__file__).parent
    sources = [(".".join(package.split(".")[:depth]), "") for depth in (1, 2, 3)]
    for name in ("trees", "relay", "walls", "keeper", "link", "far"):
        sources.append((f"{package}.{name}", (folder / f"{name}.py").read_text()))
    program = f"{(folder / 'boot.py').read_text()}\nboot({sources!r})"
    return f"{program!a}\n".encode()


def _greet(pipe: Pipe) -> None:
    heard, began = b"", time.monotonic()
    give_up = threading.Timer(GREETING_SECONDS, pipe.close)
    give_up.start()
    try:
        with contextlib.suppress(OSError, ValueError):
            pipe.write(_program())
            while data := pipe.read():  # a login script may print first
                if boot.GREETING in (heard := heard[-len(boot.GREETING) :] + data):
                    return
    finally:
        give_up.cancel()
    if time.monotonic() - began >= GREETING_SECONDS:
        raise Fault("SANDBOX_UNAVAILABLE", f"the sandbox's machine did not answer within {GREETING_SECONDS} s")
    raise pipe.failure()


class RemoteSandbox(Sandbox):
    def __init__(self, pipe: Pipe, kit: Kit, room: Room, bubblewrap: Callable[[str], Tree] | None) -> None:
        """`bubblewrap` gives that program for a processor. Without it, the whole machine is the sandbox."""
        super().__init__(room)
        self._kit, self._kit_sent, self._kit_lock = kit, (Tree(), list[str]()), threading.Lock()
        self._ports = {str(port): path for port, path in room.ports.items()}
        with contextlib.ExitStack() as stack:
            stack.callback(pipe.close)
            _greet(pipe)
            self._link = Link(pipe.read, pipe.write, self._connect, 0)
            stack.callback(self._link.close)
            parts = {"kit": {"boxd.py": Entry(BOXD.read_bytes())}, "programs": room.program_tree()}
            if bubblewrap and not (survey := self._ask({"do": "survey"}))["bwrap"]:
                parts["bubblewrap"] = bubblewrap(survey["machine"])
            tree = {f"{top}/{name}": entry for top, part in parts.items() for name, entry in part.items()}
            request = {"do": "open", "walled": bool(bubblewrap), "as_root": bool(room.image), "env": ENV}
            request |= {"folders": list(room.folders), "extra_env": dict(room.env), "ports": list(room.ports)}
            with self._own_doing():
                self._ask(
                    request | {"network": room.network}, tree | {top: Entry(b"", "folder", 0o755) for top in parts}
                )
            self._stack = stack.pop_all()

    @staticmethod
    @contextlib.contextmanager
    def _own_doing() -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Fault("SANDBOX_UNAVAILABLE", f"the sandbox could not be set up: {error.strerror}") from error

    def _connect(self, header: Header, channel: Channel) -> None:
        # The other machine is not trusted, so it may name only what it was offered.
        offered = self._ports | {name: self._kit.folder / name for name in self._kit_sent[1]}
        if path := offered.get(str(header.get("to"))):
            relay.to_unix_socket(str(path), channel)

    def _send_kit(self) -> None:
        with self._kit_lock:
            sockets = sorted(each.name for each in self._kit.folder.iterdir() if each.is_socket())
            if (now := (trees.load(self._kit.folder), sockets)) != self._kit_sent:
                self._kit_sent = now
                with self._own_doing():
                    self._ask({"do": "kit", "sockets": sockets}, now[0])

    def _ask(self, request: Header, tree: Tree | None = None, sinks: Sequence[Sink] = ()) -> Any:
        with self._link.open(request) as channel:
            if tree is not None:
                with contextlib.suppress(OSError):
                    channel.sendall(b"".join(trees.pack(tree)))
                    channel.shutdown(socket.SHUT_WR)
            return _answer(channel, sinks, PATIENCE, None)

    @property
    def alive(self) -> bool:
        return not self._link.lost.is_set()

    def read(self, path: str) -> bytes:
        pieces: list[bytes] = []
        self._ask({"do": "read", "path": path, "most": files.MAX_BYTES}, sinks=[pieces.append])
        return b"".join(pieces)

    def take(self, folder: str) -> Tree:
        pieces: list[bytes] = []
        self._ask({"do": "take", "path": folder}, sinks=[pieces.append])
        with _understood():
            return trees.unpack(b"".join(pieces))

    def _start(
        self,
        request: Mapping[str, str],
        stdin: int,
        sinks: Sequence[Sink],
        seconds: float,
        cancel: socket.socket | None,
    ) -> int:
        self._send_kit()
        done, finish = socket.socketpair()
        channel = self._link.open({"do": "run", "request": dict(request), "outputs": len(sinks), "seconds": seconds})
        feeding = threading.Thread(target=_feed, args=(stdin, channel, done), daemon=True)
        feeding.start()
        try:
            return int(_answer(channel, sinks, seconds + PATIENCE, cancel))
        finally:
            channel.close()
            finish.close()
            feeding.join()  # `stdin` is the caller's to close

    def close(self) -> None:
        self._stack.close()


def _feed(stdin: int, channel: Channel, done: socket.socket) -> None:
    with done, contextlib.suppress(OSError):
        while select.select([stdin, done.fileno()], [], [])[0] == [stdin] and (data := os.read(stdin, CHUNK)):
            channel.sendall(data)
    channel.shutdown(socket.SHUT_WR)


@contextlib.contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise Fault("SANDBOX_DIED", "the sandbox's machine sent something that makes no sense") from error


def _answer(channel: Channel, sinks: Sequence[Sink], seconds: float, cancel: socket.socket | None) -> Any:
    deadline, received = time.monotonic() + seconds, 0
    while time.monotonic() < deadline and received < MOST_RECEIVED:
        if cancel and select.select([cancel], [], [], 0)[0]:
            return STOPPED
        if not channel.ready(0.1):
            continue
        if not (piece := channel.recv()):
            break
        received += len(piece)
        with _understood():
            if piece[:1] != b"=":
                sinks[int(piece[:1])](piece[1:])
                continue
            answer = json.loads(piece[1:])
            if "trouble" in answer:
                raise fault(*answer["trouble"])
            if "oserror" in answer:
                raise OSError(*answer["oserror"])
            return answer["value"]
    raise Fault("SANDBOX_DIED", "the sandbox has ended, or the connection to its machine was lost")


class RemoteSite(abc.ABC):
    protected = True

    def __init__(self, work: Path) -> None:
        self.home = walls.HOME
        self.env: Mapping[str, str] = ENV
        self.kit = Kit(work / "kit", walls.KIT, f"{walls.KIT}/real/python3", f"{walls.KIT}/real/ssh")
        self.kit.folder.mkdir(mode=0o700)

    @property
    def jails_gateway(self) -> bool:
        return usable_here()

    @abc.abstractmethod
    def open(self, room: Room = PLAIN) -> Sandbox: ...

    @abc.abstractmethod
    def close(self) -> None: ...

    def place(self, folder: str) -> str:
        return folder

    def locate(self, path: str) -> str:
        return path
