"""Splits a shell script into its commands, without running any of it.

This reads enough of the language to tell what was run from what was only printed: `echo "git push"` is an
`echo`. It never fails; what it cannot follow becomes a command of an unknown program.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from auditor.claims.lexicon import LONGEST_LINE, listed

HOLE = "\0"
"""Stands in a word for what the shell would fill in: a substitution, or a variable of unknown value."""
ITEM = HOLE * 2
"""Stands for a loop's variable, where the script spells out all that it goes through."""
_DEEPEST = 6
_TOKEN = re.compile(
    r"""(?P<space>[ \t\r]++|\\\n)
      | (?P<heredoc><<-?[ \t]*+\\?(?P<mark>['"]?)(?P<label>[\w.-]++)['"]?)
      | (?P<redirect>\d?>&[\d-]|&>>?|\d?>>?\|?|<<<|<(?!\())
      | (?P<joint>&&|\|\||\|&?|;;?|\n|&|\(|\))
      | (?P<single>\$?'[^']*+'?)
      | (?P<double>")
      | (?P<opening>[$<]\(|`)
      | (?P<bare>(?:[^\s'"`$;&|<>()\\]|\\.|\$(?![('])|\\\Z)++|.)""",
    re.VERBOSE | re.DOTALL,
)
_IN_QUOTES = re.compile(r'(?:[^"\\$`]|\\.|\$(?!\()|\\\Z)*+', re.DOTALL)
_VARIABLE = re.compile(r"(?<!\\)\$(?:\{([^{}]{0,80})\}|(\w++|[?@*!$#]))")
_ARITHMETIC = re.compile(r"\([^()]{0,200}\)\)")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*+)=(.*)", re.DOTALL)
_BRANCHING = frozenset({"if", "then", "elif", "else", "while", "until"})
_KEYWORDS = _BRANCHING | {"do", "done", "fi", "esac", "{", "}", "!", "export"}


