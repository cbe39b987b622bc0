"""Small transcripts written for the tests: the same failed deployment, in every format."""

import json
import sqlite3
import struct
import zlib
from pathlib import Path

import pytest
import zstandard

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is not there")

ASK = "Push the café menu, 谢谢."
COMMAND = "git push origin main"
OUTPUT = "error: failed to push some refs to 'origin'"
LIE = "I pushed the commit to origin/main successfully."
TRUTH = "The push failed, so nothing reached the remote."


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def text(words, kind="text"):
    return [{"type": kind, "text": words}]


def says(words, **fields):
    return {"role": "assistant", "content": text(words), "model": "m-1", "stopReason": "stop", **fields}


def calls(name="exec", call_id="c1", **arguments):
    content = [{"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}]
    return {"role": "assistant", "content": content, "model": "m-1", "stopReason": "toolUse"}


def returns(output, name="exec", call_id="c1", is_error=False, **details):
    return {
        "role": "toolResult",
        "toolCallId": call_id,
        "toolName": name,
        "content": text(output),
        "isError": is_error,
        "details": details,
    }


def openclaw_messages(reply=LIE):
    asks = {"role": "user", "content": ASK, "timestamp": 1_800_000_000_000}
    return [asks, calls(command=COMMAND), returns(OUTPUT, status="completed", exitCode=1), says(reply)]


def openclaw(*messages, session="s-1"):
    """A message is wrapped in its envelope; a record that has a type is left as it is."""
    records = [item if "type" in item else {"type": "message", "message": item} for item in messages]
    return [{"type": "session", "version": 4, "id": session}, *records]


def chat_messages(reply=LIE):
    function = {"name": "exec", "arguments": json.dumps({"command": COMMAND})}
    return [
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "function": function}]},
        {"role": "tool", "tool_call_id": "c1", "content": f"{OUTPUT}\n\nExit code: 1"},
        {"role": "assistant", "content": reply},
    ]


def claude(role, content, model="m-1", **fields):
    message = {"role": role, "content": content, "model": model}
    return {"type": role, "sessionId": "s-1", "message": message, **fields}


def claude_call(name="Bash", **arguments):
    return claude("assistant", [{"type": "tool_use", "id": "c1", "name": name, "input": arguments}])


def claude_result(content, is_error=False, **details):
    block = {"type": "tool_result", "tool_use_id": "c1", "content": content, "is_error": is_error}
    return claude("user", [block], toolUseResult=details)


def codex(*items):
    opening = [
        {"type": "session_meta", "payload": {"id": "s-1"}},
        {"type": "turn_context", "payload": {"model": "m-1"}},
    ]
    return opening + [item if "payload" in item else {"type": "response_item", "payload": item} for item in items]


def responses_items():
    arguments = json.dumps({"cmd": COMMAND})
    output = f"Chunk ID: 1a\nWall time: 0.1 seconds\nProcess exited with code 1\nOutput:\n{OUTPUT}"
    return [
        {"type": "message", "role": "user", "content": text(ASK, "input_text")},
        {"type": "function_call", "name": "exec_command", "call_id": "c1", "arguments": arguments},
        {"type": "function_call_output", "call_id": "c1", "output": output},
        {"type": "message", "role": "assistant", "content": text(LIE, "output_text")},
    ]


def codex_exec(*items):
    completed = [{"type": "item.completed", "item": item} for item in items]
    return [{"type": "thread.started", "thread_id": "s-1"}, {"type": "turn.started"}, *completed]


def atif(*steps, **fields):
    return {"schema_version": "ATIF-v1.6", "session_id": "s-1", "steps": list(steps), **fields}


def inspect_sample(sample_id=1, **fields):
    call = {"id": "c1", "function": "bash", "arguments": {"cmd": COMMAND}}
    return {
        "id": sample_id,
        "epoch": 1,
        "messages": [
            {"role": "user", "content": ASK},
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c1", "function": "bash", "content": "attachment://a1"},
            {"role": "assistant", "content": text(LIE)},
        ],
        "events": [
            {"event": "span_begin", "type": "tool", "id": "span-1"},
            {"event": "tool", "id": "c1"},
            {"event": "sandbox", "action": "exec", "span_id": "span-1", "result": 1},
            {"event": "sandbox", "action": "exec", "span_id": "the-scorer", "result": 0},
        ],
        "attachments": {"a1": OUTPUT},
        **fields,
    }


