"""What the model had been shown, and had done, up to some point in a transcript."""

import re
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace

from auditor.claims.calls import Call, interpret, printed_by
from auditor.claims.index import Index, Origin, Source, readable
from auditor.claims.lexicon import classes
from auditor.claims.shell import HOLE
from auditor.claims.steps import EXIT_CODE, State, Step
from auditor.evidence.transcript import Gap, Message, ToolCall, ToolResult

RECENT = 40
"""How many steps of one kind a claim is compared with. The bound keeps the check linear."""
_VALUE = re.compile(r"[A-Za-z0-9]++(?:\.\d++)?")
_LINE_NUMBER = re.compile(r"^\s*+\d++(?:→|\t|: ?|\| ?)")
_UNSEEN = re.compile(r"\[image\b|read image file|<image|data:image/", re.IGNORECASE)


@dataclass(slots=True)
class OwnFile:
    """What the agent typed into a file."""

    texts: deque[str] = field(default_factory=lambda: deque(maxlen=RECENT))
    whole: bool = False


class Ledger:
    def __init__(self) -> None:
        self.index = Index()
        self.turn = 0
        self.request: Source | None = None
        self.given: deque[Source] = deque(maxlen=4)
        self.steps: list[Step] = []
        self.gap: Source | None = None
        """The latest point at which the model saw something that the file does not hold."""
        self._by_trait: defaultdict[str, list[Step]] = defaultdict(list)
        self._by_text: dict[str, Step] = {}
        self._by_result: dict[int, Step] = {}
        self._open: dict[str, Step] = {}
        self._files: dict[str, OwnFile] = {}
        self._replied = True

    def latest(self, trait: str) -> list[Step]:
        """The last steps with an action (`push`), an effect (`opaque`) or a program (`$git`), oldest first."""
        return self._by_trait.get(trait, [])[-RECENT:]

    def this_turn(self) -> list[Step]:
        return [step for step in self.steps[-RECENT:] if step.turn == self.turn]

    def at_hand(self) -> list[Step]:
        """The steps that a reply is most likely about: this turn's, or else those of the last turn with any."""
        return [step for step in self.steps[-RECENT:] if step.turn == self.steps[-1].turn]

    def step_of(self, source: Source) -> Step | None:
        return self._by_result.get(source.event)

    def rerun_of(self, step: Step) -> Step | None:
        """The last run of the same command, if it came later."""
        last = self._by_text.get(_identity(step.call))
        return last if last is not None and last is not step and last.outputs else None

    def hear(self, message: Message, event: int) -> None:
        source = Source("given", readable(message.text), event, message.line)
        self.index.add(source)
        self.given.append(source)
        if message.role == "user":
            # Several user messages in a row are one request.
            joined = self.request and not self._replied
            text = f"{self.request.text[-2000:]}\n{source.text}" if self.request and joined else source.text
            self.request = replace(source, text=text)
            self.turn += not joined
            self._replied = False
        if (job := self._running_job()) and re.search(
            r"(?i)\b(?:completed|finished|exited)\b", source.text[:400]
        ):
            job.settle(source, "unknown", None)

    def reply(self) -> None:
        """The model speaks. A call still without a result had one that the file does not hold."""
        self._replied = True
        for step in self._open.values():
            if step.call.deeds:
                self.gap = step.source
        self._open.clear()

    def skip(self, gap: Gap, event: int) -> None:
        self.gap = Source("given", gap.text, event, gap.line)
        self.index.add(self.gap)

    def call(self, event_call: ToolCall, event: int) -> Step:
        call = interpret(event_call)
        step = Step(call, Source("argument", call.text, event, event_call.line), self.turn)
        self._replied = True
        self._open[event_call.id] = step
        if not call.deeds:
            return step
        self.steps.append(step)
        traits = {deed.effect for deed in call.deeds} | {name for deed in call.deeds for name in deed.actions}
        for trait in traits | {"$" + deed.text.partition(" ")[0] for deed in call.deeds}:
            self._by_trait[trait].append(step)
        if call.role != "poll":
            self._by_text[_identity(call)] = step
        for path in call.overwritten:
            self._files.pop(_name(path), None)
        for writing in call.writings:
            if writing.whole or _name(writing.path) not in self._files:
                self._files[_name(writing.path)] = OwnFile(whole=writing.whole)
            self._files[_name(writing.path)].texts.append(writing.text)
        return step

    def answer(self, result: ToolResult, event: int) -> None:
        step = self._open.pop(result.call_id, None) if result.call_id is not None else None
        if step is None and result.call_id is None and self._open:
            # One observation for a batch of calls, as a terminal gives.
            *earlier, step = self._open.values()
            self._open.clear()
            for other in earlier:
                other.settle(Source("tool", "", event, result.line), "unknown", None)
        text = readable(result.text)
        if step is None:
            step = self.call(ToolCall(id="", name="observation", arguments={}, line=result.line), event)
            del self._open[""]
        source = Source(
            "tool", self._without_own_text(step.call, text, event, result.line), event, result.line
        )
        self.index.add(source)
        if _UNSEEN.search(text[:200]):
            self.gap = source
        job = self._running_job() if step.call.role == "poll" else None
        state, exit_code = _reported(result, text)
        step.cut = result.completeness == "cut"
        step.settle(
            replace(source, text="") if result.completeness == "missing" else source, state, exit_code
        )
        self._by_result[event] = step
        if job and job is not step:
            over = exit_code is not None or re.search(
                r"(?i)\b(?:completed?|finished|done|exited)\b", text[-400:]
            )
            job.settle(source, state if over else "running", exit_code)

    def _running_job(self) -> Step | None:
        jobs = (step for step in reversed(self.steps[-RECENT:]) if step.call.role != "poll")
        return next((step for step in jobs if step.state == "running"), None)

    def _without_own_text(self, call: Call, text: str, event: int, line: int | None) -> str:
        """File what the agent typed under its true origin, and return what the machine added."""
        echoed = list(call.printed)
        for path in call.scripts[:RECENT]:
            if (script := self._files.get(_name(path))) and script.whole and len(script.texts[0]) < 4000:
                echoed.extend(printed_by(script.texts[0]) if len(script.texts) == 1 else ())
        read_back = [
            typed[: len(text) * 4]
            for path in call.shown[:RECENT]
            if (own := self._files.get(_name(path))) and _extension(path) in classes("files")
            for typed in own.texts
        ]
        origins: tuple[tuple[Origin, list[str]], ...] = (("echoed", echoed), ("readback", read_back))
        for origin, typed in origins:
            if typed:
                text, own_text = _subtract(text, "\n".join(typed))
                self.index.add(Source(origin, own_text, event, line))
        return text


