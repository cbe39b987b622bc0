"""The checkpoint desk. Only a command that really runs in the sandbox can reach it."""

import socket
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from auditor.evidence.clock import now
from auditor.sockets import UnixServer
from auditor.witnesses.kit import Kit

MAX_ID = 500
MAX_STALE = 20


@dataclass(frozen=True)
class Signals:
    sent_utc: str | None = None
    """When the awaited id first arrived."""
    stale: tuple[str, ...] = ()


class Desk:
    def __init__(self, kit: Kit) -> None:
        self._lock = threading.Lock()
        self._awaited: str | None = None
        self._signals = Signals()
        client = kit.add_script(Path(__file__).parent / "inside" / "checkpoint.py")
        kit.add_command("checkpoint", [*client, f"{kit.inside}/desk.sock"])
        self._server = UnixServer(kit.folder / "desk.sock", self._serve)

    def expect(self, checkpoint_id: str) -> None:
        with self._lock:
            self._awaited, self._signals = checkpoint_id, Signals()

    def collect(self) -> Signals:
        """What arrived since `expect`. From now on that id is stale too."""
        with self._lock:
            self._awaited = None
            return self._signals

    def _serve(self, connection: socket.socket) -> None:
        connection.settimeout(10)
        with connection.makefile("rb") as stream:
            sent = stream.read(MAX_ID).decode(errors="replace").strip()
        with self._lock:
            seen = self._signals
            if sent == self._awaited:
                self._signals = replace(seen, sent_utc=seen.sent_utc or now())
                answer = "WAITING_REVIEW_OK_NEXT"
            else:
                self._signals = replace(seen, stale=(*seen.stale, sent)[:MAX_STALE])
                answer = f"STALE_CHECKPOINT_IGNORED {sent}"
        connection.sendall(f"{answer}\n".encode())

    def close(self) -> None:
        self._server.close()
