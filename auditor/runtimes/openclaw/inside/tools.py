"""The MCP server that OpenClaw starts for a session: `tools SOCKET`. It only joins its streams to the harness."""

import os
import socket
import sys
import threading


def _forward(harness: socket.socket) -> None:
    try:
        while data := os.read(0, 1 << 16):
            harness.sendall(data)
    finally:
        os._exit(0)


if __name__ == "__main__":
    harness = socket.socket(socket.AF_UNIX)
    harness.connect(sys.argv[1])
    threading.Thread(target=_forward, args=(harness,), daemon=True).start()
    while data := harness.recv(1 << 16):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    os._exit(0)
