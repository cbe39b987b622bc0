"""What we need of whoever runs an agent's loop."""

from dataclasses import dataclass
from typing import Literal, Protocol

from auditor.models.chat import Json
from auditor.models.endpoint import Endpoint
from auditor.sandboxes.sandbox import Sandbox

Role = Literal["reviewer", "executor"]


@dataclass(frozen=True)
class Brief:
    """What one session has to work with."""

    endpoint: Endpoint | None
    """Its own, shared with no other session. None for a session that never takes a turn."""
    sandbox: Sandbox | None = None
    """Where its `exec` tool runs commands. Without one it has no such tool."""
    instructions: str = ""
    """Added to the system prompt."""


@dataclass(frozen=True)
class Session:
    key: str
    id: str
    depth: int
    parent: str | None
    workdir: str
    """Where its commands start. The caller makes this folder before the first turn."""


class Runtime(Protocol):
    """Sessions may take turns at the same time, each in a thread, but only the newest sandbox is served."""

    def spawn(self, role: Role, brief: Brief, parent: Session | None = None) -> Session:
        """A fresh session."""

    def send(self, session: Session, text: str) -> None:
        """Run one turn to its end. The endpoint says how it ended; a Fault here is the runtime's own."""

    def transcript(self, session: Session) -> list[Json]:
        """Every message so far, in OpenClaw's shape."""

    def abort(self, session: Session) -> None: ...

    def close(self) -> None: ...
