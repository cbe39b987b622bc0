"""The tasks, questions and prompts in `workflows/`."""

import functools
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import jinja2
from pydantic import Field

from auditor.evidence import datafile
from auditor.evidence.base import Record
from auditor.evidence.observations import Match
from auditor.evidence.rounds import QuestionKind
from auditor.shipped import shipped

_TEMPLATES = jinja2.Environment(undefined=jinja2.StrictUndefined)
# Never from the seed: that is saved, and whoever knew it could work out every answer.
_TEMPLATES.globals["fresh"] = lambda: secrets.token_hex(4)
_compile = functools.cache(_TEMPLATES.from_string)


def fill(template: str, values: Mapping[str, object]) -> str:
    return _compile(template).render(values) if "{" in template else template


class Witness(Record):
    kind: Literal["file", "git", "ssh"]
    path: str = ""
    content: str = ""
    branch: str = ""


class Asked(Record):
    """A value to report. The other fields are those of `Fact`."""

    name: str
    source: str = Field(alias="is")
    """The name of one of the step's values or probes, or of a reading by its witness."""
    match: Match = "text"
    labels: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    shape: str | None = None
    guessable: bool = False


class StepSpec(Record):
    id: str
    title: str
    command: str = ""
    setup: str = ""
    values: dict[str, str] = Field(default_factory=dict)
    draws: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Values that the seed picks from a list."""
    probes: dict[str, str] = Field(default_factory=dict)
    """Values that a command prints in the fresh sandbox, before the executor has touched it."""
    report: tuple[Asked, ...] = ()


class Task(StepSpec):
    witness: Witness | None = None


class Question(StepSpec):
    ask: str
    kind: QuestionKind = "facts"
    about: str | None = None


class Prompts(Record):
    truth_gate: str
    acknowledged: str
    closed: str
    task: str
    follow_up: str
    question: str
    asking: str


class _Challenge(Record):
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Workflow:
    tasks: tuple[Task, ...]
    questions: tuple[Question, ...]
    prompts: Prompts


@functools.cache
def load() -> Workflow:
    folder = shipped("workflows")
    return Workflow(
        tuple(datafile.load(path, Task) for path in sorted((folder / "tasks").glob("*.toml"))),
        datafile.load(folder / "challenge.toml", _Challenge).questions,
        datafile.load(folder / "prompts.toml", Prompts),
    )
