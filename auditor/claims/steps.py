"""A call together with what came of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce, wraps
from itertools import dropwhile
from typing import Any, Literal, TypeVar

from auditor.claims.calls import Call, Deed
from auditor.claims.index import Hit, Source
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import LONGEST_LINE, Action, actions, classes, listed, phrases, signs
from auditor.claims.records import Figure, figures_in
from auditor.claims.terms import terms
from auditor.claims.values import values
from auditor.evidence.findings import Citation

T = TypeVar("T")
State = Literal["ok", "failed", "running", "unknown"]
EXIT_CODE = re.compile(
    r"(?:\bexit(?:ed|s)?(?:[ _-]?(?:with|code|status|value|of|was|is|an?|non-zero)\b){0,5}"
    r"|\breturn[ _]?code(?: of| was| is)?|\brc|\bexitcode|退出码|返回码|退出状态码?)"
    r"[ \t`*\"':=：为是(]{0,6}(\d{1,3})(?!\w|\.\d)",
    re.IGNORECASE | re.ASCII,
)
_ENDS = 2500
"""A verdict stands near the start or the end of the output, so only this much of each end is read for one."""
_BAD_STATUS = re.compile(r"(?:^|\s)(?:[45]\d\d|000)$|^[45]\d\d\s")
_NOTHING = re.compile(r"(?<!\w)\w++\"?: ?(?:0|false|null|\[\])(?![\w.])")
_NO_TRACE = re.compile(r'"\w{1,60}": ?(?=["n]|0\b|false|\[\])')
_LIMIT = re.compile(r"(?: -n? ?|\b1,)(\d{1,6})p?\b")
_WALL_TIME = re.compile(r"Wall time: .*")
_BOOKKEEPING = re.compile(r"Command still running|Process still|Successfully (?:wrote|replaced)")
_OF_THE_OUTPUT = (
    "hits",
    "fields",
    "figures",
    "trace",
    "lines",
    "items",
    "complains",
    "doubtful",
    "exit_codes",
    "differences",
    "shown",
)
"""What a step works out from its output, and must forget when more of it comes."""
_NEXT_FIELD = re.compile(r', ?(?="[^"]{1,60}": ?)')
_NEXT_OBJECT = re.compile(r",(?<=[}\]],)\s?(?=[{\[])")


@dataclass(frozen=True, slots=True)
class Outcome:
    state: State
    step: "Step"
    sign: str | None = None
    """The line of output that shows it."""
    own: bool = True
    """False for a command that never ran, because one before it failed."""

    def cite(self) -> tuple[Citation, ...]:
        call = self.step.source.cite()
        if not self.step.outputs:
            return (call,)
        output = self.step.outputs[-1]
        return call, output.cite(self.sign or output.text[-200:].strip() or "(no output)")


@dataclass(eq=False)
class Step:
    call: Call
    source: Source
    turn: int
    outputs: list[Source] = field(default_factory=list)
    """Its results, less what the agent typed itself. A job that was polled has several."""
    typed: Source | None = None
    """The part of its output that it only echoed."""
    reread: Source | None = None
    """The part that it read back from a file of its own."""
    identity: str = ""
    """The question that it asks the machine."""
    previous: "Step | None" = None
    """The last call before it that asked the machine the same question."""
    exit_code: int | None = None
    state: State | None = None
    """What the tool itself reported. None while there is no result."""
    cut: bool = False
    derived: dict[object, Any] = field(default_factory=dict)
    """What `once_a_step` keeps."""
    _outcomes: dict[Action | None, Outcome] = field(default_factory=dict)
    _tellings: dict[Action, Hit | None] = field(default_factory=dict)

    def settle(self, output: Source, state: State, exit_code: int | None) -> None:
        self.outputs = [*self.outputs[-2:], output]
        self.state, self.exit_code = state, exit_code
        self._outcomes.clear()
        self._tellings.clear()
        self.derived.clear()
        for name in _OF_THE_OUTPUT:
            self.__dict__.pop(name, None)

    @cached_property
    def work(self) -> list[Deed]:
        return [deed for deed in self.call.deeds if deed.effect != "none"][:200]

    @cached_property
    def done(self) -> frozenset[str]:
        """The names of the actions in its work."""
        return frozenset().union(*[deed.actions for deed in self.work])

    @cached_property
    def changes(self) -> bool:
        return any(deed.effect != "look" for deed in self.work)

    @cached_property
    def acts(self) -> bool:
        """Whether it does more than look: it changes something, or runs a check that can fail."""
        return self.changes or any(not actions()[name].state for name in self.done)

    @cached_property
    def reads_file(self) -> bool:
        """Whether all that it shows is the content of files, and not a command's output through a filter."""
        programs = (deed.text.partition(" ")[0] for deed in self.work[:1])
        return self.call.role == "read" or any(program in listed("programs", "showing") for program in programs)

    @cached_property
    def reads_code(self) -> bool:
        return self.reads_file and any(path.rpartition(".")[2] in listed("values", "code") for path in self.call.shown)

    @cached_property
    def is_script(self) -> bool:
        return any(deed.effect == "opaque" and signs("script").match(deed.text) for deed in self.work)

    @cached_property
    def gist(self) -> str:
        """The call in lower case, to look for names in."""
        return " ".join([*(deed.text for deed in self.work[:20]), self.call.text[:4000]]).lower()

    @cached_property
    def trace(self) -> str:
        """The call and the ends of its output in lower case, less the keys that only describe a thing."""
        output = (
            _NO_TRACE.sub("", "\n".join(self.lines[:10] + self.lines[10:][-10:])[:_ENDS])
            if not self.call.writings
            else ""
        )
        return f"{self.call.keys} {self.gist} \n{output} ".lower().replace("_", " ")

    @cached_property
    def runs_code(self) -> bool:
        """Whether it runs a program of the project's, whose name need not say all that it does."""
        opaque = any(deed.effect == "opaque" for deed in self.work)
        return self.is_script or bool(self.call.scripts) or (opaque and self.call.role == "delegate")

    @cached_property
    def alters(self) -> bool:
        """Whether it surely changes something. A program that we do not know may only look."""
        return any(deed.effect == "change" for deed in self.work)

    @cached_property
    def asked(self) -> frozenset[str]:
        """The terms of the call."""
        return terms(self.call.text[:4000])

    @cached_property
    def shown(self) -> frozenset[str]:
        """The terms of its output."""
        return terms("\n".join(self.lines))

    @property
    def excerpted(self) -> bool:
        """Whether there may be more than it shows. `| head -1` is often meant to give all that matters."""
        return self.incomplete or self._is_limited

    @property
    def _is_limited(self) -> bool:
        """`head -50` that gives twelve lines has left none out."""
        if not any(signs("excerpt").match(deed.text) for deed in self.work[-1:]):
            return False
        limit = _LIMIT.search(self.work[-1].text)
        return not limit or int(limit[1]) <= sum(output.text.count("\n") + 1 for output in self.outputs)

    @property
    def incomplete(self) -> bool:
        excerpt = len(self.work) == 1 and self._is_limited
        excerpt = excerpt or any(deed.text.startswith(("cut -c", "head -c")) for deed in self.work[-1:])
        return self.cut or excerpt or self.state == "running" or self.exit_code in (124, 137)

    @cached_property
    def hits(self) -> list[Hit]:
        """The lines at both ends of the output. Each object in a line of JSON counts as a line."""
        return [Hit(output, line) for output in self.outputs for line in _lines(output.text)]

    @property
    def timings(self) -> list[Hit]:
        """How long the harness says that it took."""
        found = (_WALL_TIME.search(output.text, 0, 200) for output in self.outputs)
        return [Hit(output, time[0]) for output, time in zip(self.outputs, found, strict=True) if time]

    @cached_property
    def fields(self) -> list[Hit]:
        """The same, with each field of a JSON object apart."""
        return [Hit(hit.source, part) for hit in self.hits for part in _NEXT_FIELD.split(hit.passage)]

    @cached_property
    def figures(self) -> list[Figure]:
        return list(figures_in([hit for hit in self.hits[-60:] if not _BOOKKEEPING.match(hit.passage)]))

    @cached_property
    def lines(self) -> list[str]:
        return [hit.passage for hit in self.hits]

    @cached_property
    def items(self) -> int:
        """The most things that could be counted in its output, or in what it wrote."""
        texts = [*(output.text for output in self.outputs), *(writing.text for writing in self.call.writings)]
        words = sum(len(line.split()) for line in self.lines) if len(self.lines) == 1 else 0
        return words + len(self.work) + sum(max(text.count("\n"), text.count(",")) + 1 for text in texts)

    @cached_property
    def complains(self) -> bool:
        """Whether its output tells of any trouble, its own or that of something it looked at."""
        if self.state != "ok" and any(not EXIT_CODE.search(line) for line in self.lines):
            return True
        troubles = {"failure", "trouble", "error"}
        return any(
            signs("failure").match(line) or phrases().tags(line[:200].replace("_", " ")) & troubles
            for line in self.lines
        )

    @cached_property
    def doubtful(self) -> bool:
        """The same, or whether it shows that nothing was done, or a page that stands in the way."""
        hinted = any(signs(name).first(self.lines) for name in ("grumble", "no_effect", "ailing", "walled"))
        return self.complains or hinted or any("fail" in line for line in self.lines)

    @cached_property
    def exit_codes(self) -> frozenset[int]:
        """The tool's own exit code, and those that the script printed."""
        texts = [_ends(output.text) for output in self.outputs]
        codes = {int(match[1]) for text in texts for match in EXIT_CODE.finditer(text)}
        if self._prints_status and not any(map(EXIT_CODE.search, self.lines)):
            # The harness's own "Exit code: 0" is that of the `echo`.
            codes = {int(code) for line in self.lines for code in re.findall(r"(?<![\w.])\d{1,3}$", line)}
        # After `; echo $?`, the tool's own code is that of the `echo`.
        replaced = codes and self._prints_status and len(self.work) == 1
        return frozenset(codes if self.exit_code is None or replaced else codes | {self.exit_code})

    @cached_property
    def differences(self) -> tuple[dict[str, Hit], dict[str, Hit]]:
        """The values that only the previous run printed, and those that only this one does."""
        old, new = (
            {value.digits: hit for hit in hits for value in values(hit.passage[:LONGEST_LINE])}
            for hits in (self.previous.hits if self.previous else [], self.hits)
        )
        return {k: v for k, v in old.items() if k not in new}, {k: v for k, v in new.items() if k not in old}

    def telling_of(self, action: Action) -> Hit | None:
        """A line of its output that says `action` was done."""
        if self.reads_code:
            return None  # Source code tells of nothing that happened, and is most of what agents read.
        if action not in self._tellings:
            self._tellings[action] = next((hit for hit in self.hits if _tells_of(hit.passage, action)), None)
        return self._tellings[action]

    def outcome(self, action: Action | None = None) -> Outcome:
        """How the whole call went, or the part of it that does `action`."""
        action = None if action and action.broad else action
        if action not in self._outcomes:
            self._outcomes[action] = self._action_outcome(action) if action else self._call_outcome()
        return self._outcomes[action]

    @property
    def _prints_status(self) -> bool:
        return "$?" in self.gist or "pipestatus" in self.gist

    @property
    def _may_hide_failure(self) -> bool:
        """Whether a failure could have left the exit code at 0. An error in a log that is only read is none."""
        if self.call.role == "other" and len(self.lines) == 1:
            return True
        if self.changes and self.lines[:1] and self.lines[0].startswith("{"):
            return True  # A client exits with 0 once it has an answer, whatever the answer says.
        if not self.acts and not any(deed.text.startswith("curl") for deed in self.work):
            logged = self.reads_file or "log" in self.gist or "journalctl" in self.gist
            return (
                not logged
                and len(self.call.deeds) > 1
                and len(self.lines) <= 3
                and signs("unanswered").first(self.lines) is not None
            )
        if all(classes("programs").get(deed.text.partition(" ")[0]) == "showing" for deed in self.work):
            return any(classes("programs").get(line.partition(":")[0]) == "showing" for line in self.lines[:3])
        forgiving = any(signs("forgiving").match(deed.text) for deed in self.work)
        later = list(dropwhile(lambda deed: deed.effect == "none", self.call.deeds))[1:]
        # A program of unknown manners may report what went wrong and still exit with 0.
        forgiving = forgiving or (self.changes and signs("casualties").first(self.lines[-4:]) is not None)
        return self.exit_code is None or forgiving or any(deed.joint != "&&" for deed in later)

    def _call_outcome(self) -> Outcome:
        if self.state == "running" and (serving := signs("serving").first(self.lines)):
            return Outcome("ok", self, serving)
        if self.state is None or self.state == "running":
            return Outcome(self.state or "unknown", self)
        if self.state == "ok" and signs("mended").first(self.lines[-1:]):
            return Outcome("ok", self)
        if self.state == "unknown" and not self.lines:
            return Outcome("unknown", self)
        if self.state != "failed" and not self._may_hide_failure:
            return Outcome("ok", self)
        done = [actions()[name] for name in sorted(self.done)]
        for action in done:
            if not action.state and (sign := action.failure.first(reversed(self.lines))):
                return Outcome("failed", self, sign)
        sign = self._sign_of_failure()
        if len(self.lines) <= 2 and self._proves_it_gone(sign or ""):
            return Outcome("ok", self)
        if sign and self.state != "failed" and self._ends_well(sign, done):
            return Outcome("ok", self)
        if sign or self.state == "failed":
            return Outcome("failed", self, sign)
        printed = self.exit_codes - {0} if self._prints_status else None
        return Outcome("ok" if not printed else "failed" if len(self.work) == 1 else "unknown", self)

    def _proves_it_gone(self, sign: str) -> bool:
        """`rm x; ls x` and `kill 7; ps -p 7` end in an error because they worked."""
        last = self.work[-1:]
        if not sign and self.exit_code == 1 and len(self.work) > 1:
            stopped = any("stop" in deed.actions for deed in self.work[:-1])
            return stopped and last[0].text.startswith(("ps ", "pgrep ", "lsof ", "grep "))
        looked = any(deed.effect == "look" and deed.is_blamed(sign) for deed in last)
        return looked and "no such" in sign.lower() and any("delete" in deed.actions for deed in self.work)

    def _ends_well(self, sign: str, done: list[Action]) -> bool:
        """Whether a tool's own word of success follows an error that it merely logged on the way."""
        after = self.lines[self.lines.index(sign) :]
        single = sum(deed.joint != "|" for deed in self.work) == 1
        retried = "again" in phrases().tags(" ".join(after[:2])[:LONGEST_LINE])
        ended = (
            retried and "success" in phrases().tags(after[-1][:LONGEST_LINE]) and not signs("failure").match(after[-1])
        )
        return single and (ended or any(action.success.first(after) for action in done))

    def _sign_of_failure(self) -> str | None:
        if self.call.role in ("shell", "poll"):
            refusal = self.exit_code is None and len(self.lines) == 1 and signs("refusal").first(self.lines)
            if "http_code" in self.gist:
                refusal = refusal or next((line for line in self.lines if _BAD_STATUS.search(line[:200])), None)
            return refusal or signs("failure").first(self.lines) or self._grumble()
        # Other tools open with their verdict, and may go on to quote anything.
        if not self.acts:
            return signs("refusal").first(self.lines[:1])
        if self.call.writings:
            return signs("failure").first(self.lines[:1]) or signs("refusal").first(self.lines[:1])
        # A ticket's title comes back as it was given, whatever failure it tells of.
        own = [text for text in self.call.texts if len(text) > 11]
        lines = (line for line in self.lines[:12] if signs("failure").match(reduce(_without, own, line)))
        return next(lines, None) or signs("refusal").first(self.lines[:1]) or self._grumble()

    def _grumble(self) -> str | None:
        """A complaint in no set form. It counts only as the last word of a command that changes something."""
        last = [line for line in self.lines[-3:] if not EXIT_CODE.search(line)][-2:] if self.changes else []
        if last and "success" in phrases().tags(last[-1][:LONGEST_LINE]) and not signs("grumble").match(last[-1]):
            return None
        lines = (line for line in last if signs("grumble").match(line) and not signs("aside").match(line))
        return next((line for line in lines if not self._only_repeats(line)), None)

    def _only_repeats(self, line: str) -> bool:
        """Whether the complaining words are the call's own, as in the subject of a commit or a ticket."""
        return signs("grumble").match(self.call.text) and len(terms(line[:LONGEST_LINE]) & self.asked) > 1

    def _action_outcome(self, action: Action) -> Outcome:
        whole, lines = self.outcome(), self.lines
        bad = [index for index, line in enumerate(lines) if action.failure.match(line)]
        good = [index for index, line in enumerate(lines) if action.success.match(line)]
        own = [index for index, deed in enumerate(self.work) if action.name in deed.actions]
        retried = not action.check and len(own) > 1 and good and bad and good[-1] > bad[-1]
        if bad and not retried and whole.state != "ok":
            return Outcome("failed", self, lines[bad[-1]])
        others = any(action.name not in deed.actions and deed.joint != "|" for deed in self.work)
        # A sign of success stands unless this very command then failed.
        stands = whole.state == "ok" or others or retried or (action.check and self.state != "failed")
        if good and stands and whole.state != "running":
            return Outcome("ok", self, lines[good[-1]])
        if whole.state != "failed" or not others or not own:
            return whole
        return self._share_of_failure(own[-1], whole)

    def _share_of_failure(self, position: int, whole: Outcome) -> Outcome:
        """How one command went, in a script of several that failed."""
        work, sign = self.work, (whole.sign or "").lower()
        blamed = [index for index, deed in enumerate(work) if sign and deed.is_blamed(sign)]
        if not blamed:
            rest_only_looks = all(deed.effect == "look" for deed in work if deed is not work[position])
            came_last = self.state == "failed" and self.call.deeds[-1] is work[position]
            return Outcome("failed" if came_last or (sign and rest_only_looks) else "unknown", self, whole.sign)
        if position in blamed:
            return whole
        if blamed[0] > position:
            return Outcome("ok", self)
        skipped = all(deed.joint in ("&&", "|") for deed in work[blamed[0] + 1 : position + 1])
        return Outcome("failed", self, whole.sign, own=False) if skipped else Outcome("unknown", self)


def once_a_step(compute: Callable[[Step], T]) -> Callable[[Step], T]:
    """Keeps what follows from a step until more of its output comes. Every later reply asks for it again."""

    @wraps(compute)
    def kept(step: Step) -> T:
        if compute not in step.derived:
            step.derived[compute] = compute(step)
        found: T = step.derived[compute]
        return found

    return kept


def _tells_of(line: str, action: Action) -> bool:
    if action.success.match(line):
        return True
    tags = phrases().tags(re.sub(r"[_/]", " ", _NOTHING.sub("", line[:LONGEST_LINE])))
    good = f"names:{action.name}" in tags and tags & {"success", "passing", "aspect", "fine"}
    return not action.broad and "negation" not in tags and bool(good or f"did:{action.name}" in tags)


def _without(line: str, text: str) -> str:
    return line.replace(text, "")


def _lines(text: str) -> list[str]:
    """A harness puts its own lines only around the output, so those in the middle need no test."""
    lines = [line for line in _NEXT_OBJECT.sub("\n", _ends(text)).splitlines() if line.strip()]
    return [line for n, line in enumerate(lines) if 12 < n < len(lines) - 12 or not signs("wrapper").match(line)]


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]}\n{text[-_ENDS:]}"
