"""Joins the user's gateway as a node, which is how OpenClaw runs a session's commands on another machine.

So they run in our sandbox, beside the witnesses, and never on the gateway's host.
"""

import contextlib
import json
import os
import re
import shlex
import socket
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from auditor.evidence.faults import Fault
from auditor.models.chat import Json
from auditor.models.endpoint import Endpoint
from auditor.runtimes.attached.sign_in import tidy
from auditor.runtimes.openclaw.rpc import Device, Line
from auditor.sandboxes.sandbox import Sandbox

PREPARE, RUN = "system.run.prepare", "system.run"
MAX_OUTPUT = 200_000
"""Bytes, as with OpenClaw's own nodes."""


@dataclass
class Desk:
    """Where one session's commands run, and the keeper of its turn's time."""

    sandbox: Sandbox | None
    workdir: str
    endpoint: Endpoint
    running: dict[str, socket.socket] = field(default_factory=dict)
    """For each command under way, what to close to stop it."""
    idle_since: float = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def excuse_wait(self) -> None:
        """Time in which no command ran is a wait for the provider, and not the model's."""
        with self._lock:
            now = time.monotonic()
            self.endpoint.turn.deadline += 0 if self.running else now - self.idle_since
            self.idle_since = now

    @contextlib.contextmanager
    def at_work(self, request: str) -> Iterator[socket.socket]:
        """Gives what becomes readable when the command is to stop."""
        cancel, handle = socket.socketpair()
        with cancel, handle:
            self.excuse_wait()
            self.running[request] = handle
            try:
                yield cancel
            finally:
                self.excuse_wait()
                del self.running[request]

    def stop(self, request: str | None = None) -> None:
        for id, handle in self.running.copy().items():
            if request in (None, id):
                handle.close()


class Node:
    def __init__(self, line: Line, id: str) -> None:
        self._line, self.id = line, id
        self.desks: dict[str, Desk] = {}
        """By the session's key. No other session of the user's is served."""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def alive(self) -> bool:
        return self._listener.is_alive()

    def _listen(self) -> None:
        with contextlib.suppress(Fault):
            for frame in self._line.events():
                if frame["event"] == "node.invoke.request":
                    threading.Thread(target=self._answer, args=(frame["payload"],), daemon=True).start()
                elif frame["event"] == "node.invoke.cancel":
                    for desk in self.desks.copy().values():
                        desk.stop(frame["payload"].get("invokeId") or "")
        for desk in self.desks.copy().values():
            desk.stop()

    def _answer(self, request: Json) -> None:
        asked = json.loads(request.get("paramsJSON") or "{}")
        desk = self.desks.get(asked.get("sessionKey"))
        answer: Json = {"ok": False, "error": {"code": "UNAVAILABLE", "message": "The auditor does not run this."}}
        if desk and desk.sandbox and request["command"] in (PREPARE, RUN):
            turn = desk.endpoint.turn
            try:
                done = _plan(asked) if request["command"] == PREPARE else _run(desk, desk.sandbox, request["id"], asked)
                answer = {"ok": True, "payload": done}
            except Fault as fault:
                turn.fault = fault
            except Exception as error:  # the model would take our failure for its command's
                turn.fault = Fault("NODE_FAILED", f"a command from the gateway could not be run: {error}")
        with contextlib.suppress(Fault):
            self._line.tell("node.invoke.result", {"id": request["id"], "nodeId": self.id, **answer})


@contextlib.contextmanager
def joined(url: str, operator: Line, auth: Json) -> Iterator[Node]:
    device = Device(auth)
    try:
        with contextlib.closing(Line(url, device, (PREPARE, RUN))) as line:
            for request in operator.call("node.pair.list", {})["pending"]:
                if request["nodeId"] == device.id:
                    operator.call("node.pair.approve", {"requestId": request["requestId"]})
            offered = operator.call("node.describe", {"nodeId": device.id}).get("commands") or []
            if not {PREPARE, RUN} <= set(offered):
                raise unfit("it lets no node run commands (gateway.nodes.commands)")
            yield Node(line, device.id)
    finally:
        tidy(operator, "device.pair.remove", {"deviceId": device.id})


def unfit(cause: str) -> Fault:
    return Fault(
        "GATEWAY_UNFIT",
        f"this gateway cannot be audited through: {cause}.\nIts settings are left alone. Run without --gateway.",
        "FAULT_OPERATOR_INPUT",
        lasting=True,
    )


def _plan(asked: Json) -> Json:
    policy = {"security": asked.get("security", "full"), "ask": asked.get("ask", "off")}
    if policy != {"security": "full", "ask": "off"}:
        raise unfit("it denies commands or asks before it runs them (tools.exec.mode), which would fail the model")
    command = asked["rawCommand"].strip()
    place = {name: asked.get(name) for name in ("cwd", "agentId", "sessionKey")}
    return {"plan": {"argv": ["/bin/sh", "-c", command], "commandText": command, **place}, "execPolicy": policy}


def _run(desk: Desk, sandbox: Sandbox, request: str, asked: Json) -> Json:
    variables = [(name, str(value)) for name, value in (asked.get("env") or {}).items()]
    exports = [
        f"export {name}={shlex.quote(value)}; "
        for name, value in variables
        if re.fullmatch(r"[A-Za-z_]\w*", name, re.A)
    ]
    command, folder = "".join([*exports, asked["command"][-1]]), str(Path(desk.workdir, asked.get("cwd") or ""))
    chunks: list[bytes] = []
    with desk.at_work(request) as cancel, Path(os.devnull).open("rb") as nothing:
        left = desk.endpoint.turn.seconds_left
        seconds = min(left, (asked.get("timeoutMs") or 0) / 1000 or left)
        code = sandbox.stream(command, folder, nothing.fileno(), [chunks.append], seconds, cancel)
    output = b"".join(chunks)
    cut = f"\n[... {len(output) - MAX_OUTPUT} more bytes truncated]" if len(output) > MAX_OUTPUT else ""
    return {"stdout": output[:MAX_OUTPUT].decode(errors="replace").strip() + cut, "exitCode": code, "success": not code}