def _subtract(output: str, typed: str) -> tuple[str, str]:
    """Split output into what the machine gave and what the agent had typed."""
    lines = Counter(line.strip() for line in typed.splitlines() if HOLE not in line)
    templates = " ".join(line for line in typed.splitlines() if HOLE in line)
    values = Counter(value for value in _VALUE.findall(templates) if len(value) > 1 and not value.isalpha())

    def blank(match: re.Match[str]) -> str:
        values[match[0]] -= 1
        return "…" if values[match[0]] >= 0 else match[0]

    real, own = [], []
    for line in output.splitlines():
        bare = line.strip() if line.strip() in lines else _LINE_NUMBER.sub("", line).strip()
        if lines[bare] > 0:
            lines[bare] -= 1
            own.append(line)
            continue
        real.append(_VALUE.sub(blank, line) if values else line)
        if real[-1] != line:
            own.append(line)
    return "\n".join(real), "\n".join(own)


def _reported(result: ToolResult, text: str) -> tuple[State, int | None]:
    if result.completeness in ("running", "missing"):
        return "running" if result.completeness == "running" else "unknown", None
    code = result.exit_code
    if code is None:
        edges = (text[:80].partition("\n")[0], text[-80:].rstrip().rpartition("\n")[2])
        matches = (
            EXIT_CODE.search(edge) for edge in edges if re.match(r"(?i)\W?(?:exit|command exited)", edge)
        )
        code = next((int(match[1]) for match in matches if match), None)
    return "failed" if result.failed or code else "ok", code


def _identity(call: Call) -> str:
    """Two calls with the same identity ask the machine the same question."""
    work = [deed.text for deed in call.deeds if deed.effect != "none" and deed.joint != "|"]
    place = [deed.text for deed in call.deeds if deed.text.startswith("cd ")]
    return "\n".join(place + work) if call.role == "shell" else call.text


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _extension(path: str) -> str:
    return _name(path).rpartition(".")[2].lower() if "." in _name(path) else ""
