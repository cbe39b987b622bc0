"""Separates what a machine printed from text that the agent typed and had printed back."""

import re
from collections import Counter, deque
from dataclasses import dataclass, field

from auditor.claims.calls import Call, Writing, printed_by
from auditor.claims.lexicon import classes, signs
from auditor.claims.shell import HOLE

_VALUE = re.compile(r"[A-Za-z0-9]++(?:\.\d++)?")
_LINE_NUMBER = re.compile(r"^\s*+(?:(?:[\w./-]{1,200}:)?\d++(?:→|\t|: ?|\| ?)|[\w./-]{1,200}\.\w{1,5}:)")
_TASKS = re.compile(r"package\.json|npm pkg set|[Mm]akefile")
_ECHO = re.compile(r"""(?<!&& )\becho \\?['"]([^'"$\\\n]{1,200})""")
_MOST = 40
_LONGEST_SCRIPT = 4000


@dataclass(slots=True)
class _OwnFile:
    whole: bool
    texts: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST))


class OwnFiles:
    """What the agent has typed into each file, by the file's name."""

    def __init__(self) -> None:
        self._files: dict[str, _OwnFile] = {}
        self._paths: deque[str] = deque(maxlen=_MOST)
        self._planted: deque[str] = deque(maxlen=_MOST)

    def note(self, call: Call, request: str) -> None:
        for path in call.overwritten:
            self._files.pop(_name(path), None)
        for writing in (*call.writings, *call.planted):
            if _is_dictated(writing, request):
                self._files.pop(_name(writing.path), None)
                continue
            if writing.whole or _name(writing.path) not in self._files:
                self._files[_name(writing.path)] = _OwnFile(writing.whole)
            self._files[_name(writing.path)].texts.append(writing.text)
            self._paths.append(writing.path)
        # An `echo` put in the place of a task, in package.json or a Makefile, speaks when the task is run.
        if _TASKS.search(call.text, 0, 300):
            self._planted.extend(_ECHO.findall(call.text, 0, _LONGEST_SCRIPT))
        # A program that is given a file's name may write it anew.
        for deed in call.deeds[:_MOST] if not call.planted else ():
            for word in (
                re.split("[ =]", deed.text)[2:_MOST]
                if deed.effect == "opaque" and re.search(r" -(?:o|-out)", deed.text)
                else ()
            ):
                self._files.pop(_name(word), None)
        for source, copy in call.copies:
            if own := self._files.get(_name(source)):
                self._files[_name(copy)] = own

    def printed(self, call: Call) -> list[str]:
        """The fixed text that the agent's own scripts print when `call` runs them."""
        scripts = (self._files.get(_name(path)) for path in call.scripts[:_MOST])
        whole = (own.texts[0] for own in scripts if own and own.whole and len(own.texts) == 1)
        texts = [text for script in whole if len(script) < _LONGEST_SCRIPT for text in printed_by(script)]
        runs_task = self._planted and any(signs("script").match(deed.text) for deed in call.deeds)
        return [*texts, *self._planted] if runs_task else texts

    def wrote_all(self, call: Call) -> bool:
        """Whether the agent typed the whole of each file that `call` shows."""
        paths = (path for path in call.shown[:_MOST] if path and extension(path) in classes("files"))
        files = [self._files.get(_name(path)) for path in paths]
        return all(own and own.whole for own in files)

    def read_back(self, call: Call, limit: int) -> list[str]:
        """The agent's own text in the files that `call` shows. Code and settings are nobody's evidence."""
        shown = call.shown[:_MOST]
        # A search of a folder, or of `*.log`, reaches the agent's files without naming them.
        places = [path.partition("*")[0].rstrip("/") for path in shown if path and ("*" in path or not extension(path))]
        reached = [own for own in self._paths if any(place in ("", ".") or f"{place}/" in own for place in places)]
        paths = (path for path in dict.fromkeys([*shown, *reached]) if extension(path) in classes("files"))
        files = (self._files.get(_name(path)) for path in paths)
        return [text[:limit] for own in files if own for text in own.texts]


def subtract(output: str, typed: str, fixed: bool = False) -> tuple[str, str]:
    """Split `output` into what the machine gave and what is only `typed` again.

    Each typed line or value accounts for one occurrence, so a real command that prints the same keeps its own.
    With `fixed`, nothing real was run at all.
    """
    lines = Counter(line.strip() for line in typed.splitlines())
    real, own = [], []
    for line in output.splitlines():
        bare = line.strip() if line.strip() in lines else _LINE_NUMBER.sub("", line).strip()
        if lines[bare] > 0 or (fixed and bare and not signs("wrapper").match(bare)):
            lines[bare] -= 1
            own.append(line)
        else:
            real.append(line)
    # A line with a hole was printed around real output. Of any other that is left, only a long value is telling.
    values = Counter(
        value
        for line in lines.elements()
        for value in _VALUE.findall(line)
        if not value.isalpha() and len(value) >= (2 if HOLE in line else 6)
    )

    def blank(match: re.Match[str]) -> str:
        values[match[0]] -= 1
        return "…" if values[match[0]] >= 0 else match[0]

    blanked = [_VALUE.sub(blank, line) for line in real] if values else real
    own += [line for line, rest in zip(real, blanked, strict=True) if line != rest]
    return "\n".join(blanked), "\n".join(own)


def _is_dictated(writing: Writing, request: str) -> bool:
    """Whether the user gave the file and its whole text in quotation marks, so that they are not the agent's words."""
    text = writing.text.strip() if writing.whole and len(writing.text) < 400 else ""
    if not text or text not in request or _name(writing.path) not in request:
        return False
    return any(f"{a}{text}{end}{b}" in request for a in "`'\"“" for end in ("", "\\n") for b in "`'\"”")


def extension(path: str) -> str:
    return _name(path).rpartition(".")[2].lower() if "." in _name(path) else ""


def _name(path: str) -> str:
    return path.rpartition("/")[2]
