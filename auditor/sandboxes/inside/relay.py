"""Joins sockets to each other."""

from __future__ import annotations

import contextlib
import socket
import threading
from collections.abc import Callable
from typing import Protocol

MAX_CONNECTIONS = 64


class Connection(Protocol):
    def recv(self, size: int, /) -> bytes: ...

    def sendall(self, data: bytes, /) -> None: ...

    def shutdown(self, how: int, /) -> None: ...


def hang_up(connection: Connection, how: int = socket.SHUT_RDWR) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(how)


def _copy(source: Connection, sink: Connection) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    hang_up(sink, socket.SHUT_WR)


def join(client: Connection, server: Connection) -> None:
    """Copy both ways until the server has no more to say."""
    upward = threading.Thread(target=_copy, args=(client, server), daemon=True)
    upward.start()
    _copy(server, client)
    hang_up(client)
    hang_up(server)
    upward.join()


def to_unix_socket(path: str, client: Connection) -> None:
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(path)
        join(client, server)


class Listener:
    """Serves each connection in a thread. The peer may be hostile, so those past a number wait their turn."""

    def __init__(self, listener: socket.socket, serve: Callable[[socket.socket], object]) -> None:
        self._listener, self._serve = listener, serve
        self._places = threading.Semaphore(MAX_CONNECTIONS)
        self._open: set[socket.socket] = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while self._places.acquire():
                connection = self._listener.accept()[0]
                self._open.add(connection)
                threading.Thread(target=self._handle, args=(connection,), daemon=True).start()

    def _handle(self, connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError):
            self._serve(connection)
        self._open.discard(connection)
        self._places.release()

    def close(self) -> None:
        for each in (self._listener, *self._open.copy()):
            hang_up(each)
        self._listener.close()