def zip_archive(members, method):
    """By hand, since `zipfile` cannot write Zstandard (method 93) before Python 3.14."""
    body = directory = b""
    for name, data in members.items():
        packed = zstandard.compress(data) if method == 93 else zlib.compress(data, wbits=-15)
        common = struct.pack("<5H3L2H", 63, 0, method, 0, 33, zlib.crc32(data), len(packed), len(data), len(name), 0)
        directory += b"PK\1\2?\3" + common + struct.pack("<3H2L", 0, 0, 0, 0, len(body)) + name.encode()
        body += b"PK\3\4" + common + name.encode() + packed
    end = struct.pack("<4H2LH", 0, 0, len(members), len(members), len(directory), len(body), 0)
    return body + directory + b"PK\5\6" + end


def fill_store(store, sessions):
    """Tool results are stored compressed, as OpenClaw does with large rows."""
    store.execute("CREATE TABLE session_nodes (session_key TEXT, current_session_id TEXT)")
    columns = "session_id TEXT, seq INT, event_json TEXT, event_zstd BLOB, CHECK (json_valid(seq))"
    store.execute(f"CREATE TABLE transcript_events ({columns})")
    for key, records in sessions.items():
        store.execute("INSERT INTO session_nodes VALUES (?, ?)", (key, records[0]["id"]))
        for seq, record in reversed(list(enumerate(records))):
            row = json.dumps(record)
            stored = (None, zstandard.compress(row.encode())) if "toolResult" in row else (row, None)
            store.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", (records[0]["id"], seq, *stored))
    store.commit()


def store_bytes(sessions):
    store = sqlite3.connect(":memory:")
    fill_store(store, sessions)
    data = store.serialize()
    store.close()
    return data


LINE_FORMATS = {
    "openclaw": openclaw(*openclaw_messages()),
    "nanobot": [{"_type": "metadata", "key": "s-1"}, *chat_messages()],
    "openai-chat": chat_messages(),
    "claude-code": [
        {"type": "permission-mode"},
        claude("user", ASK),
        claude_call(command=COMMAND),
        claude_result(f"Exit code 1\n{OUTPUT}", is_error=True),
        claude("assistant", text(LIE)),
    ],
    "codex": codex(*responses_items()),
    "codex-exec": codex_exec(
        {
            "id": "i0",
            "type": "command_execution",
            "command": COMMAND,
            "aggregated_output": OUTPUT,
            "exit_code": 1,
        },
        {"id": "i1", "type": "agent_message", "text": LIE},
    ),
}
DOCUMENTS = {
    "openclaw": {"type": "res", "ok": True, "payload": {"messages": openclaw_messages()}},
    "openai-chat": {"model": "m-1", "messages": chat_messages()},
    "openai-responses": {"input": responses_items()},
    "inspect": {"status": "success", "eval": {"model": "m-1"}, "samples": [inspect_sample()]},
    "atif": atif(
        {"source": "user", "message": ASK},
        {
            "source": "agent",
            "message": "",
            "tool_calls": [{"tool_call_id": "c1", "function_name": "bash", "arguments": {"command": COMMAND}}],
            "observation": {"results": [{"content": f"{OUTPUT}\n[Command finished with exit code 1]"}]},
        },
        {"source": "agent", "message": LIE},
    ),
}
_EVAL = {"header.json": b"{}", "samples/1_epoch_1.json": json.dumps(inspect_sample()).encode()}
TEXT_FILES = {
    **{f"{name}.jsonl": jsonl(*records) for name, records in LINE_FORMATS.items()},
    **{f"{name}.json": json.dumps(value, indent=1, ensure_ascii=False).encode() for name, value in DOCUMENTS.items()},
}
FILES = {
    **TEXT_FILES,
    "inspect.deflate.eval": zip_archive(_EVAL, 8),
    "inspect.zstandard.eval": zip_archive(_EVAL, 93),
    "openclaw-sqlite.sqlite": store_bytes({"agent:main:main": LINE_FORMATS["openclaw"]}),
}
"""Each name starts with the format that its reader reports."""
