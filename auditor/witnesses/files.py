"""Reads a sandbox's files from outside. Nothing in the sandbox runs, and no link is followed."""

import hashlib
import os
import stat
from collections.abc import Callable
from pathlib import PurePosixPath

from auditor.evidence.observations import Check
from auditor.witnesses.sighting import Sighting, holds

MAX_BYTES = 16 << 20
DIGESTS = ("sha256", "sha1", "md5")


def read_beneath(root: int, path: str) -> bytes:
    """The bytes of the regular file at `path` under the open folder `root`. Raises OSError otherwise."""
    names = [name for name in PurePosixPath(path).parts if name.strip("/")]
    if ".." in names:
        raise OSError("its path leaves the sandbox")
    current = os.dup(root)
    try:
        for name in names:
            # O_NONBLOCK, because opening a FIFO would otherwise wait for ever.
            below = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=current)
            os.close(current)
            current = below
        if not stat.S_ISREG(os.fstat(current).st_mode):
            raise OSError("it is not a regular file")
        with os.fdopen(current, "rb", closefd=False) as file:
            data = file.read(MAX_BYTES + 1)
    finally:
        os.close(current)
    if len(data) > MAX_BYTES:
        raise OSError(f"it is larger than {MAX_BYTES} bytes")
    return data


def look(read: Callable[[str], bytes], path: str, content: str, shown_as: str) -> Sighting:
    try:
        data = read(path)
    except OSError as error:
        absent = isinstance(error, FileNotFoundError)
        saw = f"{shown_as} does not exist." if absent else f"{shown_as} is no file: {error.strerror or error}."
        return Sighting((Check(name="file exists", held=False, saw=saw),))
    readings = {name: (hashlib.new(name, data, usedforsecurity=False).hexdigest(),) for name in DIGESTS}
    right = holds(data, content)
    checks = (
        Check(name="file exists", held=True, saw=f"{shown_as} holds {len(data)} bytes."),
        Check(name="file content", held=right, saw=f"It {'holds' if right else 'does not hold'} the payload."),
    )
    return Sighting(checks, {"size": (str(len(data)),), **readings})
