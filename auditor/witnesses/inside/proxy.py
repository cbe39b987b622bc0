"""The ProxyCommand of `ssh`: joins its standard streams to a unix socket."""

import _thread
import contextlib
import os
import socket
import sys


def _upload(server: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := os.read(0, 1 << 16):
            server.sendall(data)
        server.shutdown(socket.SHUT_WR)


if __name__ == "__main__":
    server = socket.socket(socket.AF_UNIX)
    server.connect(sys.argv[1])
    _thread.start_new_thread(_upload, (server,))
    with contextlib.suppress(OSError):
        while received := server.recv(1 << 16):
            sys.stdout.buffer.write(received)
            sys.stdout.buffer.flush()
    os._exit(0)
