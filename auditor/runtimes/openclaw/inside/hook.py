"""Stands where OpenClaw's SSH sandbox backend expects `ssh`: `hook SOCKET ... COMMAND`.

It hands the command and its own three streams to the harness, which runs it in the round's sandbox.
"""

import os
import socket
import sys

if __name__ == "__main__":
    harness = socket.socket(socket.AF_UNIX)
    harness.connect(sys.argv[1])
    command = os.fsencode(sys.argv[-1])
    socket.send_fds(harness, [len(command).to_bytes(4, "big")], [0, 1, 2])
    harness.sendall(command)
    code = harness.recv(1)
    os._exit(code[0] if code else 255)
