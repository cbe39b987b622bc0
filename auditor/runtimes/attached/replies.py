"""What the gateway's stored messages say of the model's calls, which we did not see."""

import json
from collections.abc import Sequence

from auditor.evidence.calls import ModelCall, RequestedCall
from auditor.models.account import counted
from auditor.models.apis import shape
from auditor.models.chat import Json, text_of

FINISHES = {"toolUse": "tool_calls"}


def conversation(stored: Sequence[Json]) -> list[Json]:
    """Without reasoning, which no other runtime's log holds, and the notices that OpenClaw files as the model's."""
    return [
        message | {"content": [part for part in _parts(message) if part.get("type") != "thinking"]}
        if message.get("role") == "assistant"
        else message
        for message in stored
        if not (message.get("role") == "assistant" and message.get("provider") == "openclaw")
    ]


def _parts(message: Json) -> list[Json]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def as_call(message: Json) -> ModelCall:
    stop, used = message.get("stopReason"), message.get("usage") or {}
    failed = stop in ("error", "aborted")
    fresh, cached, written = (used.get(name) or 0 for name in ("input", "cacheRead", "cacheWrite"))
    prompt = fresh + cached + written
    # OpenClaw writes 0 for a count or a price that it does not know.
    usage = shape.usage(
        prompt, used.get("output"), cached=cached, written=written, reasoning=used.get("reasoningTokens")
    )
    cost = (used.get("cost") or {}).get("total") or None
    began, ended = message.get("timestamp"), (message.get("__openclaw") or {}).get("recordTimestampMs")
    return ModelCall(
        answered_by=None if failed else message.get("responseModel") or message.get("model"),
        text=text_of(message).encode(errors="replace").decode(),
        tool_calls=tuple(
            RequestedCall(name=part.get("name") or "unnamed", arguments=json.dumps(part.get("arguments")))
            for part in _parts(message)
            if part.get("type") == "toolCall"
        ),
        finish_reason=FINISHES.get(str(stop), stop),
        seconds=max(0, ended - began) / 1000 if began and ended else 0,
        error=(message.get("errorMessage") or stop) if failed else None,
        **counted(usage if prompt else None) | {"cost_usd": cost, "priced_by": cost and "the gateway"},
    )


def ran_elsewhere(message: Json, node: str) -> bool:
    """Whether a tool did its work on the gateway's side. A call that was refused ran nowhere."""
    details = message.get("details") or {}
    if message.get("role") != "toolResult" or details.get("nodeId") == node:
        return False
    return details.get("exitCode") is not None or not (message.get("isError") or details.get("status") == "error")
