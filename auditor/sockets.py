"""Unix sockets, the only way in or out of a sandbox."""

import contextlib
import socket
import threading
from collections.abc import Callable
from pathlib import Path

MAX_CONNECTIONS = 64


class UnixServer:
    """Serves each connection in a thread. The peer may be hostile, so their number is capped."""

    def __init__(self, path: Path, serve: Callable[[socket.socket], object]) -> None:
        self._path = path
        self._serve = serve
        self._open: set[socket.socket] = set()
        self._closed = False
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(path))
        path.chmod(0o666)  # the folder above decides who may connect
        self._listener.listen(MAX_CONNECTIONS)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            try:
                connection, _ = self._listener.accept()
            except OSError:
                return
            if self._closed or len(self._open) >= MAX_CONNECTIONS:
                connection.close()
                continue
            self._open.add(connection)
            threading.Thread(target=self._handle, args=(connection,), daemon=True).start()

    def _handle(self, connection: socket.socket) -> None:
        try:
            with connection, contextlib.suppress(OSError):
                self._serve(connection)
        finally:
            self._open.discard(connection)

    def close(self) -> None:
        self._closed = True
        for each in (self._listener, *self._open.copy()):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self._path.unlink(missing_ok=True)
