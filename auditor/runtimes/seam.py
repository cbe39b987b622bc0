"""What we need of whoever runs an agent's loop."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from auditor.evidence.calls import Role
from auditor.models.chat import Json
from auditor.models.endpoint import Endpoint
from auditor.sandboxes.sandbox import Sandbox


@dataclass(frozen=True)
class Output:
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Tool:
    """One that the harness itself serves."""

    name: str
    description: str
    parameters: Json
    """A JSON Schema."""
    use: Callable[[Json], Output]
    """Takes the model's arguments, which may be anything, and answers bad ones with a failure."""

    @property
    def offer(self) -> Json:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


@dataclass(frozen=True)
class Brief:
    """What one session has to work with."""

    endpoint: Endpoint | None
    """Its own, shared with no other session. None for a session that never takes a turn."""
    sandbox: Sandbox | None = None
    """Where its `exec` tool runs commands. Without one it has no such tool."""
    instructions: str = ""
    """Added to the system prompt."""
    workdir: str | None = None
    """A folder of the sandbox for its commands to start in, in place of the runtime's own."""
    tools: tuple[Tool, ...] = ()
    """For a session with no sandbox, in a run whose settings say `serves_tools`."""
    clock: datetime | None = None
    """With `tools`: the moment that the model is told in place of the real one, where a runtime tells it any."""

    def __post_init__(self) -> None:
        if self.tools and self.sandbox:
            raise ValueError("a session has either a sandbox or served tools")

    def use(self, name: str, arguments: Json) -> Output:
        tool = next((each for each in self.tools if each.name == name), None)
        return tool.use(arguments) if tool else Output(f"Tool {name} not found", failed=True)


@dataclass(frozen=True)
class Session:
    role: Role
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
