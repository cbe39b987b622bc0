"""OpenAI's Responses API. Nothing is stored there, so the reasoning travels with us, encrypted."""

from auditor.models.apis import shape
from auditor.models.chat import NATIVE, Json, text_of

FINISHES = {"max_output_tokens": "length", "content_filter": "content_filter"}
headers = shape.bearer


def path(model: str) -> str:
    return "responses"


def request(chat: Json, model: str, cap: int | None) -> Json:
    items = [item for message in chat["messages"] for item in _items(message)]
    body: Json = {"model": model, "input": items, "store": False, "include": ["reasoning.encrypted_content"]}
    # Strict is the default here, and would make the model fill in every optional argument.
    tools = [
        {"type": "function", "name": name, "description": description, "parameters": schema, "strict": False}
        for name, description, schema in shape.functions(chat)
    ]
    return body | ({"tools": tools} if tools else {}) | ({"max_output_tokens": cap} if cap else {})


def _items(message: Json) -> list[Json]:
    if NATIVE in message:
        return list(message[NATIVE])
    text = text_of(message)
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": text}]
    calls = [
        {"type": "function_call", "call_id": call["id"], **call["function"]} for call in message.get("tool_calls") or []
    ]
    return [*([{"role": message["role"], "content": text}] if text.strip() else []), *calls]


def reply(answer: Json) -> Json:
    if answer.get("error"):
        raise ValueError("the response failed")
    # Reasoning that is only an id refers to a store that we switched off.
    items = [item for item in answer["output"] if item["type"] != "reasoning" or item.get("encrypted_content")]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    text = "\n".join(part.get("text") or part.get("refusal") or "" for part in parts)
    calls = [(item["call_id"], item["name"], item["arguments"]) for item in items if item["type"] == "function_call"]
    reason = (answer.get("incomplete_details") or {}).get("reason")
    finish = "stop" if answer.get("status", "completed") == "completed" else FINISHES.get(str(reason), "error")
    used = answer.get("usage") or {}
    given = used.get("input_tokens_details") or {}
    usage = shape.usage(
        used.get("input_tokens"),
        used.get("output_tokens"),
        cached=given.get("cached_tokens"),
        written=given.get("cache_write_tokens"),
        reasoning=(used.get("output_tokens_details") or {}).get("reasoning_tokens"),
    )
    return shape.completion(answer.get("model"), text, calls, finish, items) | {"usage": usage}
