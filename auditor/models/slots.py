"""Limits the requests that are under way to one provider, across all of a user's processes on this machine."""

import contextlib
import fcntl
import hashlib
import random
import threading
from collections.abc import Iterator
from urllib.parse import urlsplit

from auditor.models.endpoint import Stopped
from auditor.toolchain.cache import cache_dir

LOOK_AGAIN_SECONDS = 0.05


@contextlib.contextmanager
def slot(url: str, most: int | None, stop: threading.Event) -> Iterator[None]:
    """Wait for one of `most` places at the URL's server, or until `stop`. A lock dies with its process."""
    if most is None:
        yield
        return
    server = urlsplit(url).netloc.rpartition("@")[2].lower()
    folder = cache_dir() / "requests" / hashlib.sha256(server.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    # A pause before the first look too, or a run that has just had its turn would always beat those who wait.
    while not stop.wait(random.uniform(0, LOOK_AGAIN_SECONDS)):
        for place in range(most):
            with (folder / str(place)).open("ab") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield
                return
    raise Stopped
