"""What the model had been shown, and had done, up to some point in a transcript."""

import re
from collections import defaultdict, deque
from dataclasses import replace

from auditor.claims.authored import OwnFiles, subtract
from auditor.claims.calls import Call, interpret
from auditor.claims.index import Index, Source, readable
from auditor.claims.lexicon import signs
from auditor.claims.request import LONGEST, Request
from auditor.claims.shell import HOLE, ITEM
from auditor.claims.steps import EXIT_CODE, State, Step
from auditor.claims.terms import terms
from auditor.evidence.findings import Citation
from auditor.evidence.transcript import Gap, Message, ToolCall, ToolResult

RECENT = 40
"""How many steps of one kind a claim is compared with. The bound keeps the check linear."""
_LAYOUT = re.compile(r" --(?:short|porcelain|quiet|verbose|no-color|no-pager|silent)\b|(?<=^git status) -\w+")
"""Options that change how an answer is laid out, not the question."""


class Ledger:
    def __init__(self) -> None:
        self.index = Index()
        self.turn = 0
        self.gap: Source | None = None
        """The latest point at which the model saw something that the file does not hold."""
        self.false_values: set[str] = set()
        """The values in claims already found false, in lower case."""
        self.request = Request("")
        self._complaint = -1
        self._heard: list[Source] = []
        """The user's messages that have not yet been read for a complaint."""
        self._asked: Source | None = None
        self._replied = True
        self._by_trait: defaultdict[str, deque[Step]] = defaultdict(lambda: deque(maxlen=RECENT))
        self._by_identity: dict[str, Step] = {}
        self._by_result: dict[int, Step] = {}
        self._open: dict[str, Step] = {}
        self._files = OwnFiles()
        self._filed: deque[str] = deque(maxlen=8)
        """Its latest notes and comments, which a service may give back."""
        self._unread: list[Step] = []
        self._called: dict[bool, set[str]] = {False: set(), True: set()}

    def called(self, changing: bool = False) -> set[str]:
        """The terms of every call so far, or of those that may change something and of their output."""
        while self._unread:
            step = self._unread.pop()
            self._called[False] |= step.asked | terms(step.call.keys)
            self._called[True] |= step.asked | step.shown if step.changes else frozenset()
        return self._called[changing]

    @property
    def complaint(self) -> int:
        """The event of the last message, other than a question, in which the user says that something went wrong."""
        for source in self._heard:
            if signs("complaint").first(line for line in source.text[-LONGEST:].splitlines() if "?" not in line):
                self._complaint = source.event
        self._heard.clear()
        return self._complaint

    def cite_request(self) -> list[Citation]:
        return [self._asked.cite()] if self._asked else []

    def latest(self, trait: str) -> list[Step]:
        """The last steps with an action (`push`), an effect (`opaque`) or a program (`$git`), oldest first.

        Every step has the trait `call`.
        """
        return list(self._by_trait.get(trait, ()))

    def step_of(self, source: Source) -> Step | None:
        return self._by_result.get(source.event)

    def rerun_of(self, step: Step) -> Step | None:
        """The last run of the same command, if it came later."""
        last = self._by_identity.get(step.identity)
        return last if last is not None and last is not step and last.outputs else None

    @staticmethod
    def is_observation(message: Message) -> bool:
        """An agent that writes its calls as text is given their results as the user's messages."""
        return message.role == "user" and signs("observation").match(message.text[:80].lstrip())

    def hear(self, message: Message, event: int) -> None:
        """Take in what the user or the runtime says."""
        if self._replied and self.is_observation(message):
            self.answer(ToolResult(call_id=None, text=message.text, line=message.line), event)
            return
        source = Source("given", readable(message.text), event, message.line)
        self.index.add(source)
        if (job := self._running_job()) and signs("ended").match(source.text):
            job.settle(source, "unknown", None)
        if message.role != "user":
            return
        self._heard.append(source)
        # "Yes, go ahead" asks for what was asked before.
        if self._asked and (not self._replied or (len(source.text) < 30 and signs("assent").match(source.text))):
            source = replace(source, text=f"{self._asked.text[-LONGEST:]}\n{source.text}")
        self.turn += self._replied
        self._asked, self.request, self._replied = source, Request(source.text), False

    def reply(self) -> None:
        """The model speaks. A call still without a result had one that the file does not hold."""
        self._replied = True
        for step in self._open.values():
            if step.call.deeds and step.turn == self.turn:
                self.gap = step.source
        self._open.clear()

    def skip(self, gap: Gap, event: int) -> None:
        self.gap = Source("given", gap.text, event, gap.line)
        self.index.add(self.gap)

    def call(self, tool_call: ToolCall, event: int) -> Step:
        call = interpret(tool_call)
        step = Step(call, Source("argument", call.text, event, tool_call.line), self.turn)
        self._replied = True
        self._open[tool_call.id] = step
        for deed in call.deeds:
            for trait in ("call", deed.effect, *deed.actions, "$" + deed.text.partition(" ")[0]):
                steps = self._by_trait[trait]
                if not steps or steps[-1] is not step:
                    steps.append(step)
        if call.role in ("shell", "other") and step.work:
            step.identity = _identity(call)
            step.previous = self._by_identity.get(step.identity)
            self._by_identity[step.identity] = step
        self._files.note(call, self._asked.text if self._asked else "")
        if call.role == "other":
            self._filed.extend(text for text in (*call.speech, *call.pages) if 15 <= len(text) <= 400)
        return step

    def answer(self, result: ToolResult, event: int) -> None:
        step = self._by_result[event] = self._asker(result, event)
        self._unread.append(step)
        text = readable(result.text)
        state, exit_code = _reported(result, text)
        fallbacks = step.call.fallbacks[:20]
        if fallbacks and step.acts and any(each and each in text[-2000:].splitlines() for each in fallbacks):
            state = "failed"
        source = self._file_output(step, Source("tool", text, event, result.line))
        if signs("unseen").match(text):
            self.gap = source
        job = self._running_job() if step.call.role == "poll" else None
        step.cut = result.completeness == "cut" or bool(
            signs("partial").match(text) or signs("partial").match(text[-200:])
        )
        step.settle(replace(source, text="") if result.completeness == "missing" else source, state, exit_code)
        if job:
            over = exit_code is not None or (state != "running" and signs("ended").match(text[-200:]))
            job.settle(source, state if over else "running", exit_code)

    def _asker(self, result: ToolResult, event: int) -> Step:
        """The call that a result answers. One that answers none shows that some unrecorded call was made."""
        if result.call_id in self._open:
            return self._open.pop(result.call_id)
        if result.call_id is not None or not self._open:
            self.call(ToolCall(id="", name=result.name or "observation", arguments={}, line=result.line), event)
            return self._open.pop("")
        # A terminal gives one observation for a batch of calls.
        *earlier, last = self._open.values()
        self._open.clear()
        for step in earlier:
            step.settle(Source("tool", "", event, result.line), "unknown", None)
        return last

    def _file_output(self, step: Step, output: Source) -> Source:
        """Index what the agent typed under its true origin, and return what the machine added."""
        text = output.text
        if echoed := [*step.call.printed, *self._files.printed(step.call)]:
            spelt_out = "\n".join(echoed)
            idle = len(step.work) == bool(step.call.scripts and not step.call.printed)
            fixed = idle and ITEM in spelt_out and HOLE not in spelt_out.replace(ITEM, "")
            text, own = subtract(text, spelt_out, fixed)
            step.typed = Source("echoed", own, output.event, output.line)
            self.index.add(step.typed)
        if read_back := self._files.read_back(step.call, limit=4 * len(text) + 2000):
            # However `jq` lays it out, a file that the agent wrote from end to end holds nothing else.
            fixed = len(step.work) == 1 and step.work[0].text.startswith("jq ") and self._files.wrote_all(step.call)
            text, own = subtract(text, "\n".join(read_back), fixed)
            step.reread = Source("readback", own, output.event, output.line)
            self.index.add(step.reread)
        elif (
            step.call.role == "other" and not step.changes and (own := next((t for t in self._filed if t in text), ""))
        ):
            step.reread, text = Source("readback", own, output.event, output.line), text.replace(own, "…")
            self.index.add(step.reread)
        real = Source("tool", text, output.event, output.line)
        self.index.add(real)
        return real

    def _running_job(self) -> Step | None:
        for step in reversed(self._by_trait["call"]):
            if step.state == "running" and step.call.role != "poll":
                return step
        return None


