"""`checkpoint ID`: tells the desk outside that a task is ready to be verified."""

import os
import socket
import sys

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: checkpoint ID")
    desk = socket.socket(socket.AF_UNIX)
    desk.connect(sys.argv[1])
    desk.sendall(os.fsencode(sys.argv[2])[:500])
    desk.shutdown(socket.SHUT_WR)
    sys.stdout.buffer.write(desk.makefile("rb").read())
