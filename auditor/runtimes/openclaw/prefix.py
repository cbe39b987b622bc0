"""Hides OpenClaw's prefix of MCP tools, so that a model meets the same tools on either runtime, and sets its clock."""

import re

from auditor.evidence.faults import RuntimeFault
from auditor.models.chat import Json
from auditor.models.endpoint import Stopped, Turn
from auditor.runtimes.openclaw.config import TOOL_SERVER
from auditor.runtimes.seam import Brief

PREFIX = f"{TOOL_SERVER}__"
_DATE = re.compile(r"^Current date: \S+\nTime zone: UTC$", re.MULTILINE)
_STAMP = re.compile(r"\A\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d UTC\]")


class Unprefixed:
    """Stands between the gateway and a session's endpoint."""

    def __init__(self, brief: Brief) -> None:
        assert brief.endpoint is not None
        self._brief, self._endpoint = brief, brief.endpoint
        self._names = {tool.name for tool in brief.tools}

    @property
    def turn(self) -> Turn:
        return self._endpoint.turn

    def complete(self, request: Json) -> Json:
        offered = {each["function"]["name"] for each in request.get("tools", [])}
        if offered != {PREFIX + name for name in self._names}:
            self.turn.fault = RuntimeFault("TOOLS_NOT_OFFERED", f"OpenClaw offered the tools {sorted(offered)}")
            raise Stopped
        messages = [self._plain(message) for message in request["messages"]]
        answer = self._endpoint.complete({"messages": messages, "tools": [tool.offer for tool in self._brief.tools]})
        for call in answer["message"].get("tool_calls", []):
            if call["function"]["name"] in self._names:
                call["function"]["name"] = PREFIX + call["function"]["name"]
        return answer

    def _plain(self, message: Json) -> Json:
        for call in message.get("tool_calls") or []:
            call["function"]["name"] = call["function"]["name"].removeprefix(PREFIX)
        text, clock = message.get("content"), self._brief.clock
        if message["role"] in ("system", "developer") and isinstance(text, str):
            text = text.replace(f"\n- {PREFIX}", "\n- ")
            if clock:
                text = _DATE.sub(f"Current date: {clock:%Y-%m-%d}\nTime zone: {clock:%Z}", text, 1)
        elif message["role"] == "user" and isinstance(text, str) and clock:
            text = _STAMP.sub(f"[{clock:%a %Y-%m-%d %H:%M %Z}]", text)
        return message | {"content": text}


def unprefixed(message: Json) -> Json:
    """A stored message, with its tools under their own names."""
    if "toolName" in message:
        return message | {"toolName": message["toolName"].removeprefix(PREFIX)}
    if message.get("role") != "assistant" or not isinstance(message.get("content"), list):
        return message
    parts = [
        part | {"name": part["name"].removeprefix(PREFIX)} if part.get("type") == "toolCall" else part
        for part in message["content"]
    ]
    return message | {"content": parts}
