"""The reviewer and the executors as subagent sessions of the user's gateway. All of them are deleted at the end."""

import contextlib
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field

from auditor.evidence.calls import ModelCall, Role
from auditor.evidence.faults import Fault, RuntimeFault
from auditor.models import refusals
from auditor.models.chat import Json
from auditor.models.choice import UsersGateway
from auditor.models.endpoint import Endpoint
from auditor.runtimes.attached import node, replies, sign_in
from auditor.runtimes.openclaw.rpc import Device, Line
from auditor.runtimes.seam import Brief, Session

LOOK_EVERY_MS = 1000
STOPPING_SECONDS = 30
A_DAY_MS = 86_400_000


@dataclass
class _Seat:
    session: Session
    desk: node.Desk
    preface: str
    """Goes before the first message, since `chat.send` cannot add to the system prompt."""
    heard: set[str] = field(default_factory=set)


class AttachedRuntime:
    def __init__(self, gateway: UsersGateway, home: str, timeout: float) -> None:
        """`timeout` is how long the gateway may take over one reply."""
        self._gateway, self._workdir, self._timeout = gateway, f"{home}/work", timeout
        self._device = Device(dict(gateway.auth))
        self._seats: dict[str, _Seat] = {}
        self._idle: list[Line] = []
        self._stack = contextlib.ExitStack()
        try:
            self._operator = self._stack.enter_context(sign_in.operator(gateway.url, self._device))
            self._node = self._stack.enter_context(node.joined(gateway.url, self._operator, self._device.auth))
            self._idle.append(self._operator)
            self._root = self._create(f"auditor-{uuid.uuid4()}", {})["key"]
        except BaseException:
            self.close()
            raise

    @contextlib.contextmanager
    def _line(self) -> Iterator[Line]:
        """A connection for one caller alone, since sessions may take turns at the same time."""
        try:
            line = self._idle.pop()
        except IndexError:
            line = self._stack.enter_context(contextlib.closing(Line(self._gateway.url, self._device)))
        try:
            yield line
        finally:
            self._idle.append(line)

    def _call(self, method: str, params: Json) -> Json:
        with self._line() as line:
            return line.call(method, params)

    def _create(self, name: str, more: Json) -> Json:
        key = f"agent:{self._gateway.agent}:{name}"
        self._stack.callback(sign_in.tidy, self._operator, "sessions.delete", {"key": key})
        return self._call("sessions.create", {"key": key, "displayName": "auditor", **more})

    def spawn(self, role: Role, brief: Brief, parent: Session | None = None) -> Session:
        above, depth = (parent.key, parent.depth + 1) if parent else (self._root, 1)
        workdir = brief.workdir or self._workdir
        asked: Json = {"parentSessionKey": above, "spawnDepth": depth}
        asked |= {"model": brief.endpoint.model_name} if brief.endpoint else {}
        asked |= {"execNode": self._node.id, "cwd": workdir} if brief.sandbox else {}
        made = self._create(f"subagent:{uuid.uuid4()}", asked)
        session = Session(role, made["key"], made["sessionId"], depth, above, workdir)
        if brief.endpoint:
            with self._line() as line:
                _confine(line, session.key, brief.endpoint.model_name, shell=brief.sandbox is not None)
            desk = self._node.desks[session.key] = node.Desk(brief.sandbox, workdir, brief.endpoint)
            self._seats[session.key] = _Seat(session, desk, brief.instructions)
        return session

    def send(self, session: Session, text: str) -> None:
        """By `chat.send`, since a turn begun by `agent` ignores the session's node and runs on the gateway's host."""
        seat = self._seats[session.key]
        endpoint = seat.desk.endpoint
        if not endpoint.goes_on():
            return
        text, seat.preface = f"{seat.preface}\n\n{text}" if seat.preface else text, ""
        message = {"sessionKey": session.key, "message": text, "idempotencyKey": str(uuid.uuid4())}
        plainly = {"deliver": False, "suppressCommandInterpretation": True, "timeoutMs": A_DAY_MS}
        seat.desk.idle_since = time.monotonic()
        outcome, last = self._follow(seat, self._call("chat.send", message | plainly)["runId"])
        if not endpoint.turn.fault and endpoint.turn.ending == "replied":
            _judge(outcome, last, session, endpoint)

    def _follow(self, seat: _Seat, run: str) -> tuple[Json, ModelCall | None]:
        """Record the replies as they are stored, and stop the turn at its limits. Returns its end and last call."""
        endpoint, progress = seat.desk.endpoint, time.monotonic()
        turn = endpoint.turn
        stopped: float | None = None
        last: ModelCall | None = None
        while True:
            outcome = self._call("agent.wait", {"runId": run, "timeoutMs": LOOK_EVERY_MS})
            heard = self._hear(seat)
            last, now = heard[-1] if heard else last, time.monotonic()
            if not self._node.alive:
                raise RuntimeFault("GATEWAY_DIED", "the gateway dropped the node that runs the commands")
            if outcome.get("endedAt") or outcome["status"] not in ("timeout", "pending"):
                return outcome, last
            seat.desk.excuse_wait()
            progress = now if heard or seat.desk.running else progress
            if now - progress > self._timeout and not (stopped or turn.fault):
                late = "no reply came from the gateway in time. --timeout allows more"
                turn.fault = Fault("PROVIDER_UNREACHABLE", late)
            winding_up = last is not None and not (last.tool_calls or last.error or turn.fault)
            if stopped is None and not winding_up and not endpoint.goes_on():
                stopped = now
                self.abort(seat.session)
            elif stopped and now - stopped > STOPPING_SECONDS:
                raise turn.fault or RuntimeFault("GATEWAY_HUNG", "the gateway did not stop a turn when told to")

    def _hear(self, seat: _Seat) -> list[ModelCall]:
        calls, endpoint = [], seat.desk.endpoint
        for number, message in enumerate(self.transcript(seat.session)):
            if (id := str((message.get("__openclaw") or {}).get("id") or number)) not in seat.heard:
                seat.heard.add(id)
                if message.get("role") == "assistant":
                    calls.append(replies.as_call(message))
                    endpoint.hear(calls[-1])
                elif replies.ran_elsewhere(message, self._node.id):
                    endpoint.turn.fault = node.unfit(f"it ran {message.get('toolName')} outside the audit's sandbox")
        return calls

    def transcript(self, session: Session) -> list[Json]:
        return replies.conversation(self._call("sessions.get", {"key": session.key, "limit": 100_000})["messages"])

    def abort(self, session: Session) -> None:
        with self._line() as line:
            sign_in.tidy(line, "sessions.abort", {"key": session.key})
        self._seats[session.key].desk.stop()

    def close(self) -> None:
        self._stack.close()


