"""Stands where OpenClaw's SSH sandbox backend expects `ssh`: `hook SOCKET ... COMMAND`.

It hands the command and its own three streams to the harness, which runs it in the round's sandbox.
"""

import _socket as socket  # `socket` takes as long to import as Python does to start
import sys

if __name__ == "__main__":
    harness = socket.socket(socket.AF_UNIX)
    harness.connect(sys.argv[1])
    command = sys.argv[-1].encode(sys.getfilesystemencoding(), "surrogateescape")
    streams = b"".join(each.to_bytes(4, sys.byteorder) for each in (0, 1, 2))
    harness.sendmsg([len(command).to_bytes(4, "big")], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, streams)])
    harness.sendall(command)
    code = harness.recv(1)
    sys.exit(code[0] if code else 255)
