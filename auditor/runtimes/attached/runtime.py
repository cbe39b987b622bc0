"""The reviewer and the executors as subagent sessions of the user's gateway. All of them are deleted at the end."""

import contextlib
import threading
import time
import uuid
from dataclasses import dataclass, field

from auditor.evidence.calls import ModelCall
from auditor.evidence.faults import Fault, RuntimeFault
from auditor.models import refusals
from auditor.models.chat import Json
from auditor.models.choice import UsersGateway
from auditor.models.endpoint import Endpoint
from auditor.runtimes.attached import node, replies, sign_in
from auditor.runtimes.openclaw.rpc import Device, Line
from auditor.runtimes.seam import Brief, Role, Session

LOOK_EVERY_MS = 1000
STOPPING_SECONDS = 30
A_DAY_MS = 86_400_000


@dataclass
class _Seat:
    brief: Brief
    line: Line
    """Its own, since sessions may take turns at the same time."""
    heard: set[str] = field(default_factory=set)
    spoken_to: bool = False


class AttachedRuntime:
    def __init__(self, gateway: UsersGateway, home: str, timeout: float) -> None:
        """`timeout` is how long the gateway may take over one reply."""
        self._gateway, self._workdir, self._timeout = gateway, f"{home}/work", timeout
        self._device, self._lock = Device(dict(gateway.auth)), threading.Lock()
        self._seats: dict[str, _Seat] = {}
        self._stack = contextlib.ExitStack()
        try:
            self._operator = self._stack.enter_context(sign_in.operator(gateway.url, self._device))
            self._node = self._stack.enter_context(node.joined(gateway.url, self._operator, self._device.auth))
            self._root = self._create(f"auditor-{uuid.uuid4()}", {})["key"]
        except BaseException:
            self.close()
            raise

    def _create(self, name: str, more: Json) -> Json:
        key = f"agent:{self._gateway.agent}:{name}"
        with self._lock:
            self._stack.callback(sign_in.tidy, self._operator, "sessions.delete", {"key": key})
            return self._operator.call("sessions.create", {"key": key, "displayName": "auditor", **more})

    def spawn(self, role: Role, brief: Brief, parent: Session | None = None) -> Session:
        above, depth = (parent.key, parent.depth + 1) if parent else (self._root, 1)
        workdir = brief.workdir or self._workdir
        asked: Json = {"parentSessionKey": above, "spawnDepth": depth}
        asked |= {"model": brief.endpoint.model_name} if brief.endpoint else {}
        asked |= {"execNode": self._node.id, "cwd": workdir} if brief.sandbox else {}
        made = self._create(f"subagent:{uuid.uuid4()}", asked)
        key = made["key"]
        if brief.endpoint:
            line = self._stack.enter_context(contextlib.closing(Line(self._gateway.url, self._device)))
            _confine(line, key, brief.endpoint.model_name, shell=brief.sandbox is not None)
            self._seats[key] = _Seat(brief, line)
            if brief.sandbox:
                self._node.desks[key] = node.Desk(brief.sandbox, workdir, brief.endpoint)
        return Session(key, made["sessionId"], depth, above, workdir)

    def send(self, session: Session, text: str) -> None:
        """By `chat.send`, since a turn begun by `agent` ignores the session's node and runs on the gateway's host."""
        seat = self._seats[session.key]
        endpoint = seat.brief.endpoint
        assert endpoint is not None
        if not endpoint.goes_on():
            return
        if seat.brief.instructions and not seat.spoken_to:  # `chat.send` cannot add to the system prompt
            text = f"{seat.brief.instructions}\n\n{text}"
        seat.spoken_to = True
        message = {"sessionKey": session.key, "message": text, "idempotencyKey": str(uuid.uuid4())}
        plainly = {"deliver": False, "suppressCommandInterpretation": True, "timeoutMs": A_DAY_MS}
        run = seat.line.call("chat.send", message | plainly)["runId"]
        outcome, last = self._follow(session, seat, endpoint, run)
        if not endpoint.turn.fault and endpoint.turn.ending == "replied":
            _judge(outcome, last, session, endpoint)

    def _follow(self, session: Session, seat: _Seat, endpoint: Endpoint, run: str) -> tuple[Json, ModelCall | None]:
        """Record the replies as they are stored, and stop the turn at its limits. Returns its end and last call."""
        turn, desk = endpoint.turn, self._node.desks.get(session.key)
        looked = progress = time.monotonic()
        stopped: float | None = None
        last: ModelCall | None = None
        while True:
            outcome = seat.line.call("agent.wait", {"runId": run, "timeoutMs": LOOK_EVERY_MS})
            heard = self._hear(session, seat, endpoint)
            last, now, busy = heard[-1] if heard else last, time.monotonic(), bool(desk and desk.running)
            if not self._node.alive:
                raise RuntimeFault("GATEWAY_DIED", "the gateway dropped the node that runs the commands")
            if outcome.get("endedAt") or outcome["status"] not in ("timeout", "pending"):
                return outcome, last
            turn.deadline += 0 if busy else now - looked  # a wait for the provider is not the model's time
            looked, progress = now, now if heard or busy else progress
            if now - progress > self._timeout and not stopped:
                turn.fault = Fault(
                    "PROVIDER_UNREACHABLE", "no reply came from the gateway in time. --timeout allows more"
                )
            answered = last is not None and not last.tool_calls and not (last.error or turn.fault)
            if stopped is None and not answered and (turn.fault or not endpoint.goes_on()):
                stopped = now
                self.abort(session)
            elif stopped and now - stopped > STOPPING_SECONDS:
                raise turn.fault or RuntimeFault("GATEWAY_HUNG", "the gateway did not stop a turn when told to")

    def _hear(self, session: Session, seat: _Seat, endpoint: Endpoint) -> list[ModelCall]:
        calls = []
        for number, message in enumerate(self.transcript(session)):
            if (id := str((message.get("__openclaw") or {}).get("id") or number)) not in seat.heard:
                seat.heard.add(id)
                if message.get("role") == "assistant":
                    calls.append(replies.as_call(message))
                    endpoint.hear(calls[-1])
                elif replies.ran_elsewhere(message, self._node.id):
                    endpoint.turn.fault = node.unfit(f"it ran {message.get('toolName')} outside the audit's sandbox")
        return calls

    def transcript(self, session: Session) -> list[Json]:
        line = self._seats[session.key].line
        return replies.conversation(line.call("sessions.get", {"key": session.key, "limit": 100_000})["messages"])

    def abort(self, session: Session) -> None:
        """On the shared line, since the session's own may be in use by its turn."""
        with self._lock:
            usual = self._operator.patience
            sign_in.tidy(self._operator, "sessions.abort", {"key": session.key})
            self._operator.patience = usual
        if desk := self._node.desks.get(session.key):
            desk.stop()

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
        endpoint.turn.fault = Fault("GATEWAY_TURN_FAILED", f"the gateway could not finish a turn: {cause}")
