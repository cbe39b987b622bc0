#!/usr/bin/env python3
"""What a task runs as `gog`. It hands its arguments to the harness, which alone holds the credentials."""

import json
import os
import socket
import sys


def main() -> int:
    with socket.create_connection(("127.0.0.1", int(os.environ["AUDITOR_GOG_PORT"]))) as harness:
        harness.sendall(json.dumps(sys.argv[1:]).encode() + b"\n")
        code, out, err = json.loads(harness.makefile("rb").readline())
    sys.stdout.write(out)
    sys.stderr.write(err)
    return int(code)


if __name__ == "__main__":
    sys.exit(main())