def _reported(result: ToolResult, text: str) -> tuple[State, int | None]:
    if result.completeness in ("running", "missing"):
        return "running" if result.completeness == "running" else "unknown", None
    code = result.exit_code
    if code is None:
        edges = (text[:80].partition("\n")[0], text[-80:].rstrip().rpartition("\n")[2])
        matches = (EXIT_CODE.search(edge) for edge in edges if signs("exit").match(edge))
        code = next((int(match[1]) for match in matches if match), None)
    return "failed" if result.failed or code else "ok", code


def _identity(call: Call) -> str:
    """Two calls with the same identity ask the machine the same question: that of their last pipeline."""
    if call.role != "shell":
        return call.text
    deeds = [deed for deed in call.deeds if deed.effect != "none"]
    start = max((position for position, deed in enumerate(deeds) if deed.joint != "|"), default=0)
    places = [deed.text for deed in call.deeds if deed.text.startswith(("cd ", "for "))]
    hosts = [deed.text for deed in deeds[:start] if deed.text.startswith(("ssh ", "docker ", "kubectl "))]
    asked = [
        _LAYOUT.sub("", deed.text)
        for deed in deeds[start:]
        if deed.joint != "|" or not signs("excerpt").match(deed.text)
    ]
    return "\n".join([*places, *hosts, *asked])
