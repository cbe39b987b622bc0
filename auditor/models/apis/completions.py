"""OpenAI's Chat Completions, with what other providers have added to it."""

import json

from auditor.models.apis import shape
from auditor.models.chat import NATIVE, Json

REASONING = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")
"""A server gets back those that it sent, and no other, since the strict ones refuse a field that they do not know."""
headers = shape.bearer


def path(model: str) -> str:
    return "chat/completions"


def request(chat: Json, model: str, cap: int | None) -> Json:
    body = {**chat, "model": model, "messages": [_restored(message) for message in chat["messages"]]}
    return body | {"max_tokens": cap} if cap else body


def _restored(message: Json) -> Json:
    message = dict(message)
    if native := message.pop(NATIVE, None):
        message |= native["message"]
        if message.get("tool_calls"):
            pairs = zip(message["tool_calls"], native["calls"], strict=True)
            message["tool_calls"] = [call | more for call, more in pairs]
    return message


def reply(answer: Json) -> Json:
    choice = answer["choices"][0]
    message = choice["message"]
    kept = _reasoning(message)
    if isinstance(message.get("content"), list):  # Mistral's thinking is a part of it
        kept["content"] = message["content"]
    native = {"message": kept, "calls": [_reasoning(call) for call in message.get("tool_calls") or []]}
    return answer | {"choices": [choice | {"message": message | {NATIVE: native}}]}


def _reasoning(holder: Json) -> Json:
    return {name: holder[name] for name in REASONING if holder.get(name) is not None}


def assembled(stream: str) -> Json:
    """One answer from a stream of server-sent events. One that broke off has no choices."""
    answer: Json = {}
    message: Json = {}
    calls: dict[object, Json] = {}
    finish = None
    events = [line.removeprefix("data:").strip() for line in stream.split("\n") if line.startswith("data:")]
    for chunk in (json.loads(event) for event in events if event not in ("", "[DONE]")):
        answer |= {name: chunk[name] for name in ("model", "usage", "error") if chunk.get(name)}
        for choice in (chunk.get("choices") or [])[:1]:
            finish = choice.get("finish_reason") or finish
            delta = dict(choice.get("delta") or {})
            for piece in delta.pop("tool_calls", None) or []:
                call = calls.setdefault(piece.get("index", len(calls)), {"function": {}})
                call |= {name: piece[name] for name in ("id", "extra_content") if piece.get(name)}
                _extend(call["function"], piece.get("function") or {})
            _extend(message, delta)
    if "error" in answer or not (finish or "[DONE]" in events):
        return answer
    return answer | {"choices": [{"message": message | {"tool_calls": list(calls.values())}, "finish_reason": finish}]}


def _extend(whole: Json, piece: Json) -> None:
    for name, value in piece.items():
        if value and name in whole and name not in ("role", "name") and isinstance(value, str | list):
            whole[name] += value
        elif value:
            whole[name] = value