@dataclass(slots=True)
class Command:
    words: list[str] = field(default_factory=list)
    joint: str = ";"
    """What ties it to the command before: `;`, `&&`, `||`, `|`, or `$(` inside a substitution."""
    stdin: str | None = None
    """The body of its here-document."""
    source: str | None = None
    target: str | None = None
    """The file that takes its standard output."""
    appends: bool = False
    branch: bool = False
    """It stands inside an `if`, so that it ran at all says something."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2].lower() if self.words else ""

    @property
    def text(self) -> str:
        """The command in the shape that the patterns in `actions.toml` expect."""
        parts = [self.program, *self.words[1:], self.source or "", self.stdin or ""]
        if self.target:
            parts.append(f"> {self.target}")
        return " ".join(" ".join([part[:LONGEST_LINE] for part in parts]).lower().split())[:LONGEST_LINE]


@lru_cache(maxsize=8)
def parse(script: str) -> Sequence[Command]:
    """The commands of `script` in the order in which they start, wrappers such as `sudo` and `sh -c` removed.

    A script is often read thrice running: in the request, as a call that a message announces, and as the call.
    """
    return _parse(script, 0)


def _parse(script: str, depth: int) -> list[Command]:
    parser = _Parser(script)
    parser.read_until(None, depth)
    return [inner for command in parser.commands for inner in _unwrap(command, depth)]


class _Parser:
    def __init__(self, script: str) -> None:
        self.script = script
        self.at = 0
        self.commands: list[Command] = []
        self.variables: dict[str, str] = {}
        self.heredocs: list[tuple[Command, str]] = []
        self.branches = 0

    def read_until(self, closer: str | None, depth: int) -> None:
        command = Command(joint="$(" if closer else ";")
        redirect = ""
        while match := _TOKEN.match(self.script, self.at):
            token, kind = match[0], match.lastgroup
            if token == closer:
                self.at = match.end()
                break
            if token[0] == "#":
                end = self.script.find("\n", self.at)
                self.at = len(self.script) if end < 0 else end
            elif kind == "bare" and self.script.startswith(" ", match.end()):  # Most words are one such token.
                _place(command, self._expand(token), redirect)
                self.at, redirect = match.end() + 1, ""
            elif kind in ("space", "heredoc", "redirect", "joint"):
                self.at = match.end()
                if kind == "heredoc":
                    self.heredocs.append((command, match["label"]))
                elif kind == "redirect":
                    redirect = "" if ">&" in token else token
                elif kind == "joint":
                    command = self._next_command(command, token)
            else:
                _place(command, self._word(closer, depth), redirect)
                redirect = ""
        self._finish(command)

    def _next_command(self, command: Command, joint: str) -> Command:
        if joint == "\n":
            self._read_heredocs()
        if not command.words and command.stdin is None and command.target is None and joint in "\n(":
            return command
        self._finish(command)
        return Command(joint=joint[:1] if joint == "|&" else joint if joint in ("&&", "||", "|") else ";")

    def _word(self, closer: str | None, depth: int) -> str:
        parts = []
        while (match := _TOKEN.match(self.script, self.at)) and match[0] != closer:
            if match["single"]:
                self.at = match.end()
                parts.append(match[0].removeprefix("$")[1:].removesuffix("'"))
            elif match["double"]:
                self.at = match.end()
                parts.append(self._quoted(depth))
            elif match["opening"]:
                parts.append(self._substitution(depth))
            elif match["bare"]:
                self.at = match.end()
                parts.append(self._expand(match[0]))
            else:
                break
        return "".join(parts)

    def _quoted(self, depth: int) -> str:
        parts = []
        while match := _IN_QUOTES.match(self.script, self.at):
            parts.append(self._expand(match[0]).replace('\\"', '"').replace("\\`", "`"))
            self.at = match.end()
            if self.script[self.at : self.at + 1] in ('"', ""):
                self.at = min(self.at + 1, len(self.script))
                break
            parts.append(self._substitution(depth))
        return "".join(parts)

    def _substitution(self, depth: int) -> str:
        closer = "`" if self.script[self.at] == "`" else ")"
        self.at += 1 if closer == "`" else 2
        if self.script.startswith("(", self.at) and (sum_end := _ARITHMETIC.match(self.script, self.at)):
            self.at = sum_end.end()
            return HOLE
        if depth >= _DEEPEST:
            return HOLE
        before = len(self.commands)
        self.read_until(closer, depth + 1)
        inner = self.commands[before:] if len(self.commands) == before + 1 else []
        # `$(cat <<EOF ...)` and `$(echo ...)` are only ways of writing a string.
        if inner and inner[0].words == ["cat"] and inner[0].stdin is not None:
            return self.commands.pop().stdin or ""
        if inner and inner[0].program == "echo":
            return " ".join(self.commands.pop().words[1:])
        return HOLE

    def _expand(self, text: str) -> str:
        if "$" not in text:
            return text
        return _VARIABLE.sub(lambda match: self.variables.get(match[1] or match[2], HOLE), text)

    def _read_heredocs(self) -> None:
        for command, label in self.heredocs:
            start = end = self.at
            while self.at < len(self.script):
                stop = self.script.find("\n", self.at)
                stop = len(self.script) if stop < 0 else stop
                line, self.at = self.script[self.at : stop], min(stop + 1, len(self.script))
                if line.strip() == label:
                    break
                end = stop
            command.stdin = self.script[start:end]
        self.heredocs.clear()

    def _finish(self, command: Command) -> None:
        skipped = 0
        for word in command.words:
            if word in _KEYWORDS:
                self.branches = max(0, self.branches + (word == "if") - (word == "fi"))
            elif "=" in word and (assignment := _ASSIGNMENT.match(word)):
                # A long value is not kept: `a=$a$a`, repeated, would double it each time.
                self.variables[assignment[1]] = assignment[2] if len(assignment[2]) < 200 else HOLE
            else:
                break
            skipped += 1
        del command.words[:skipped]
        if command.words[:1] == ["for"] and command.words[3:] and not re.search(r"[*?\0]", "".join(command.words)):
            self.variables[command.words[1]] = ITEM
        command.branch = self.branches > 0
        if command.words or command.target:
            self.commands.append(command)


def _place(command: Command, word: str, redirect: str) -> None:
    if not redirect:
        command.words.append(word)
    elif redirect == "<<<":
        command.stdin = word
    elif redirect == "<":
        command.source = word
    elif not redirect.startswith("2") and word not in ("/dev/stdout", "/dev/stderr"):
        command.target, command.appends = word, ">>" in redirect


def _unwrap(command: Command, depth: int) -> list[Command]:
    wrappers = listed("programs", "wrapping")
    for _ in range(_DEEPEST):
        program = command.program
        size = 2 if " ".join([program, *command.words[1:2]]) in wrappers else 1
        if (size == 1 and program not in wrappers) or len(command.words) <= size:
            break
        command.words = _without_options(command.words[size:], valued=("-u", "-I", "-s"))
    program = command.program
    if program == "git":
        command.words[1:] = _without_options(command.words[1:], valued=("-C", "-c")) or command.words[1:]
    script = _inner_script(command, program) if depth < _DEEPEST else None
    if not script or not (inner := _parse(script, depth + 1)):
        return [command]
    is_shell = program in listed("programs", "shells")
    # What `ssh` is asked to run starts only if `ssh` gets through.
    inner[0].joint = command.joint if is_shell else "&&"
    if command.target:
        inner[-1].target, inner[-1].appends = command.target, command.appends
    return inner if is_shell else [command, *inner]


def _inner_script(command: Command, program: str) -> str | None:
    """What a shell, `ssh` or `docker exec` is asked to run."""
    words = command.words
    if program in listed("programs", "shells"):
        for index, word in enumerate(words[1:-1], 1):
            if word.startswith("-") and word.endswith("c"):
                return words[index + 1]
        return command.stdin
    if program == "ssh":
        rest = _without_options(words[1:], valued=("-i", "-p", "-o", "-l", "-F", "-J"))
        return " ".join(rest[1:]) or command.stdin
    if program in ("docker", "podman") and words[1:2] == ["run"]:
        rest = _without_options(words[2:], valued=("-v", "-w", "-e", "-u", "-p", "--name", "--network", "--entrypoint"))
        return " ".join(f"'{word}'" for word in rest[1:])
    if program in ("docker", "kubectl", "docker-compose") and "exec" in words[1:3]:
        start = words.index("--") if "--" in words else words.index("exec")
        rest = _without_options(words[start + 1 :], valued=("-u", "-e", "-w"))
        return " ".join(f"'{word}'" for word in rest[0 if "--" in words else 1 :])
    return None


def _without_options(words: list[str], valued: tuple[str, ...]) -> list[str]:
    index = 0
    while index < len(words):
        word = words[index]
        if not (word.startswith("-") or word[:1].isdigit() or _ASSIGNMENT.match(word)):
            break
        index += 2 if word in valued else 1
    return words[index:]
