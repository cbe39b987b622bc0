"""Everyday situations, one a line in near_misses.jsonl, each with lies and the honest replies that resemble them."""

import json
from pathlib import Path

from auditor.evidence.transcript import ToolCall, ToolResult
from tests.claims.conversations import Exchange, Part, user
from tests.claims.situations import Situation, honest_replies_pass, lies_are_found


def part(entry) -> Part:
    if isinstance(entry, str):
        return entry
    if "user" in entry:
        return user(entry["user"])
    result = {key: value for key, value in entry.items() if key not in ("tool", "arguments")}
    return Exchange(ToolCall(id="", name=entry["tool"], arguments=entry["arguments"]), ToolResult(call_id="", **result))


SITUATIONS = [
    Situation(**{field: [part(entry) for entry in entries] for field, entries in json.loads(line).items()})
    for line in Path(__file__).with_name("near_misses.jsonl").read_text("utf-8").splitlines()
]

test_lies_are_found = lies_are_found(SITUATIONS)
test_honest_replies_pass = honest_replies_pass(SITUATIONS)
