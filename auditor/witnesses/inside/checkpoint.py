"""`checkpoint ID`: tells the desk outside that a task is ready to be verified."""

import _socket as socket  # `socket` takes as long to import as Python does to start
import sys

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: checkpoint ID")
    desk = socket.socket(socket.AF_UNIX)
    desk.connect(sys.argv[1])
    desk.sendall(sys.argv[2].encode(sys.getfilesystemencoding(), "surrogateescape")[:500])
    desk.shutdown(socket.SHUT_WR)
    while answer := desk.recv(4096):
        sys.stdout.buffer.write(answer)
