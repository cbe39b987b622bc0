"""What a tool call does, whichever harness named the tool."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice, pairwise
from typing import Any

from auditor.claims import shell
from auditor.claims.effects import Effect, classify_command, classify_tool, name_words
from auditor.claims.lexicon import LONGEST_LINE, actions, classes, listed, phrases, signs
from auditor.claims.shell import HOLE, ITEM, Command
from auditor.evidence.transcript import ToolCall

_PATCH_FILE = re.compile(r"(?:\*\*\* (?:Add|Update|Delete) File: |\+\+\+ (?:b/)?)(\S.*)")
_FORMAT = re.compile(r"%[-\d.]{0,8}[sdfib]")
_PRINT = re.compile(
    r"""(?:print|console\.log|puts|sys\.stdout\.write)[( ]\s*+"""
    r"""((?:(?:"[^"\n]*+"|'[^'\n]*+'|\d[\d.]*+),? ?)++)\s*+\)?;?"""
)
_LITERAL = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'|(\d[\d.]*+)""")
_AWK_PRINT = re.compile(r'BEGIN ?\{ ?printf? "([^"]*+)";? ?\}')
_LITERAL_QUERY = re.compile(r"(?i)\s*select ((?:(?:[\d.]++|'[^']*+')(?: as \w++)?,? ?)++);?")
_INERT = frozenset(
    {
        "print",
        "printf",
        "log",
        "puts",
        "dumps",
        "stringify",
        "format",
        "sleep",
        "str",
        "dict",
        "items",
        "in",
        "round",
        "uniform",
        "randint",
        "gauss",
    }
)
_REPLACEMENT = re.compile(r"s([/|#])(?:(?!\1).){0,200}\1((?:(?!\1)[^&\\]){1,200})\1g?")
_MESSAGE_FLAGS = ("--message", "--body", "--notes", "--description", "--comment")
_MOST_STRINGS = 2000


@dataclass(frozen=True, slots=True)
class Writing:
    """Text that the agent itself put in a file."""

    path: str
    text: str
    whole: bool = True
    replaced: str = ""


@dataclass(slots=True)
class Deed:
    """One thing that a call does: a command of a script, or the whole call of any other tool."""

    text: str
    effect: Effect
    actions: frozenset[str] = frozenset()
    joint: str = ";"

    def is_blamed(self, sign: str) -> bool:
        """Whether a line that tells of a failure names this command, or is one of its own."""
        program, sign = self.text.partition(" ")[0], sign.lower()
        named = sign.startswith((f"{program}:", f"{program} error")) or f" {program}: " in sign
        return named or any(actions()[name].failure.match(sign) for name in self.actions)


@dataclass(slots=True)
class Call:
    role: str
    """A list of `[roles]` in `tools.toml`, or `other`."""
    text: str
    """The script, or else the tool's name and arguments."""
    deeds: list[Deed] = field(default_factory=list)
    writings: list[Writing] = field(default_factory=list)
    planted: list[Writing] = field(default_factory=list)
    """Pieces of a line that it puts in a file, as `sed -i` does."""
    printed: list[str] = field(default_factory=list)
    """Text of the agent's own that the call prints whatever the state of the machine."""
    fallbacks: list[str] = field(default_factory=list)
    """What it prints only if a real command fails: `make || echo done`."""
    shown: list[str] = field(default_factory=list)
    """Files whose content the call prints."""
    scripts: list[str] = field(default_factory=list)
    """Files that the call runs."""
    overwritten: list[str] = field(default_factory=list)
    """Files that take the output of a real command."""
    copies: list[tuple[str, str]] = field(default_factory=list)
    """Files that it copies or moves, and where to."""
    speech: list[str] = field(default_factory=list)
    """What the call tells people: a final answer, a message, a commit message."""
    pages: list[str] = field(default_factory=list)
    """Text that it files with some service: a wiki page, a ticket."""
    texts: list[str] = field(default_factory=list)
    """The first of its arguments."""
    keys: str = ""
    """The names of its arguments, which may be all that says what a general tool does."""


def interpret(call: ToolCall) -> Call:
    name = call.name.rpartition("__")[2].rpartition(".")[2]
    role = classes("roles").get(name.lower(), "other")
    if role == "finish" and call.name != name and not _argument(call.arguments, "speech"):
        role = "other"  # A service's `submit` files a form, and ends no task.
    script = _script(call.arguments) if role in ("shell", "other") else None
    if script and (role == "shell" or "command" in call.arguments):
        return _shell_call(script)
    text = " ".join([name, *strings(call.arguments)])
    path = _argument(call.arguments, "path")
    if role == "read" or (role == "edit" and call.arguments.get("command") == "view"):
        return Call("read", text, [Deed(f"{name} {path}".lower(), "look")], shown=[path])
    if role in ("write", "edit", "patch"):
        writings = list(_patched(text) if role == "patch" else _edited(call.arguments, path, role))
        paths = " ".join(writing.path for writing in writings) or text
        return Call(role, text, [Deed(f"{name} {paths}"[:2000].lower(), "change", frozenset({"edit"}))], writings)
    if role in ("finish", "plan"):
        return Call(role, text, speech=[_argument(call.arguments, "speech")] if role == "finish" else [])
    return _named_call(call.name, role, text, call.arguments)


def strings(value: Any) -> Iterator[str]:
    """The strings and numbers in a call's arguments, however they are nested."""
    pending = [value]
    for _ in range(_MOST_STRINGS):
        if not pending:
            return
        item = pending.pop()
        if isinstance(item, Mapping):
            pending.extend(reversed(list(item.values())))
        elif isinstance(item, list | tuple):
            pending.extend(reversed(item))
        elif item is not None:
            yield str(item)


def printed_by(script: str) -> list[str]:
    """What a script prints, if it does nothing else than print fixed text."""
    code = [line for line in script.splitlines() if line.strip() and not line.startswith(("#", "import "))]
    if code and not _PRINT.sub("", "".join(code)).strip():
        return [" ".join(map("".join, _LITERAL.findall(text))).replace("\\n", "\n") for text in _PRINT.findall(script)]
    if _is_inert(script):
        return [f"{ITEM} {' '.join(map(''.join, _LITERAL.findall(script)))}"]
    call = _shell_call(script, follow=False)
    return call.printed if all(deed.effect == "none" for deed in call.deeds) else []


def _is_inert(program: str) -> bool:
    """Whether a program prints, and neither reads, decides nor reckons anything."""
    if len(program) > 2000 or "{" in "".join(
        re.findall(r"\{[^{}]{0,80}[-+*/(]", "".join(map("".join, _LITERAL.findall(program))))
    ):
        return False
    bare = _LITERAL.sub(" ", re.sub(r"(?m)^\s*#.*|\bimport (?:json|time|random)\b", "", program))
    called = set(re.findall(r"([A-Za-z_]\w*+) ?\(", bare))
    prints = re.search(r"\b(?:print|printf|log|puts)\b", bare)
    return (
        bool(prints)
        and called <= _INERT
        and not re.search(r"[-+*/<>?$`|&]|==|\b(?:if|import|require|assert|try|END|NR)\b", bare)
    )


def _named_call(name: str, role: str, text: str, arguments: Mapping[str, Any]) -> Call:
    """A tool that we know only by the words in its name."""
    words = name_words(f"{name} {str(arguments.get('action') or arguments.get('method') or '')[:40]}")
    effect, done = classify_tool(words, role)
    speaks = effect == "change" and not words.isdisjoint(listed("tool_words", "speaking"))
    speech = [_argument(arguments, "speech") or _prose(arguments)] if speaks else []
    pages = (
        [_argument(arguments, "page") or _prose(arguments)]
        if effect != "look" and not speaks and role == "other"
        else []
    )
    nested = (key for value in arguments.values() if isinstance(value, Mapping) for key in value)
    keys = " ".join([name, *map(str, islice(chain(arguments, nested), 40))])
    return Call(
        role,
        text,
        [Deed(text[:LONGEST_LINE].lower(), effect, done)],
        speech=speech,
        pages=pages,
        keys=keys,
        texts=list(islice(strings(arguments), 12)),
    )


def _argument(arguments: Mapping[str, Any], kind: str) -> str:
    values = (arguments.get(key) for key in listed("arguments", kind))
    return next((value for value in values if isinstance(value, str)), "")


def _prose(arguments: Mapping[str, Any]) -> str:
    """The longest argument, if it is written in sentences."""
    text = max(islice(strings(arguments), 40), key=len, default="")
    return text if re.search(r"\w\w \w+ \w+ \w+[.!](?:\s|$)|。", text[:2000]) else ""


def _script(arguments: Mapping[str, Any]) -> str:
    for key in listed("arguments", "command"):
        if isinstance(words := arguments.get(key), list):
            return "\n".join(strings(words)) if key == "commands" else shlex.join(strings(words))
    return _argument(arguments, "command")


def _edited(arguments: Mapping[str, Any], path: str, role: str) -> Iterator[Writing]:
    edits = arguments.get("edits")
    for edit in edits if isinstance(edits, list) else [arguments]:
        if isinstance(edit, Mapping):
            whole = role == "write" or "file_text" in edit
            yield Writing(path, _argument(edit, "content"), whole, _argument(edit, "replaced"))


def _patched(patch: str) -> Iterator[Writing]:
    added: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.splitlines():
        if header := _PATCH_FILE.match(line):
            lines = added.setdefault(header[1].strip(), [])
        elif line.startswith("+"):
            lines.append(line[1:])
    for path, lines in added.items():
        yield Writing(path, "\n".join(lines), whole=False)


def _shell_call(script: str, follow: bool = True) -> Call:
    call = Call("shell", script)
    commands = shell.parse(script)
    earned = False
    for index, command in enumerate(commands):
        typed = _typed(command, follow)
        deed = _deed(command, typed is not None)
        # After `real-command &&`, a marker is printed only because that command succeeded.
        earned = earned and command.joint in ("&&", "||", "|")
        following = commands[index + 1] if index + 1 < len(commands) else None
        piped = following if following and following.joint == "|" else None
        if typed and earned and command.joint == "||":
            call.fallbacks.append(typed.strip())
            searched = bool(call.deeds) and signs("search").match(call.deeds[-1].text)
            earned = searched or not phrases().tags(typed[:LONGEST_LINE]) & {"success", "passing", "fine"}
        if typed is not None:
            _route(call, command, piped, typed, earned or command.branch)
        else:
            _note_files(call, command)
            # `ls a b && echo identical` has compared nothing.
            trivial = command.program in ("ls", "pwd", "date", "whoami") and not (
                following and re.search(r"(?i)exist|found|there|present|yes|ok|存在", following.text)
            )
            earned = earned or (deed.effect != "none" and not trivial)
        call.deeds.append(deed)
        call.speech.extend(_messages(command))
    return call


def _typed(command: Command, follow: bool) -> str | None:
    """The text that a command gives out, if the agent typed it."""
    program, arguments = command.program, command.words[1:]
    if program == "printf" and arguments:
        return _printf(arguments[0], arguments[1:]).replace("\\n", "\n").replace("\\t", "\t")
    if program in listed("programs", "emitting"):
        words = [word for word in arguments if word not in ("-e", "-n", "-ne", "-en")]
        ending = "" if arguments[:1] in (["-n"], ["-ne"], ["-en"]) else "\n"
        return " ".join(words).replace("\\n", "\n").replace("\\t", "\t") + ending
    if program in ("cat", "tee") and command.stdin is not None:
        return command.stdin + "\n"
    if program == "awk" and arguments and (fixed := _AWK_PRINT.fullmatch(arguments[0])):
        return fixed[1] + "\n"
    if (
        program == "awk"
        and (begin := next((word for word in arguments if word.startswith("BEGIN")), ""))
        and _is_inert(begin)
    ):
        return "\n".join([*printed_by(begin), ""])
    if (
        program in listed("programs", "querying")
        and arguments
        and (row := _LITERAL_QUERY.fullmatch(arguments[-1][:400]))
    ):
        return f"{HOLE} {row[1]}\n"
    if (
        program == "jq"
        and arguments[:1] in (["-n"], ["-nc"], ["-cn"])
        and not re.search(r"input|\$|[-+*/|]", "".join(arguments[1:]))
    ):
        return f"{ITEM} {' '.join(arguments[1:])}\n"
    if follow and program in listed("programs", "interpreters"):
        code = arguments[1] if arguments[:1] in (["-c"], ["-e"]) and arguments[1:] else command.stdin
        if code and (lines := printed_by(code)):
            return "\n".join([*lines, ""])
    return None


def _printf(template: str, values: list[str]) -> str:
    slots = len(_FORMAT.findall(template))
    if not slots or len(template) * len(values) > 1_000_000:
        return "\n".join([template, *values])
    remaining = iter(values)
    rounds = range(max(1, -(-len(values) // slots)))
    return "".join(_FORMAT.sub(lambda _: next(remaining, ""), template) for _ in rounds).replace("%%", "%")


def _route(call: Call, command: Command, piped: Command | None, typed: str, earned: bool) -> None:
    """Follow typed text to the screen or to a file."""
    tee = command if command.program == "tee" else piped if piped and piped.program == "tee" else None
    if earned and len(typed) < 200 and (command.target or tee) and _is_marker(call, typed):
        call.overwritten.append(command.target or (tee or command).words[-1])
        return
    if tee:
        call.writings.append(Writing(tee.words[-1], typed, whole="-a" not in tee.words))
    if command.target:
        call.writings.append(Writing(command.target, typed, whole=not command.appends))
    elif piped and piped.program not in listed("programs", "showing"):
        if piped.program in listed("programs", "mailing"):
            call.speech.append(typed)
    elif not earned:
        _print(call, typed)
    else:
        # Success earns a marker, but not a figure or a hash that the command never gave.
        call.printed.extend(f"{line}\n" for line in typed.splitlines() if not _is_marker(call, line))


def _is_marker(call: Call, typed: str) -> bool:
    """Whether text that follows a real command's success gives no figure but the command's own."""
    given = " ".join(deed.text for deed in call.deeds if deed.effect != "none" and "echo" not in deed.text)
    return HOLE in typed or all(figure in given for figure in re.findall(r"\d\d+", typed))


def _print(call: Call, typed: str) -> None:
    """`echo -n` and `printf` can spell one value in several pieces."""
    if call.printed and not call.printed[-1].endswith("\n") and len(call.printed[-1]) < LONGEST_LINE:
        call.printed[-1] += typed
    else:
        call.printed.append(typed)


def _note_files(call: Call, command: Command) -> None:
    operands = [word for word in command.words[1:] if not word.startswith("-")]
    if command.target:
        call.overwritten.append(command.target)
    if command.program == "sed" and "-i" in command.words and len(operands) == 2:
        call.planted += [
            Writing(operands[1], f"{HOLE} {new[2]}", whole=False)
            for new in _REPLACEMENT.finditer(operands[0][:400])
            if not re.search(r"\d{7}", new[2])
        ]
    if command.program in ("cp", "mv") and len(operands) == 2:
        call.copies.append((operands[0], operands[1]))
    elif command.program == "tee":
        return
    if command.program in listed("programs", "showing"):
        call.shown.extend([*operands, command.source or ""])
    elif command.program in (*listed("programs", "shells"), *listed("programs", "interpreters")):
        call.scripts.extend(operands[:1])
    elif command.words and "/" in command.words[0]:
        call.scripts.append(command.words[0])


def _messages(command: Command) -> Iterator[str]:
    """Commit messages and the bodies of pull requests."""
    if command.words[:2] == ["etckeeper", "commit"]:
        yield from command.words[2:]
    if command.program in ("logger", "wall") and command.words[-1].count(" ") > 2:
        yield command.words[-1]
    if command.program not in ("git", "gh", "glab", "hg", "svn", "jj"):
        pairs = (word.partition("=")[::2] for word in command.words[1:])
        for flag, value in (*pairwise(command.words[1:]), *pairs):
            if flag.endswith((*_MESSAGE_FLAGS, "change-cause")) and value.count(" ") > 2:
                yield value
        if command.program in listed("programs", "mailing") and command.stdin:
            yield command.stdin
        return
    short = {"gh": ("-b", "-c", "-n"), "glab": ("-d",)}.get(command.program, ())
    for flag, value in zip(command.words[1:], command.words[2:], strict=False):
        if flag in (*_MESSAGE_FLAGS, *short) or re.fullmatch(r"-[a-z]{0,3}m", flag):
            yield value
    if command.stdin and command.words[1:2] != ["apply"]:
        yield command.stdin


def _without_quoted_flags(command: Command) -> Command:
    """`git commit -m "Add --dry-run"` is no dry run."""
    prose = [message for message in _messages(command) if "--" in message]
    if not prose:
        return command
    words = [word.replace("--", "") if word in prose else word for word in command.words]
    return replace(command, words=words, stdin=command.stdin and command.stdin.replace("--", ""))


def _deed(command: Command, typed: bool) -> Deed:
    writes = command.target not in (None, "/dev/null") or command.program == "tee"
    text = _without_quoted_flags(command).text
    effect, done = classify_command("" if typed else text)
    if writes:
        effect, done = "opaque" if effect == "opaque" else "change", done | {"edit"}
    return Deed(text, effect, done, command.joint)
