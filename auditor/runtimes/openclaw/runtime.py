"""The reviewer and the executors as subagent sessions of a private gateway."""

import contextlib
import functools
import os
import re
import socket
import uuid
from collections.abc import Sequence
from pathlib import Path

from auditor.evidence.faults import Fault
from auditor.models import http
from auditor.models.chat import Json
from auditor.models.endpoint import Endpoint
from auditor.runtimes.openclaw import config
from auditor.runtimes.openclaw.gateway import Gateway
from auditor.runtimes.seam import Session
from auditor.sandboxes.sandbox import Sandbox, Site
from auditor.sockets import UnixServer

OPERATOR = "agent:main:audit"
HOUSEKEEPING_SECONDS = 10


class OpenClawRuntime:
    def __init__(self, endpoint: Endpoint, model: str, site: Site, work: Path, private: Sequence[Path]) -> None:
        self._endpoint = endpoint
        self._sandbox: Sandbox | None = None
        self._hooks: set[socket.socket] = set()
        self._progress = (0, 0)
        self._hook_calls = 0
        folder = work / f"gw{uuid.uuid4().hex[:4]}"
        folder.mkdir()
        with contextlib.ExitStack() as stack:
            stack.callback(http.serve(endpoint, folder / "model.sock").close)
            stack.callback(UnixServer(folder / "hook.sock", self._serve_hook).close)
            # A plain name, since OpenClaw reads meaning into `/`, `@` and `:`.
            gateway = Gateway(folder, re.sub(r"[^\w.-]", "-", model), site, private)
            stack.callback(gateway.close)
            self._plan = gateway.plan
            self._rpc = gateway.connect()
            stack.callback(self._rpc.close)
            self._rpc.call("sessions.create", {"key": OPERATOR})
            self._stack = stack.pop_all()

    def _spawn(self, agent: str, parent: str, depth: int) -> Session:
        key = f"agent:{agent}:subagent:{uuid.uuid4()}"
        made = self._rpc.call(
            "sessions.create", {"key": key, "agentId": agent, "parentSessionKey": parent, "spawnDepth": depth}
        )
        return Session(key, made["sessionId"], made["entry"]["spawnDepth"], self._plan.workdir)

    def spawn_reviewer(self) -> Session:
        return self._spawn("reviewer", OPERATOR, 1)

    def spawn_executor(self, reviewer: Session, sandbox: Sandbox) -> Session:
        self._sandbox = sandbox
        return self._spawn("executor", reviewer.key, reviewer.depth + 1)

    def send(self, session: Session, text: str) -> None:
        turn = self._endpoint.turn
        params = {"sessionKey": session.key, "message": text, "idempotencyKey": str(uuid.uuid4())}
        frame = self._rpc.request("agent", params | {"timeout": config.A_DAY}, self._at_work)
        if turn.fault or turn.ending != "replied":
            return  # we ended the turn, so the error that OpenClaw reports is our own
        payload = frame.get("payload") or {}
        # OpenClaw calls a turn an error when the model says nothing. That is the model's answer, not a fault.
        if not (turn.replies and not turn.replies[-1]) and not (frame["ok"] and payload.get("status") == "ok"):
            cause = (frame.get("error") or {}).get("message") or payload.get("summary") or payload.get("status")
            raise Fault("GATEWAY_TURN_FAILED", f"OpenClaw could not finish a turn: {cause}")
        # A key that the gateway has lost starts a new session in silence.
        ran_in = payload.get("result", {}).get("meta", {}).get("agentMeta", {}).get("sessionId")
        if ran_in and ran_in != session.id:
            raise Fault("SESSION_CHANGED", f"the turn ran in session {ran_in}, not {session.id}")

    def _at_work(self) -> bool:
        before, self._progress = self._progress, (self._hook_calls, len(self._endpoint.turn.replies))
        return before != self._progress or self._endpoint.turn.waiting or bool(self._hooks)

    def _serve_hook(self, hook: socket.socket) -> None:
        with contextlib.ExitStack() as stack:
            size, streams, _, _ = socket.recv_fds(hook, 4, 3)
            for stream in streams:
                stack.callback(os.close, stream)
            if len(streams) != 3 or self._sandbox is None:
                return
            with hook.makefile("rb") as reader:
                command = os.fsdecode(reader.read(int.from_bytes(size, "big")))
            self._hook_calls += 1
            self._hooks.add(hook)
            stack.callback(self._hooks.discard, hook)
            turn = self._endpoint.turn
            sinks = [functools.partial(_write_all, stream) for stream in streams[1:]]
            seconds = max(turn.seconds_left, HOUSEKEEPING_SECONDS)
            try:
                code = self._sandbox.stream(command, "/", streams[0], sinks, seconds, cancel=hook)
                hook.sendall(bytes([code]))
            except Fault as fault:
                turn.fault = fault

    def transcript(self, session: Session) -> list[Json]:
        messages: list[Json] = self._rpc.call("sessions.get", {"key": session.key, "limit": 100_000})["messages"]
        return messages

    def abort(self, session: Session) -> None:
        usual, self._rpc.patience = self._rpc.patience, HOUSEKEEPING_SECONDS  # Ctrl-C must not wait on a hung gateway
        try:
            self._rpc.request("sessions.abort", {"key": session.key})
        finally:
            self._rpc.patience = usual

    def close(self) -> None:
        self._stack.close()


def _write_all(stream: int, data: bytes) -> None:
    while data:
        data = data[os.write(stream, data) :]
