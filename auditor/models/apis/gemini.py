"""Google's Gemini API, `generateContent`."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from auditor.models.apis import shape
from auditor.models.chat import NATIVE, Json, text_of

UNSIGNED = "skip_thought_signature_validator"
"""Google's own word for a call in the history that has no signature."""
FINISHES = {"STOP": "stop", "MAX_TOKENS": "length"}
BOTCHED = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "OTHER")


def path(model: str) -> str:
    return f"models/{quote(model.removeprefix('models/'), safe='')}:generateContent"


def headers(key: str | None) -> dict[str, str]:
    return {"x-goog-api-key": key} if key else {}


def request(chat: Json, model: str, cap: int | None) -> Json:
    body: Json = {"contents": shape.alternating(_turns(chat["messages"]), "parts")}
    if system := shape.system_text(chat["messages"]).strip():
        body["systemInstruction"] = {"parts": [{"text": system}]}
    # `parameters` takes only a part of OpenAPI's schema, and refuses the rest.
    declared = [
        {"name": name, "description": description, "parametersJsonSchema": schema}
        for name, description, schema in shape.functions(chat)
    ]
    if declared:
        body["tools"] = [{"functionDeclarations": declared}]
    return body | {"generationConfig": {"maxOutputTokens": cap}} if cap else body


def _turns(messages: Sequence[Json]) -> Iterator[tuple[str, list[Json]]]:
    """A result goes by its function's name, and by an id only if the model gave the call one."""
    called: dict[str, Json] = {}
    for message in messages:
        if message["role"] == "user":
            yield "user", [{"text": shape.filled(message)}]
        elif message["role"] == "tool":
            result = called[message["tool_call_id"]] | {"response": {"output": text_of(message)}}
            yield "user", [{"functionResponse": result}]
        elif message["role"] == "assistant":
            parts = message.get(NATIVE) or _unsigned(message)
            calls = [part["functionCall"] for part in parts if "functionCall" in part]
            for ours, theirs in zip(message.get("tool_calls") or [], calls, strict=True):
                called[ours["id"]] = {name: theirs[name] for name in ("name", "id") if name in theirs}
            yield "model", parts


def _unsigned(message: Json) -> list[Json]:
    text = text_of(message)
    calls: list[Json] = [
        {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": UNSIGNED}
        for _, name, arguments in shape.calls_of(message)
    ]
    return [{"text": text}, *calls] if text.strip() else calls


def reply(answer: Json) -> Json:
    blocked = (answer.get("promptFeedback") or {}).get("blockReason")
    candidate: Json = {"finishReason": "SAFETY"} if blocked else answer["candidates"][0]
    parts = (candidate.get("content") or {}).get("parts") or []
    text = "".join(part.get("text") or "" for part in parts if not part.get("thought"))
    made = [part["functionCall"] for part in parts if "functionCall" in part]
    calls = [(call.get("id"), call["name"], call.get("args")) for call in made]
    reason = candidate.get("finishReason") or "STOP"
    finish = FINISHES.get(reason) or ("error" if reason in BOTCHED else "content_filter")
    used = answer.get("usageMetadata") or {}
    prompt, thoughts = used.get("promptTokenCount"), used.get("thoughtsTokenCount")
    output = None if prompt is None else (used.get("candidatesTokenCount") or 0) + (thoughts or 0)  # 0 is left out
    usage = shape.usage(prompt, output, cached=used.get("cachedContentTokenCount"), reasoning=thoughts)
    return shape.completion(answer.get("modelVersion"), text, calls, finish, parts) | {"usage": usage}
