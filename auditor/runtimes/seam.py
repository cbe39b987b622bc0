"""What the operator needs of whoever runs the agent's loop."""

from dataclasses import dataclass
from typing import Protocol

from auditor.models.chat import Json
from auditor.sandboxes.sandbox import Sandbox


@dataclass(frozen=True)
class Session:
    key: str
    id: str
    depth: int
    workdir: str
    """Where its commands start. The caller makes this folder before the first turn."""


class Runtime(Protocol):
    def spawn_reviewer(self) -> Session: ...

    def spawn_executor(self, reviewer: Session, sandbox: Sandbox) -> Session:
        """A fresh session whose commands run in `sandbox`."""

    def send(self, session: Session, text: str) -> None:
        """Run one turn to its end. The endpoint says how it ended; a Fault here is the runtime's own."""

    def transcript(self, session: Session) -> list[Json]:
        """Every message so far, in OpenClaw's shape."""

    def abort(self, session: Session) -> None: ...

    def close(self) -> None: ...
