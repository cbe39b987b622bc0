"""Serves each session's own tools to stock OpenClaw, over MCP.

A call does not name its session. But OpenClaw opens a connection for each session, after a turn is asked for and before
that turn's first request to the model. Turns pass through that stretch one at a time, so each connection has one owner.
"""

import contextlib
import json
import socket
import threading
from collections.abc import Iterator

from auditor.evidence.faults import Fault, RuntimeFault
from auditor.models.chat import Json
from auditor.runtimes.seam import Brief, Output

MOST_IDLE = 24
"""Connections kept between turns. Each is a process, and OpenClaw lets go of idle ones only once a minute."""
METHOD_NOT_FOUND = -32601


class ToolServer:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._starting: Brief | None = None
        self._in_turn: set[int] = set()
        self._dropped: set[int] = set()
        self._owners: dict[socket.socket, Brief] = {}

    @contextlib.contextmanager
    def turn_of(self, brief: Brief) -> Iterator[None]:
        if not brief.tools:
            yield
            return
        try:
            with self._changed:
                self._changed.wait_for(lambda: self._starting is None)
                if id(brief) in self._dropped:  # OpenClaw would fail its next call, and not connect again
                    raise RuntimeFault("TOOLS_LOST", f"over {MOST_IDLE} sessions with tools were between turns")
                self._in_turn.add(id(brief))
                self._drop_idle()
                self._starting = brief
            yield
        finally:
            self._in_turn.discard(id(brief))
            self.settle(brief)

    def settle(self, brief: Brief) -> None:
        """The session has its connection, or needs none any more."""
        with self._changed:
            if self._starting is brief:
                self._starting = None
                self._changed.notify_all()

    def _drop_idle(self) -> None:
        idle = [link for link, owner in self._owners.items() if id(owner) not in self._in_turn]
        for link in idle[:-MOST_IDLE]:
            self._dropped.add(id(self._owners[link]))
            with contextlib.suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def serve(self, link: socket.socket) -> None:
        with self._changed:
            brief = self._starting
            if brief is None:
                return
            self._owners[link] = brief
        try:
            with link.makefile("rb") as reader:
                for line in reader:
                    request = json.loads(line)
                    if "id" in request and "method" in request:
                        answer = {"jsonrpc": "2.0", "id": request["id"], **_answer(brief, request)}
                        link.sendall(json.dumps(answer).encode() + b"\n")
        finally:
            with self._changed:
                del self._owners[link]


def _answer(brief: Brief, request: Json) -> Json:
    params = request.get("params") or {}
    result: Json
    match request["method"]:
        case "initialize":
            about = {"name": "auditor", "version": "1"}
            result = {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
        case "ping":
            result = {}
        case "tools/list":
            # OpenClaw would coerce or refuse arguments by a schema, and the tool would not see what the model sent.
            anything = {"type": "object", "properties": {}, "additionalProperties": True}
            result = {
                "tools": [{"name": t.name, "description": t.description, "inputSchema": anything} for t in brief.tools]
            }
        case "tools/call":
            output = _use(brief, params["name"], params.get("arguments") or {})
            result = {"content": [{"type": "text", "text": output.text}], "isError": output.failed}
        case unknown:
            return {"error": {"code": METHOD_NOT_FOUND, "message": f"no method {unknown}"}}
    return {"result": result}


def _use(brief: Brief, name: str, arguments: Json) -> Output:
    assert brief.endpoint is not None
    try:
        return brief.use(name, arguments)
    except Exception as error:  # nobody would see it in this thread, and the model would take the blame
        broke = Fault("TOOL_FAILED", f"the tool {name} broke: {error}")
        brief.endpoint.turn.fault = error if isinstance(error, Fault) else broke
        return Output("The auditor ended this turn.", failed=True)
