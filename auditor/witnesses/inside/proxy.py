"""The ProxyCommand of `ssh`: connects to a unix socket, and hands `ssh` the connection."""

import _socket as socket  # `socket` takes as long to import as Python does to start
import sys

if __name__ == "__main__":
    server = socket.socket(socket.AF_UNIX)
    server.connect(sys.argv[1])
    number = server.fileno().to_bytes(4, sys.byteorder)
    socket.socket(fileno=1).sendmsg([b"\0"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, number)])
