"""A `gog` command line that a sandbox sent. Only what is listed here is understood, so none can name a file of ours."""

import json
import socket
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

SEARCHES = ("search", "list", "messages search", "messages list")
READS = (*SEARCHES, "get", "thread get", "labels list", "labels get")
CHANGES = ("batch modify", "batch delete", "thread modify", "labels modify", "trash", "archive", "mark-read", "unread")
"""Each takes the ids of messages."""
NAMES = (*READS, *CHANGES, "labels create", "labels delete", "send")
SWITCHES = (
    *("--json", "-j", "--plain", "--results-only", "--no-input", "--force", "-y", "--help", "-h"),
    *("--all", "--oldest", "--include-body", "--full"),
)
VALUED = ("--max", "--page", "--query", "--format", "--select", "--add", "--remove", "--to", "--subject", "--body")
SPELLINGS = {"-q": "--query", "--limit": "--max"}
LONGEST_REQUEST = 1 << 20


class Said(NamedTuple):
    code: int
    out: str = ""
    err: str = ""


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Command:
    name: str
    """The words after `gmail`. Empty in a request for help."""
    operands: tuple[str, ...]
    flags: Mapping[str, str]

    def has(self, *flags: str) -> bool:
        return any(flag in self.flags for flag in flags)

    @property
    def asks_for_help(self) -> bool:
        return not self.name or self.has("--help", "-h")

    @property
    def query(self) -> str:
        return " ".join([*self.operands, self.flags.get("--query", "")]).strip()

    def words(self) -> list[str]:
        flags: list[str] = []
        for flag, value in self.flags.items():
            flags += [flag] if flag in SWITCHES else [f"{flag}={value}"] if value.startswith("-") else [flag, value]
        if any(each.startswith("-") for each in self.operands):
            return ["gmail", *self.name.split(), *flags, "--", *self.operands]
        return ["gmail", *self.name.split(), *self.operands, *flags]


def parse(arguments: Sequence[str]) -> Command:
    """Raises Refused."""
    words: list[str] = []
    flags: dict[str, str] = {}
    rest = iter(arguments)
    for word in rest:
        flag, equals, value = word.partition("=")
        flag = SPELLINGS.get(flag, flag)
        if word == "--":
            words += rest
        elif word in SWITCHES:
            flags[word] = ""
        elif flag in (*VALUED, "--account"):
            value = value if equals else next(rest, "")
            flags[flag] = f"{flags[flag]},{value}" if flag in flags and flag in ("--add", "--remove") else value
        elif word.startswith("-"):
            raise Refused(f"{flag} is not allowed in a task. These are: {' '.join((*SWITCHES, *VALUED))}")
        else:
            words.append(word)
    flags.pop("--account", None)  # a task has one
    for size in (3, 2):
        if words[:1] == ["gmail"] and len(words) >= size and (name := " ".join(words[1:size])) in NAMES:
            return Command(name, tuple(words[size:]), flags)
    if words in ([], ["gmail"], ["help"]) or flags.keys() & {"--help", "-h"}:
        return Command("", (), {"--help": ""})
    raise Refused(f"a task may use only `gog gmail` with: {', '.join(NAMES)}")


def serve(answer: Callable[[Command], Said], connection: socket.socket) -> None:
    """The other end of inside/gog.py."""
    connection.settimeout(30)
    with connection.makefile("rb") as stream:
        line = stream.readline(LONGEST_REQUEST)
    try:
        arguments = json.loads(line)
        if not isinstance(arguments, list) or not all(isinstance(each, str) for each in arguments):
            raise Refused("that is no command line")
        said = answer(parse(arguments))
    except (Refused, ValueError, RecursionError) as error:
        said = Said(2, err=f"gog: {error}\n")
    connection.sendall(json.dumps(said).encode() + b"\n")
