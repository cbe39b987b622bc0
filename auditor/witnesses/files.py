"""Reads a sandbox's files from outside. Nothing in the sandbox runs, and no link is followed."""

import hashlib
from collections.abc import Callable

from auditor.evidence.observations import Check
from auditor.witnesses.sighting import Sighting, holds

MAX_BYTES = 16 << 20
DIGESTS = ("sha256", "sha1", "md5")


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
