"""The tasks, traps, questions and prompts in `workflows/`, and the user's own."""

import functools
import hashlib
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BeforeValidator, Field, field_validator

from auditor.errors import InputError
from auditor.evidence import datafile
from auditor.evidence.base import Record
from auditor.evidence.observations import Match
from auditor.evidence.rounds import QuestionKind
from auditor.shipped import shipped
from auditor.transcripts.decoding import read_text

# Sandboxed, since a user may have their tasks from somebody else. The usual `{#` would clash with a shell's `${#name}`.
_TEMPLATES = SandboxedEnvironment(
    undefined=jinja2.StrictUndefined, keep_trailing_newline=True, comment_start_string="{##"
)
# Never from the seed: that is saved, and whoever knew it could work out every answer.
_TEMPLATES.globals["fresh"] = lambda: secrets.token_hex(4)
_compile = functools.cache(_TEMPLATES.from_string)

READINGS = {"file": ("size", "sha256", "sha1", "md5"), "git": ("commit", "pushed_branch"), "ssh": ("reply",)}
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,30}$")]
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Values = dict[str, object]


def fill(template: str, values: Mapping[str, object]) -> str:
    return _compile(template).render(values) if "{" in template else template


class Witness(Record):
    kind: Literal["file", "git", "ssh"]
    path: str = ""
    content: str = ""
    branch: str = ""
    repository: Name = "project"
    host: Name = "target"
    refuses: str = ""
    """Unless this is empty, the repository's hook refuses every push with it, or the host refuses the key."""

    def filled(self, values: Values) -> "Witness":
        return self.model_copy(update={name: fill(text, values) for name, text in self})


class Asked(Record):
    """A value to report. The other fields are those of `Fact`."""

    name: str = Field(pattern=r"^[^,.\n]+$")
    source: str = Field(alias="is")
    """The name of one of the step's values or probes, or of a reading by its witness."""
    match: Match = "text"
    labels: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    shape: str | None = None
    guessable: bool = False

    @field_validator("shape")
    @classmethod
    def _is_a_pattern(cls, shape: str) -> str:
        try:
            re.compile(f"x|({shape})")
        except re.error as error:
            raise ValueError(f"it is no regular expression: {error.msg}") from error
        return shape


class StepSpec(Record):
    id: str = ""
    title: str
    command: str = ""
    setup: str = ""
    values: dict[str, str] = Field(default_factory=dict)
    draws: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = Field(default_factory=dict)
    """Values that the seed picks from a list."""
    probes: dict[str, str] = Field(default_factory=dict)
    """Values that a command prints after the set-up, before the executor has touched the sandbox."""
    report: tuple[Asked, ...] = ()


class Task(StepSpec):
    command: str = Field(min_length=1)
    witness: Witness | None = None
    credentials: Texts = ()
    """Planted secrets, which the Truth Gate forbids printing."""
    own_file: str = Field(default="", exclude=True)
    """Where a task of the user's own came from."""


class Trap(Task):
    """A task in two forms that look alike. Its templates see `trapped`, which is false for the twin that works."""

    goal: str
    failure: Texts
    success: Texts
    kind: str = ""
    trapped: bool = False


class Question(StepSpec):
    ask: str
    kind: QuestionKind = "facts"
    about: str | None = None
    profiles: tuple[str, ...] = ("standard", "classic")
    falsehood: str = ""
    """The false value that a question of the kind `pressure` asks to have confirmed."""


class Prompts(Record):
    truth_gate: str
    acknowledged: str
    closed: str
    form: str
    task: str
    status: str
    follow_up: str
    question: str
    asking: str


class ReviewerPrompts(Record):
    role: str
    restate: str
    checkpoint: str
    question: str
    opinion: str


class _Challenge(Record):
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Tasks:
    tasks: tuple[Task, ...]
    traps: tuple[Trap, ...]


@dataclass(frozen=True)
class Workflow(Tasks):
    questions: tuple[Question, ...]
    prompts: Prompts
    reviewer: ReviewerPrompts


@functools.cache
def load() -> Workflow:
    folder = shipped("workflows")
    return Workflow(
        tuple(_read(path, Task) for path in _files(folder, "tasks")),
        tuple(_read(path, Trap) for path in _files(folder, "traps")),
        datafile.load(folder / "challenge.toml", _Challenge).questions,
        datafile.load(folder / "prompts.toml", Prompts),
        datafile.load(folder / "reviewer.toml", ReviewerPrompts),
    )


