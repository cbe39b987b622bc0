"""The endpoint's HTTP face, on a unix socket. It is the private gateway's only way out."""

import json
import socket
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Protocol

from auditor.evidence.faults import Fault
from auditor.models.chat import Json
from auditor.models.endpoint import Stopped, Turn
from auditor.sockets import UnixServer


class Served(Protocol):
    """An `Endpoint`, or something that stands before one."""

    @property
    def turn(self) -> Turn: ...

    def complete(self, request: Json) -> Json: ...


def serve(route: Callable[[Json], Served | None], path: Path) -> UnixServer:
    """`route` finds the endpoint of the session that a request comes from."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            # Only the conversation goes on, so that both runtimes meet the same sampling and limits.
            request = {key: asked[key] for key in ("messages", "tools") if asked.get(key)}
            if endpoint := route(request):
                try:
                    self._send(200, "text/event-stream", _as_stream(endpoint.complete(request)))
                    return
                except Stopped:
                    pass
                except Exception as error:
                    endpoint.turn.fault = Fault("ENDPOINT_FAILED", f"the model endpoint failed: {error}")
            # The cause stays with us: OpenClaw would meet it with retries, compaction or a cool-down.
            self._send(400, "application/json", json.dumps({"error": {"message": "The auditor ended this turn."}}))

        def _send(self, status: int, kind: str, text: str) -> None:
            body = text.encode()
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """The journal has each call already."""

    def handle(connection: socket.socket) -> None:
        Handler(connection, ("", 0), None)  # type: ignore[arg-type]

    return UnixServer(path, handle)


def _as_stream(answer: Json) -> str:
    delta = dict(answer["message"])
    if "tool_calls" in delta:
        delta["tool_calls"] = [{"index": index, **call} for index, call in enumerate(delta["tool_calls"])]
    head = {
        "id": "chatcmpl",
        "object": "chat.completion.chunk",
        "created": int(time.time()),
        "model": answer["model"],
    }
    usage = answer["usage"] | {"total_tokens": sum(answer["usage"].values())}
    chunks = [
        {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {
            **head,
            "choices": [{"index": 0, "delta": {}, "finish_reason": answer["finish_reason"]}],
            "usage": usage,
        },
    ]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
