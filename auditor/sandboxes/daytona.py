"""`--sandbox daytona`: each sandbox is a Daytona sandbox of its own, deleted when it closes."""

import base64
import contextlib
import hashlib
import os
import secrets
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from daytona import Daytona, DaytonaConfig
from daytona.v2 import ConnectionError as CutOff
from daytona.v2 import DaytonaError
from daytona.v2 import Sandbox as Machine

from auditor.evidence.aside import ASIDE
from auditor.evidence.faults import Fault
from auditor.record.signals import undisturbed
from auditor.sandboxes.choice import daytona_settings
from auditor.sandboxes.remote import START, RemoteSandbox, RemoteSite
from auditor.sandboxes.sandbox import PLAIN, Room, Sandbox, refusal
from auditor.witnesses.openssh import gist

DEFAULT_IMAGE = "node:22-bookworm"
LEASE_SECONDS = 900
"""Daytona deletes a sandbox this long after we last spoke for it, which covers SIGKILL and a lost network."""
RENEWAL_SECONDS = 240
START_SECONDS = 300
PULL_SECONDS = 1200
MOST_WRITTEN = 256 << 10
RETRIES = 3


@contextlib.contextmanager
def _asking(what: str) -> Iterator[None]:
    try:
        yield
    except DaytonaError as error:
        if error.status_code in (401, 403):
            message = f"Daytona would not {what}. Check DAYTONA_API_KEY.{ASIDE}{gist(str(error))}"
            raise Fault("LOGIN_REFUSED", message, "FAULT_OPERATOR_INPUT", lasting=True) from error
        raise Fault("SANDBOX_UNAVAILABLE", f"Daytona could not {what}.{ASIDE}{gist(str(error))}") from error


class _DaytonaPipe:
    """The standard input of a process in the sandbox, and its log."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.closed = threading.Event()
        self._deleting = threading.Lock()
        self._complaints = b""

    def start(self) -> None:
        threading.Thread(target=self._renew, daemon=True).start()
        with _asking("start a sandbox"):
            if self._machine.state != "started":
                self._machine.wait(timeout=START_SECONDS)
            # Through sh, so that an image without Python says so.
            self._process = self._machine.process.start(argv=["sh", "-c", 'exec "$@"', "sh", *START], stdin="open")
        self._output = self._follow()

    def _renew(self) -> None:
        while not self.closed.wait(RENEWAL_SECONDS):
            with contextlib.suppress(DaytonaError):
                self._machine.update_lifecycle_policy(timeout_seconds=LEASE_SECONDS, on_timeout="delete")

    def _follow(self) -> Iterator[bytes]:
        cursor, failures = None, 0
        while failures <= RETRIES and not self.closed.is_set():
            try:
                for event in self._process.stream_logs(cursor=cursor, encoding="base64"):
                    if event.type == "warning":  # part of the log was dropped
                        return
                    cursor, failures = event.cursor, 0
                    if event.type == "log" and event.frame.channel == "stdout":
                        yield from filter(None, [base64.b64decode(event.frame.data)])
                    elif event.type == "log":
                        self._complaints = self._complaints[-1000:] + base64.b64decode(event.frame.data)
                return
            except CutOff:
                time.sleep(failures)
                failures += 1
            except DaytonaError:
                return

    def read(self) -> bytes:
        return next(self._output, b"")

    def write(self, data: bytes) -> None:
        try:
            for at in range(0, len(data), MOST_WRITTEN):
                self._process.write_stdin(data[at : at + MOST_WRITTEN])
        except DaytonaError as error:  # it may have arrived, so it cannot be sent again
            raise BrokenPipeError from error

    def failure(self) -> Fault:
        said = self._complaints.decode(errors="replace")
        if "python" in said.lower():
            return refusal("a Daytona image needs python3 (3.9 or later), and this one has none")
        return Fault("SANDBOX_UNAVAILABLE", f"the Daytona sandbox did not answer.{ASIDE}{gist(said)}")

    def close(self) -> None:
        with undisturbed(), self._deleting:
            if self.closed.is_set():
                return
            self.closed.set()
            for wait in range(RETRIES):
                time.sleep(wait)
                try:
                    self._machine.delete()
                    return
                except DaytonaError as error:
                    if error.status_code == 404:
                        return
            late = f"Daytona deletes it within {LEASE_SECONDS // 60} minutes."
            print(f"auditor: the sandbox {self._machine.id} could not be deleted. {late}", file=sys.stderr)


class DaytonaSite(RemoteSite):
    def __init__(self, work: Path) -> None:
        super().__init__(work)
        chosen = daytona_settings()
        os.environ.setdefault("DAYTONA_SANDBOX_EVENTS", "0")  # polling, in place of a WebSocket
        self._client = Daytona(DaytonaConfig(api_key=chosen["DAYTONA_API_KEY"], otel_enabled=False))
        self._default_image = chosen.get("DAYTONA_IMAGE", DEFAULT_IMAGE)
        self._images: dict[str, str] = {}
        self._pipes: list[_DaytonaPipe] = []
        self._lock = threading.Lock()
        try:
            self._image(self._default_image)
        except BaseException:
            self.close()
            raise

    def _image(self, reference: str) -> str:
        if reference not in self._images:
            name = f"auditor-{hashlib.sha256(reference.encode()).hexdigest()[:16]}"
            with _asking("import the image"):
                self._images[reference] = self._client.v2.images.pull(reference, name=name, timeout=PULL_SECONDS).id
        return self._images[reference]

    def open(self, room: Room = PLAIN) -> Sandbox:
        image = self._image(room.image or self._default_image)
        with contextlib.ExitStack() as undo:
            # A signal must not land between a sandbox's creation and our note of it.
            with undisturbed(), self._lock, _asking("create a sandbox"):
                machine = self._client.v2.create(
                    image,
                    user="root",
                    labels={"created-by": "auditor"},
                    network_policy=None if room.network else {"block_all": True},
                    lifecycle_policy={"timeout_seconds": LEASE_SECONDS, "on_timeout": "delete"},
                    idempotency_key=secrets.token_hex(16),
                    wait_seconds=0,
                )
                pipe = undo.enter_context(contextlib.closing(_DaytonaPipe(machine)))
                self._pipes = [each for each in self._pipes if not each.closed.is_set()] + [pipe]
            pipe.start()
            sandbox = RemoteSandbox(pipe, self.kit, room, bubblewrap=None)
            undo.pop_all()
        return sandbox

    def close(self) -> None:
        with undisturbed(), self._lock, contextlib.closing(self._client):
            for pipe in self._pipes:
                pipe.close()