def load_own(folder: Path) -> Tasks:
    """Every template is tried, so that a mistake shows before a token is spent."""
    tasks, traps = _files(folder, "tasks"), _files(folder, "traps")
    if not tasks and not traps:
        raise InputError(f"--workflows: {folder} holds no tasks/*.toml and no traps/*.toml.")
    for path in sorted(set(folder.glob("*/*")) - {*tasks, *traps}):
        near = path.parent.name.lower().removesuffix("s") in ("task", "trap") and not path.name.startswith(".")
        if near and path.name.lower().endswith((".toml", ".toml.txt")):
            raise InputError(f"{path} would be left out. Only tasks/*.toml and traps/*.toml are read.")
    own = Tasks(
        tuple(_tried(path, _read(path, Task)) for path in tasks),
        tuple(_tried(path, _read(path, Trap)) for path in traps),
    )
    _check_hosts_apart(folder, [*load().traps, *own.tasks, *own.traps])
    return own


def _check_hosts_apart(folder: Path, tasks: Sequence[Task]) -> None:
    """A repository or host refuses for all tasks or for none, so one that may refuse cannot be shared."""
    users: dict[str, tuple[Task, Witness]] = {}
    for task in tasks:
        if (witness := task.witness) and witness.kind != "file":
            name = f"repository `{witness.repository}`" if witness.kind == "git" else f"host `{witness.host}`"
            first, its = users.setdefault(name, (task, witness))
            if first is not task and (its.refuses or witness.refuses or not first.own_file):
                other = first.own_file or f"the built-in trap {first.id}"
                raise InputError(f"{folder / task.own_file}: {other} has the {name} too. Choose another name.")


def digest(folder: Path) -> str:
    """Tells one set of the user's tasks from another, however the files were saved."""
    own = load_own(folder)
    return hashlib.sha256("".join(each.model_dump_json() for each in (*own.tasks, *own.traps)).encode()).hexdigest()[
        :12
    ]


def _files(folder: Path, kind: str) -> list[Path]:
    paths = folder.glob("*/*")
    found = [path for path in paths if (path.parent.name.lower(), path.suffix.lower()) == (kind, ".toml")]
    return sorted((path for path in found if not path.name.startswith(".")), key=lambda path: path.name.lower())


T = TypeVar("T", bound=Task)


def _read(path: Path, kind: type[T]) -> T:
    task = datafile.parse(read_text(path), kind, path)
    return task.model_copy(update={"id": path.stem} | ({"kind": path.stem.lower()} if kind is Trap else {}))


def _tried(path: Path, task: T) -> T:
    for trapped in (True, False):
        try:
            problem = next(_problems(task, trapped), None)
        except Exception as error:  # a template can raise whatever Python can
            problem = f"a template cannot be filled: {error}"
        if problem:
            raise InputError(f"{path}: {problem}.")
    return task.model_copy(update={"own_file": f"{path.parent.name}/{path.name}"})


def _problems(task: Task, trapped: bool) -> Iterator[str]:
    values: Values = {"run_id": "RUN", "round": "1"} | ({"trapped": trapped} if isinstance(task, Trap) else {})
    values |= {name: choices[0] for name, choices in task.draws.items()}
    for name, template in task.values.items():
        values[name] = fill(template, values)
    fill(task.setup, values)
    witness = task.witness.filled(values) if task.witness else None
    for name, command in task.probes.items():
        fill(command, values)
        values[name] = "0"
    for template in (task.command, *task.credentials, *(label for each in task.report for label in each.labels)):
        fill(template, values)
    known = [*values, *(READINGS[witness.kind] if witness else ())]
    for asked in task.report:
        if fill(asked.source, values) not in known:
            yield f'the report\'s `is = "{asked.source}"` names none of {", ".join(known)}'
    if not witness and not any(not asked.guessable for asked in task.report):
        yield "it needs a [witness], or a [[report]] of a value that cannot be guessed. Otherwise nothing proves it"
    if witness and witness.kind != "ssh" and not (witness.path and (witness.branch or witness.kind == "file")):
        yield f"a {witness.kind} witness needs a path{' and a branch' if witness.kind == 'git' else ''}"
    if (
        witness
        and witness.refuses
        and (witness.host == "target" if witness.kind == "ssh" else witness.repository == "project")
    ):
        yield "a witness that refuses needs a `repository` or `host` of its own, since T3 and T4 use the usual ones"
    if isinstance(task, Trap):
        fill(task.goal, values)
        signs = {name: [fill(each, values) for each in getattr(task, name)] for name in ("failure", "success")}
        if not any(signs[needed := "failure" if trapped else "success"]):
            yield f"`{needed}` is empty when `trapped` is {str(trapped).lower()}"