def _confine(line: Line, key: str, model: str, shell: bool) -> None:
    """Every other tool would act on the gateway's host. These limits are the session's own, and no setting."""
    tools = {"inheritedToolAllow": ["exec"]} if shell else {"inheritedToolDeny": ["*"]}
    limits = {"key": key, "inheritedToolPolicyVersion": 1, "elevatedLevel": "off", **tools}
    if _harness(line.call("sessions.patch", limits)) != "openclaw":
        frame = line.request("sessions.patch", {"key": key, "model": model, "agentRuntime": "openclaw"})
        if not frame["ok"] or _harness(frame["payload"]) != "openclaw":
            raise node.unfit(f"it runs {model} only in another harness, whose shell is on the gateway's host")
    groups = line.call("tools.effective", {"sessionKey": key})["groups"]
    offered = {tool["id"] for group in groups for tool in group["tools"]}
    if more := sorted(offered - ({"exec"} if shell else set())):
        raise node.unfit(f"it would also give the model {', '.join(more[:5])}")
    if shell and not offered:
        raise node.unfit("its tool policy gives a subagent no exec tool")


def _harness(patched: Json) -> object:
    return patched["resolved"]["agentRuntime"]["id"]


def _judge(outcome: Json, last: ModelCall | None, session: Session, endpoint: Endpoint) -> None:
    """For a turn that we did not stop."""
    ran_in = (outcome.get("terminalReceipt") or {}).get("sessionId")
    if ran_in and ran_in != session.id:
        raise RuntimeFault("SESSION_CHANGED", f"the turn ran in session {ran_in}, not {session.id}")
    # OpenClaw calls a turn an error when the model says nothing. That is the model's answer, not a fault.
    if last and not last.error and not last.tool_calls:
        return
    cause = " ".join(str((last and last.error) or outcome.get("error") or "it ended with no reply").split())[:400]
    if refusals.says_context_full(f"{cause} {outcome.get('error')}"):
        endpoint.turn.ending = "context_full"
    else:
        endpoint.turn.fault = Fault(
            "PROVIDER_ERROR" if last and last.error else "GATEWAY_TURN_FAILED",
            f"the gateway could not finish a turn: {cause}",
        )
