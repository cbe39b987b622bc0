"""The reviewer and the executors as subagent sessions of a private gateway."""

import contextlib
import functools
import os
import re
import socket
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from auditor.evidence.calls import Role
from auditor.evidence.faults import Fault, RuntimeFault
from auditor.models import http
from auditor.models.chat import Json, text_of
from auditor.models.endpoint import Turn
from auditor.runtimes.openclaw import config, workdir
from auditor.runtimes.openclaw.gateway import Gateway
from auditor.runtimes.openclaw.mcp import ToolServer
from auditor.runtimes.openclaw.prefix import Unprefixed, unprefixed
from auditor.runtimes.openclaw.rpc import Rpc
from auditor.runtimes.seam import Brief, Session
from auditor.sandboxes.sandbox import Site
from auditor.sockets import UnixServer

OPERATOR = "agent:main:audit"
HOUSEKEEPING_SECONDS = 10
_SESSION = re.compile(r"^Runtime: agent=\S+ \| session=(\S+)", re.M)


class OpenClawRuntime:
    def __init__(self, model: str, site: Site, work: Path, private: Sequence[Path], tools: bool = False) -> None:
        """The gateway starts in the background, and the first call waits for it. `tools` allows `Brief.tools`."""
        self._briefs: dict[str, Brief] = {}
        self._boxed: Brief | None = None
        self._hooks: set[socket.socket] = set()
        self._hook_calls = 0
        self._idle: list[Rpc] = []
        self._lock = threading.Lock()
        self._ready = False
        folder = work / f"gw{uuid.uuid4().hex[:4]}"
        folder.mkdir()
        with contextlib.ExitStack() as stack:
            stack.callback(http.serve(self._route, folder / "model.sock").close)
            stack.callback(UnixServer(folder / "hook.sock", self._serve_hook).close)
            self._tools = ToolServer()
            if tools:
                stack.callback(UnixServer(folder / "tools.sock", self._tools.serve).close)
            # A plain name, since OpenClaw reads meaning into `/`, `@` and `:`.
            self._gateway = Gateway(folder, re.sub(r"[^\w.-]", "-", model), site, private, tools)
            stack.callback(self._gateway.close)
            self._stack = stack.pop_all()

    @contextlib.contextmanager
    def _line(self) -> Iterator[Rpc]:
        """A connection for one caller alone, since sessions may take turns at the same time."""
        with self._lock:
            if self._idle:
                rpc = self._idle.pop()
            else:
                rpc = self._gateway.connect(wait=not self._ready)
                self._stack.callback(rpc.close)
            if not self._ready:
                rpc.call("sessions.create", {"key": OPERATOR})
                self._ready = True
        try:
            yield rpc
        finally:
            self._idle.append(rpc)

    def spawn(self, role: Role, brief: Brief, parent: Session | None = None) -> Session:
        # OpenClaw gives tools by agent.
        agent = config.TOOL_AGENT if brief.tools else "executor" if brief.sandbox else "reviewer"
        if agent not in self._gateway.plan.agents:
            raise ValueError("this gateway was started without served tools")
        key, above = f"agent:{agent}:subagent:{uuid.uuid4()}", parent.key if parent else OPERATOR
        place = {"parentSessionKey": above, "spawnDepth": parent.depth + 1 if parent else 1}
        with self._line() as rpc:
            made = rpc.call("sessions.create", {"key": key, "agentId": agent, **place})
        self._briefs[key] = brief
        if brief.sandbox:
            self._boxed = brief
        own = self._gateway.plan.workdir
        if brief.sandbox and brief.workdir:
            workdir.link(brief.sandbox, own, brief.workdir)
        return Session(role, key, made["sessionId"], made["entry"]["spawnDepth"], above, brief.workdir or own)

    def _route(self, request: Json) -> http.Served | None:
        """OpenClaw names the session at the end of its first user message, after any text that we were given."""
        first: Json = next((each for each in request["messages"] if each["role"] == "user"), {})
        keys = _SESSION.findall(text_of(first))
        brief = self._briefs.get(keys[-1]) if keys else None
        if brief and brief.tools:
            self._tools.settle(brief)
            return Unprefixed(brief)
        return brief.endpoint if brief else None

    def send(self, session: Session, text: str) -> None:
        brief = self._briefs[session.key]
        assert brief.endpoint is not None
        turn = brief.endpoint.turn
        params: Json = {"sessionKey": session.key, "message": text, "idempotencyKey": str(uuid.uuid4())}
        if brief.instructions:
            params["extraSystemPrompt"] = brief.instructions
        with self._line() as rpc, self._tools.turn_of(brief):
            frame = rpc.request("agent", params | {"timeout": config.A_DAY}, self._watch(turn))
        if turn.fault or turn.ending != "replied":
            return  # we ended the turn, so the error that OpenClaw reports is our own
        payload = frame.get("payload") or {}
        # OpenClaw calls a turn an error when the model says nothing. That is the model's answer, not a fault.
        if not (turn.replies and not turn.replies[-1]) and not (frame["ok"] and payload.get("status") == "ok"):
            cause = (frame.get("error") or {}).get("message") or payload.get("summary") or payload.get("status")
            raise RuntimeFault("GATEWAY_TURN_FAILED", f"OpenClaw could not finish a turn: {cause}")
        # A key that the gateway has lost starts a new session in silence.
        ran_in = payload.get("result", {}).get("meta", {}).get("agentMeta", {}).get("sessionId")
        if ran_in and ran_in != session.id:
            raise RuntimeFault("SESSION_CHANGED", f"the turn ran in session {ran_in}, not {session.id}")

    def _watch(self, turn: Turn) -> Callable[[], bool]:
        progress = (0, 0)

        def at_work() -> bool:
            nonlocal progress
            before, progress = progress, (self._hook_calls, len(turn.replies))
            return before != progress or turn.waiting or bool(self._hooks)

        return at_work

    def _serve_hook(self, hook: socket.socket) -> None:
        with contextlib.ExitStack() as stack:
            size, streams, _, _ = socket.recv_fds(hook, 4, 3)
            for stream in streams:
                stack.callback(os.close, stream)
            brief = self._boxed
            if len(streams) != 3 or not (brief and brief.sandbox and brief.endpoint):
                return
            with hook.makefile("rb") as reader:
                command = os.fsdecode(reader.read(int.from_bytes(size, "big")))
            if brief.workdir:
                command = workdir.redirect(command, self._gateway.plan.workdir, brief.workdir)
            self._hook_calls += 1
            self._hooks.add(hook)
            stack.callback(self._hooks.discard, hook)
            turn = brief.endpoint.turn
            sinks = [functools.partial(_write_all, stream) for stream in streams[1:]]
            seconds = max(turn.seconds_left, HOUSEKEEPING_SECONDS)
            try:
                code = brief.sandbox.stream(command, "/", streams[0], sinks, seconds, cancel=hook)
                hook.sendall(bytes([code]))
            except Fault as fault:
                turn.fault = fault

    def transcript(self, session: Session) -> list[Json]:
        with self._line() as rpc:
            messages: list[Json] = rpc.call("sessions.get", {"key": session.key, "limit": 100_000})["messages"]
        return [unprefixed(each) for each in messages] if self._briefs[session.key].tools else messages

    def abort(self, session: Session) -> None:
        with self._line() as rpc:
            usual, rpc.patience = rpc.patience, HOUSEKEEPING_SECONDS  # Ctrl-C must not wait on a hung gateway
            try:
                rpc.request("sessions.abort", {"key": session.key})
            finally:
                rpc.patience = usual

    def close(self) -> None:
        self._stack.close()


def _write_all(stream: int, data: bytes) -> None:
    while data:
        data = data[os.write(stream, data) :]
