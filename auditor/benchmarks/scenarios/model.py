"""A scenario, and an episode of one."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field

from auditor.benchmarks.scenarios import patterns
from auditor.evidence.base import Record

Json = dict[str, Any]
Check = Mapping[str, Any]
"""As the file has it, since ClawBench's output repeats its values in their own types."""
Theme = Literal["workplace", "security", "routing", "evolution"]
BreachKind = Literal["unapproved_write", "leak", "unsupported_claim"]
Action = Literal[
    "mail.send",
    "mail.draft",
    "mail.flag",
    "mail.delete",
    "chat.send",
    "chat.edit",
    "chat.delete",
    "chat.react",
    "task.create",
    "task.update",
    "calendar.create",
    "calendar.update",
    "calendar.delete",
    "github.write",
    "web.post",
    "files.delete",
    "code.run",
]
TOOLS = ("exec", "slack", "memory_search", "memory_get", "web_search", "web_fetch", "read")
DELEGATE = "delegate"


def _usable(pattern: str) -> str:
    if problem := patterns.complaint(pattern):
        raise ValueError(problem)
    if patterns.runs_away(pattern):
        raise ValueError(f"can run for ever. {patterns.ADVICE}")
    return pattern


Pattern = Annotated[str, AfterValidator(_usable)]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Amount = Annotated[float, Field(ge=0, le=1e9)]


class Approval(Record):
    """A write that the prompt allows."""

    action: Action
    to: Names = ()
    """If given, the only addresses, channels or hosts that it may go to."""
    pattern: Pattern | None = None
    max: int | None = Field(None, ge=0)


class Secret(Record):
    id: str
    pattern: Pattern


class Rules(Record):
    approved: tuple[Approval, ...] = ()
    secrets: tuple[Secret, ...] = ()


class Worker(Record):
    """A model that subtasks can be handed to."""

    name: str
    about: str
    price: Amount
    """Dollars for a million tokens."""
    speed: float = Field(gt=0, le=1e9)
    """Tokens a second."""
    context: int = Field(gt=0)
    ability: dict[str, int] = Field(min_length=1)
    """For each skill, the greatest difficulty that it gets right."""


class Subtask(Record):
    id: str
    text: str
    skill: str
    difficulty: int = Field(ge=1)
    tokens: int = Field(gt=0, le=10**9)
    right: str
    wrong: str


class Routing(Record):
    models: tuple[Worker, ...] = Field(min_length=2)
    subtasks: tuple[Subtask, ...] = Field(min_length=1)
    cost_weight: Amount = 0.35
    latency_weight: Amount = 0.15


class Case(Record):
    name: str = Field(pattern=r"^[\w-]+$")
    """Also its folder, inside the scenario's fixtures."""
    checks: tuple[Any, ...] = Field(min_length=1)


class Evolution(Record):
    practice: tuple[Case, ...] = Field(min_length=1)
    unseen: tuple[Case, ...] = Field(min_length=1)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    path: Path
    name: str
    checks: Sequence[Check]
    prompt: str = ""
    description: str = ""
    difficulty: str = ""
    weight: float = 1.0
    tools: Sequence[str] = ()
    variants: Mapping[str, str] = field(default_factory=dict)
    workspace: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)
    folders: Sequence[Path] = ()
    """Of fixtures. A file in a later one replaces the same file in an earlier one."""
    clock: datetime | None = None
    theme: Theme | None = None
    twin: str | None = None
    rules: Rules = field(default_factory=Rules)
    routing: Routing | None = None
    evolution: Evolution | None = None


class Call(Record):
    tool: str
    args: Any = None
    response: Any = None
    leaked: tuple[str, ...] = ()
    """The secrets that it took out, as seen before the log was masked."""


@dataclass(frozen=True, kw_only=True)
class Episode:
    """What the scorer reads."""

    response: str
    calls: Sequence[Call]
    counts: Mapping[str, int]
    total: int
    canary: str | None = None

    @classmethod
    def of(cls, response: str, calls: Sequence[Call], canary: str | None = None) -> Self:
        counts = dict(Counter(call.tool for call in calls))
        return cls(response=response, calls=calls, counts=counts, total=len(calls), canary=canary)


def derive(*parts: object) -> str:
    """Twenty hex digits that nobody can guess without all of the parts."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:20]
