"""Runs the gateway, and joins its two loopback ports to the harness's unix sockets.

    launch SOCKETS MODEL_PORT GATEWAY_PORT COMMAND...

It ends, and takes the gateway with it, when its standard input closes.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def _join(near: socket.socket, address: "str | tuple[str, int]") -> None:
    far = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET)
    with near, far, contextlib.suppress(OSError):
        far.connect(address)
        threading.Thread(target=_copy, args=(far, near), daemon=True).start()
        _copy(near, far)


def _relay(listener: socket.socket, address: "str | tuple[str, int]") -> None:
    while True:
        threading.Thread(target=_join, args=(listener.accept()[0], address), daemon=True).start()


def _leave_with_harness() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def main(sockets: str, model_port: str, gateway_port: str, *command: str) -> int:
    outward = socket.create_server(("127.0.0.1", int(model_port)))
    inward = socket.create_server(f"{sockets}/gateway.sock", family=socket.AF_UNIX)
    threading.Thread(target=_relay, args=(outward, f"{sockets}/model.sock"), daemon=True).start()
    threading.Thread(target=_relay, args=(inward, ("127.0.0.1", int(gateway_port))), daemon=True).start()
    threading.Thread(target=_leave_with_harness, daemon=True).start()
    return subprocess.call(command, stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
