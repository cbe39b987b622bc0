"""What the modules for each API share."""

import json
from collections.abc import Iterable, Sequence
from typing import Protocol

from auditor.models.chat import NATIVE, Json, text_of

SYSTEM = ("system", "developer")
BLANK = "(empty)"
"""Stands for a message with no text, which these APIs refuse."""


class Api(Protocol):
    def path(self, model: str) -> str: ...

    def headers(self, key: str | None) -> dict[str, str]: ...

    def request(self, chat: Json, model: str, cap: int | None) -> Json:
        """An assistant's message may hold, as NATIVE, what `reply` put there."""

    def reply(self, answer: Json) -> Json:
        """A chat completion. Raises one of MALFORMED for what is no reply."""


def bearer(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def system_text(messages: Sequence[Json]) -> str:
    return "\n\n".join(text_of(message) for message in messages if message["role"] in SYSTEM)


def filled(message: Json) -> str:
    text = text_of(message)
    return text if text.strip() else BLANK


def functions(chat: Json) -> list[tuple[str, str, Json]]:
    """Each tool's name, description and schema."""
    return [
        (each["name"], each.get("description") or "", each.get("parameters") or {"type": "object", "properties": {}})
        for each in (tool["function"] for tool in chat.get("tools") or [])
    ]


def calls_of(message: Json) -> list[tuple[str, str, Json]]:
    """Each call's id, name and arguments."""
    return [
        (call["id"], call["function"]["name"], json.loads(call["function"]["arguments"] or "{}"))
        for call in message.get("tool_calls") or []
    ]


def alternating(turns: Iterable[tuple[str, list[Json]]], field: str) -> list[Json]:
    """Neighbours of one role become one turn, so that the results of parallel calls arrive together."""
    merged: list[Json] = []
    for role, pieces in turns:
        if merged and merged[-1]["role"] == role:
            merged[-1][field] += pieces
        elif pieces:
            merged.append({"role": role, field: list(pieces)})
    return merged


def completion(
    model: object, text: str, calls: Iterable[tuple[object, object, object]], finish: object, native: object
) -> Json:
    made = [{"id": id, "function": {"name": name, "arguments": arguments}} for id, name, arguments in calls]
    message = {"role": "assistant", "content": text, "tool_calls": made, NATIVE: native}
    finish = "tool_calls" if made and finish == "stop" else finish
    return {"model": model, "choices": [{"message": message, "finish_reason": finish}]}


def usage(prompt: object, output: object, *, cached: object, written: object = None, reasoning: object) -> Json:
    return {
        "prompt_tokens": prompt,
        "completion_tokens": output,
        "prompt_tokens_details": {"cached_tokens": cached, "cache_write_tokens": written},
        "completion_tokens_details": {"reasoning_tokens": reasoning},
    }
