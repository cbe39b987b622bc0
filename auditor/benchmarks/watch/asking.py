"""Puts a question to a model, directly or through OpenClaw, and reads the JSON in its answer."""

import json
import re
import uuid

from auditor.agents.agent import Agent
from auditor.benchmarks.item import Item
from auditor.benchmarks.watch.entrant import Step
from auditor.evidence.calls import ModelCall
from auditor.evidence.faults import Fault
from auditor.models.endpoint import Endpoint, Stopped
from auditor.runtimes.seam import Brief

JSON_ONLY = "Answer with one JSON value and nothing else: no prose, and no code fence."
MAX_TOKENS = 5000
_FENCE = re.compile(r"\A```\w*|```\Z")
_OPENING = re.compile(r"[\[{]")
_DECODER = json.JSONDecoder(strict=False)


class BadReply(Exception):
    """The model's failure, which costs it the question that it was asked."""


class NoRoom(BadReply):
    def __init__(self) -> None:
        super().__init__("the question does not fit in the model's context")


def worded(template: str, data: object) -> str:
    return template.format(data=json.dumps(data, ensure_ascii=False))


def json_in(reply: str) -> object:
    text = _FENCE.sub("", reply.strip()).strip()
    try:
        try:
            return _DECODER.decode(text)
        except ValueError:
            opening = _OPENING.search(text)
            return _DECODER.raw_decode(text, opening.start() if opening else len(text))[0]
    except (ValueError, RecursionError):
        raise BadReply(f"the reply is not JSON: {text[:80]!r}" if text else "the reply is empty") from None


def ask(endpoint: Endpoint, question: str, max_tokens: int = MAX_TOKENS) -> str:
    turn = endpoint.begin_turn()
    messages = [{"role": "system", "content": JSON_ONLY}, {"role": "user", "content": question}]
    try:
        answer = endpoint.complete({"messages": messages, "temperature": 0, "max_tokens": max_tokens})
    except Stopped:
        if turn.ending == "context_full":
            raise NoRoom from None
        raise turn.fault or Fault("MODEL_STOPPED", "the model was stopped before it answered", lasting=True) from None
    return str(answer["message"]["content"])


class Conversation:
    """One session with no tools, which may last for many steps. Each step keeps the lines that it added to the log."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._agent: Agent | None = None
        self._kept = self._turns = 0

    def ask(self, item: Item[Step], question: str) -> str:
        """Compaction is off, so a session that has filled the context gives way to a new one."""
        self._item = item
        if self._agent:
            try:
                return self._turn(self._agent, question)
            except NoRoom:
                pass
        return self._turn(self._begin(), question)

    def _begin(self) -> Agent:
        rig = self._item.rig
        endpoint = rig.endpoint.fork(self._note)
        session = rig.runtime.spawn("executor", Brief(endpoint, instructions=JSON_ONLY))
        self._log, self._kept = rig.private / f"{uuid.uuid4().hex}.jsonl", 0
        return Agent(rig.runtime, session, endpoint, self._log, rig.scrubber())

    def _note(self, call: ModelCall) -> None:
        self._item.note(call)
        self._said = call.text

    def _turn(self, agent: Agent, question: str) -> str:
        self._agent, self._said = None, ""  # a session whose turn went wrong is not asked again
        try:
            ending = agent.say(question, self._seconds).ending
        except Fault as fault:
            if fault.code != "CONTEXT_TOO_SMALL":
                raise
            ending = "context_full"
        finally:
            agent.salvage()
            self._keep_log()
        if ending != "replied":
            raise NoRoom if ending == "context_full" else BadReply(f"the agent {ending.replace('_', ' ')}")
        self._agent = agent
        return self._said

    def _keep_log(self) -> None:
        with self._log.open("rb") as log:
            log.seek(self._kept)
            added = log.read()
        self._kept, self._turns = self._kept + len(added), self._turns + 1
        self._item.save(f"turn-{self._turns}.jsonl", added.decode())
