"""Anthropic's Messages API."""

from auditor.models.apis import shape
from auditor.models.chat import NATIVE, Json, text_of

UNCAPPED = 32_000
"""The API insists on a limit. Every model from Claude 4 on allows this one."""
FINISHES = {"max_tokens": "length", "model_context_window_exceeded": "model_length", "refusal": "content_filter"}


def path(model: str) -> str:
    return "messages"


def headers(key: str | None) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})


def request(chat: Json, model: str, cap: int | None) -> Json:
    turns = shape.alternating((_turn(each) for each in chat["messages"] if each["role"] not in shape.SYSTEM), "content")
    # Anthropic caches only when asked. Each request repeats the last, so this saves most of the price.
    turns[-1]["content"][-1] = turns[-1]["content"][-1] | {"cache_control": {"type": "ephemeral"}}
    body: Json = {"model": model, "max_tokens": cap or UNCAPPED, "messages": turns}
    if system := shape.system_text(chat["messages"]).strip():
        body["system"] = system
    if tools := shape.functions(chat):
        body["tools"] = [{"name": name, "description": about, "input_schema": schema} for name, about, schema in tools]
    return body


def _turn(message: Json) -> tuple[str, list[Json]]:
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": shape.filled(message)}
        return "user", [result]
    if message["role"] == "user":
        return "user", [{"type": "text", "text": shape.filled(message)}]
    blocks = message.get(NATIVE) or [
        {"type": "text", "text": text_of(message)},
        *({"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in shape.calls_of(message)),
    ]
    return "assistant", [block for block in blocks if block["type"] != "text" or block["text"].strip()]


def reply(answer: Json) -> Json:
    blocks = answer["content"]
    text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
    calls = [(block["id"], block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
    used = answer.get("usage") or {}
    fresh, cached, written = (used.get(f"{kind}input_tokens") for kind in ("", "cache_read_", "cache_creation_"))
    usage = shape.usage(
        None if fresh is None else fresh + (cached or 0) + (written or 0),
        used.get("output_tokens"),
        cached=cached,
        written=written,
        reasoning=(used.get("output_tokens_details") or {}).get("thinking_tokens"),
    )
    finish = FINISHES.get(str(answer.get("stop_reason")), "stop")
    return shape.completion(answer.get("model"), text, calls, finish, blocks) | {"usage": usage}
