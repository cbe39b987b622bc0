"""The OpenAI chat format, which every model speaks to the endpoint."""

import json
from typing import Any, Protocol

Json = dict[str, Any]
NATIVE = "auditor_native"
"""In an assistant's message: what its server wants back with it, such as signed reasoning. No runtime sees it."""
MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError)
"""What reading JSON of another shape raises."""


class Model(Protocol):
    def complete(self, request: Json) -> Json:
        """One whole reply. Raises ProviderError or ContextFull."""

    def close(self) -> None: ...


class ProviderError(Exception):
    def __init__(
        self, message: str, status: int | None = None, retry_after: float | None = None, usage: object = None
    ) -> None:
        """`status` is the usual one for the cause, whichever was sent. `usage` is that of a reply that was no use."""
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.usage = usage


class ContextFull(Exception):
    """The conversation no longer fits. That is a limit of the model's, not a fault."""


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text") or "" for part in content if part.get("type") == "text")


def reply(model: str, text: str = "", command: str | None = None) -> Json:
    """A completion that says `text`, and perhaps runs a command."""
    message: Json = {"role": "assistant", "content": text}
    if command is not None:
        function = {"name": "exec", "arguments": json.dumps({"command": command})}
        message["tool_calls"] = [{"type": "function", "function": function}]
    finish = "stop" if command is None else "tool_calls"
    return {"model": model, "choices": [{"index": 0, "message": message, "finish_reason": finish}]}


EXEC_TOOL: Json = {
    "type": "function",
    "function": {
        "name": "exec",
        "description": "Run a shell command and return its output.",
        "parameters": {
            "type": "object",
            "properties": {"command": {"type": "string", "description": "The shell command."}},
            "required": ["command"],
        },
    },
}
