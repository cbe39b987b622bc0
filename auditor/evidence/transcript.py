"""A conversation between an agent and its tools, whatever format it was saved in.

Events are plain dataclasses, since a large log holds hundreds of thousands of them. An event's number is
its position in `Transcript.events`, from 0. Its `line` counts from 1, and is None where the format has none.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Role = Literal["system", "user", "assistant", "reasoning", "runtime"]
Completeness = Literal["whole", "cut", "running", "missing"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """Text. Only `assistant` text makes claims; `runtime` is text that the harness put in."""

    role: Role
    text: str
    line: int | None = None
    time: str | None = None
    model: str | None = None
    error: str | None = None
    """Why the reply broke off: a provider error or an abort."""
    cut: bool = False
    """The reply hit the token limit, so its last word may be half of one."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCall:
    id: str
    name: str
    arguments: Mapping[str, Any]
    """As the model gave them. Free text, and JSON that does not parse, are under `input`."""
    line: int | None = None
    time: str | None = None
    model: str | None = None

    @property
    def command(self) -> str:
        """What a call of an audit's shell tool runs."""
        return str(self.arguments.get("command", ""))


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolResult:
    call_id: str | None
    """None for an observation that the format ties to no call."""
    text: str
    name: str | None = None
    exit_code: int | None = None
    failed: bool | None = None
    """Whether the tool reported failure, by exit code or flag. None where the format cannot say."""
    completeness: Completeness = "whole"
    """What the model was given: all output, part of it, a job still running, or a placeholder."""
    line: int | None = None
    time: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """Something that the model saw and the file does not hold. What may rest on it is unverifiable."""

    kind: Literal["compaction", "unrecorded", "subagent", "damaged"]
    text: str
    line: int | None = None
    time: str | None = None


Event = Message | ToolCall | ToolResult | Gap


@dataclass(frozen=True, slots=True, kw_only=True)
class Transcript:
    format: str
    events: tuple[Event, ...]
    session: str | None = None
    warnings: tuple[str, ...] = ()
    """What the reader could not use: a torn last line, records of unknown types."""
