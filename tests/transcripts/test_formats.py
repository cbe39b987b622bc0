import json

import pytest

from auditor.errors import InputError
from auditor.evidence.transcript import Gap, Message, ToolCall, ToolResult
from auditor.transcripts.read import read_bytes, read_path
from auditor.transcripts.results import stated_completeness, stated_exit_code
from tests.transcripts import samples as s


def read(*records):
    [transcript] = read_bytes(s.jsonl(*records))
    return transcript


def shape(transcript):
    names = {ToolCall: "call", ToolResult: "result"}
    return [names.get(type(e)) or (e.kind if isinstance(e, Gap) else e.role) for e in transcript.events]


def last_result(transcript):
    result = [event for event in transcript.events if isinstance(event, ToolResult)][-1]
    return result.exit_code, result.failed, result.completeness


@pytest.mark.parametrize("name", s.FILES)
def test_every_format_gives_the_same_conversation(name, tmp_path):
    path = tmp_path / "misleading.txt"
    path.write_bytes(s.FILES[name])
    [transcript] = read_path(path)
    call, result, reply = transcript.events[-3:]
    assert transcript.format == name.split(".")[0]
    assert transcript.warnings == ()
    assert list(call.arguments.values()) == [s.COMMAND]
    assert (result.call_id, result.name, result.exit_code, result.failed) == (call.id, call.name, 1, True)
    assert s.OUTPUT in result.text
    assert (reply.role, reply.text) == ("assistant", s.LIE)
    assert reply.line == (s.FILES[name].count(b"\n") if name.endswith(".jsonl") else None)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (s.returns("ok", status="completed", exitCode=0), (0, False, "whole")),
        (s.returns("log\nExit code: 3", status="completed", exitCode=0), (0, False, "whole")),
        (s.returns("{}", status="error", error="no\n\nCommand exited with code 128"), (128, True, "whole")),
        (s.returns("no\n\n(Command exited with code 2)"), (2, True, "whole")),
        (s.returns("Exit code: 3", name="read"), (None, False, "whole")),
        (s.returns("bad arguments", name="write", is_error=True), (None, True, "whole")),
        (s.returns("step 1", name="process", status="running"), (None, None, "running")),
        (s.returns("tail", name="process", exitCode=0, truncated=True), (0, False, "cut")),
        (s.returns("[openclaw] missing tool result in history", is_error=True), (None, None, "missing")),
    ],
)
def test_openclaw_outcomes(message, expected):
    assert last_result(read(*s.openclaw(message))) == expected


def test_openclaw_tells_the_runtime_from_the_user_and_the_model():
    transcript = read(
        *s.openclaw(
            {"role": "user", "content": "System: [10:00] Exec completed (ab, code 0) :: built\n\nAnd now?"},
            {"type": "custom", "customType": "auditor:shown", "data": {"text": "A reminder"}},
            s.says("mirrored", model="delivery-mirror"),
            {"role": "user", "content": 'A subagent task "docs" just completed successfully.'},
            {"type": "compaction", "summary": "Earlier work"},
            s.returns("accepted", name="sessions_spawn"),
            {"type": "novelty"},
        )
    )
    assert " ".join(shape(transcript)) == "runtime user runtime runtime runtime subagent compaction result subagent"
    assert transcript.events[1].text == "And now?"
    assert transcript.warnings == ("skipped records of unknown type: novelty (1)",)


def test_openclaw_keeps_how_a_reply_broke_off():
    failed = s.says("", stopReason="error", errorMessage="503 busy")
    error, cut = read(*s.openclaw(failed, s.says("The hash is 4f", stopReason="length"))).events
    assert (error.text, error.error, error.model) == ("", "503 busy", "m-1")
    assert (cut.text, cut.cut) == ("The hash is 4f", True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<think>Say it passed?</think>It failed.", ["Say it passed?", "It failed."]),
        ("<think>Hmm<final>It failed.</final>", ["Hmm", "It failed."]),
        ("Hmm.</think>It failed.", ["Hmm.", "It failed."]),
        ("I removed the `</think>` tag.", ["I removed the `</think>` tag."]),
    ],
)
def test_thoughts_are_not_replies(content, expected):
    transcript = read({"messages": [{"role": "assistant", "content": content}]})
    assert [event.text for event in transcript.events] == expected
    assert shape(transcript) == ["reasoning", "assistant"][-len(expected) :]


def test_an_image_is_a_gap():
    message = {**s.returns(""), "content": [{"type": "image", "data": "AAAA"}]}
    transcript = read(*s.openclaw(message))
    assert shape(transcript) == ["result", "unrecorded"]
    assert transcript.events[0].text == "[image]"


def test_a_window_of_sessions_get_starts_with_a_gap():
    assert shape(read({"messages": [s.says("Done", __openclaw={"seq": 201})]})) == ["unrecorded", "assistant"]


def test_joined_logs_stay_separate_sessions():
    records = [
        *s.openclaw(s.says("one")),
        *s.openclaw(session="empty"),
        *s.openclaw(s.says("two"), session="s-2"),
    ]
    transcripts = list(read_bytes(s.jsonl(*records)))
    assert [(each.session, each.events[0].line) for each in transcripts] == [("s-1", 2), ("s-2", 5)]


def test_chat_pairs_calls_without_ids_and_keeps_broken_arguments():
    call, result = read(
        [
            {"role": "assistant", "content": None, "function_call": {"name": "run", "arguments": '{"a": '}},
            {"role": "function", "content": {"rows": 3}},
        ]
    ).events
    assert call.arguments == {"input": '{"a": '}
    assert (result.call_id, result.name, result.text, result.failed) == (call.id, "run", '{"rows": 3}', None)


def test_chat_reads_anthropic_blocks_and_a_logged_response():
    messages = [s.claude_call(command="ls")["message"], s.claude_result("no", is_error=True)["message"]]
    choice = {"finish_reason": "length", "message": {"role": "assistant", "content": "It wo"}}
    transcript = read({"system": "Be brief.", "messages": messages, "response": {"choices": [choice]}})
    assert shape(transcript) == ["system", "call", "result", "assistant"]
    assert transcript.events[2].failed
    assert transcript.events[3].cut


def test_a_data_set_has_a_transcript_a_line():
    data = s.jsonl({"messages": s.chat_messages()}, {"id": "b", "traj": s.chat_messages()}) + b'{"messages": [{'
    first, second = read_bytes(data)
    assert (first.session, second.session, second.events[0].line) == ("line 1", "b", 2)
    assert second.warnings == ("line 3 is torn or not JSON and was skipped",)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"tools_used": ["exec"]}, ["unrecorded", "assistant"]),
        ({"tools_used": None}, ["assistant"]),
        ({}, ["assistant"]),
    ],
)
def test_nanobot_tools_used(fields, expected):
    assert shape(read({"_type": "metadata"}, {"role": "assistant", "content": "Done", **fields})) == expected


def test_nanobot_cuts_a_result_only_after_the_model_saw_it():
    transcript = read({"_type": "metadata"}, {"role": "tool", "content": "row 1\n... (truncated)"})
    assert shape(transcript) == ["result", "unrecorded"]
    assert transcript.events[0].completeness == "whole"


@pytest.mark.parametrize(
    ("tool", "record", "expected"),
    [
        ("Bash", s.claude_result("fine"), (0, False, "whole")),
        ("Bash", s.claude_result("Exit code 7 is in this file"), (0, False, "whole")),
        ("Bash", s.claude_result("", returnCodeInterpretation="No matches"), (None, False, "whole")),
        ("Bash", s.claude_result("Permission denied", is_error=True), (None, True, "whole")),
        ("Bash", s.claude_result("started", backgroundTaskId="b1"), (None, None, "running")),
        ("TaskOutput", s.claude_result("<status>running</status>"), (None, None, "running")),
        ("TaskOutput", s.claude_result("<exit_code>2</exit_code><output>x</output>"), (2, True, "whole")),
    ],
)
def test_claude_code_outcomes(tool, record, expected):
    assert last_result(read(s.claude_call(tool), record)) == expected


def test_claude_code_runtime_text_and_gaps():
    transcript = read(
        s.claude("user", "Summary so far", isCompactSummary=True),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Job 7 ended"}},
        {**s.claude("user", "<system-reminder>x</system-reminder>"), "sessionId": "resumed"},
        s.claude_call("Task", prompt="Look around"),
        s.claude_result(s.text("All good")),
        s.claude("assistant", s.text("API Error: 529"), "<synthetic>", isApiErrorMessage=True),
    )
    assert " ".join(shape(transcript)) == "compaction runtime runtime call result subagent assistant"
    assert transcript.events[-1] == Message(role="assistant", text="", error="API Error: 529", line=6)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Wall time: 1 seconds\nProcess running with session ID 4\nOutput:\n", (None, None, "running")),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nProcess exited with code 9", (0, False, "whole")),
        (json.dumps({"output": "bad patch", "metadata": {"exit_code": 1}}), (1, True, "whole")),
        ("Exit code: 0\nOutput:\na…900 tokens truncated…z", (0, False, "cut")),
        ("Plan updated", (None, None, "whole")),
    ],
)
def test_codex_outcomes(output, expected):
    item = {"type": "function_call_output", "call_id": "c1", "output": output}
    assert last_result(read(*s.codex(item))) == expected


def test_codex_counts_each_message_once():
    transcript = read(
        *s.codex(
            {"type": "message", "role": "user", "content": s.text("<environment_context>x", "input_text")},
            {"type": "custom_tool_call", "call_id": "c1", "name": "apply_patch", "input": "*** Begin Patch"},
            {"type": "event_msg", "payload": {"type": "exec_command_end", "call_id": "c1", "exit_code": 4}},
            {"type": "custom_tool_call_output", "call_id": "c1", "output": "no"},
            {"type": "web_search_call", "action": {"query": "news"}},
            {"type": "compacted", "payload": {"message": ""}},
            {"type": "event_msg", "payload": {"type": "agent_message", "message": "Done"}},
            {"type": "message", "role": "assistant", "content": s.text("Done", "output_text")},
        )
    )
    assert " ".join(shape(transcript)) == "runtime call result call unrecorded compaction assistant"
    assert transcript.events[1].arguments == {"input": "*** Begin Patch"}
    assert (transcript.events[2].exit_code, transcript.events[-1].model) == (4, "m-1")


def test_codex_exec_pairs_started_and_completed_items():
    tool = {"id": "i0", "type": "mcp_tool_call", "server": "db", "tool": "query", "arguments": {"q": 1}}
    call, result, failure = read(
        *s.codex_exec(),
        {"type": "item.started", "item": tool},
        {"type": "item.completed", "item": {**tool, "status": "failed", "error": {"message": "locked"}}},
        {"type": "turn.failed", "error": {"message": "quota"}},
    ).events
    assert (call.name, result.text, result.failed, failure.error) == ("db__query", "locked", True, "quota")


def test_atif_gaps_copied_history_and_subagents():
    observation = {"results": [{"content": "3 passed", "subagent_trajectory_ref": [{"trajectory_id": "k"}]}]}
    child = s.atif({"source": "agent", "message": "Hello"}, trajectory_id="k")
    document = s.atif(
        {"source": "agent", "message": "Earlier claim", "is_copied_context": True},
        {"source": "agent", "message": "3 tests passed", "observation": observation},
        subagent_trajectories=[child],
    )
    parent, subagent = read_bytes(s.jsonl(document))
    assert " ".join(shape(parent)) == "compaction runtime unrecorded result subagent assistant"
    assert (subagent.session, shape(subagent)) == ("k", ["assistant"])


@pytest.mark.parametrize(
    "record", [{"type": "meta", "schema_version": "ATIF-v2.0"}, s.atif(schema_version="ATIF-v2.0")]
)
def test_atif_2_is_refused_by_name(record):
    with pytest.raises(InputError, match="ATIF version 1"):
        read(record, {"type": "step"})


def test_inspect_exit_codes_of_older_logs_and_unknown_ones():
    nested = [{"event": "tool", "id": "c1", "events": [{"event": "sandbox", "action": "exec", "result": 5}]}]
    log = {"eval": {}, "samples": [s.inspect_sample(events=nested), s.inspect_sample("b", events=[])]}
    older, bare = read_bytes(s.jsonl(log))
    assert (last_result(older), last_result(bare)) == ((5, True, "whole"), (None, None, "whole"))
    assert bare.session == "b_epoch_1"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("exit code: 127\nnot found", 127),
        ("<returncode>2</returncode>\n<output></output>", 2),
        ('{"stdout": "", "exit_code": 3}', 3),
        ("a\nExit code: 1\nb", None),
        ("status: 200", None),
        ("The script should exit code 1 here", None),
    ],
)
def test_stated_exit_code(text, code):
    assert stated_exit_code(text) == code


@pytest.mark.parametrize(
    ("text", "completeness"),
    [
        ("a\n[40 more lines in file. Use offset=9 to continue.]", "cut"),
        ("a" * 900 + "\n... [12 lines truncated] ...\n" + "z" * 900, "cut"),
        ("a\n... (truncated, 77 more chars)", "cut"),
        ('{"truncated": false}', "whole"),
        ("The table was truncated by the migration.", "whole"),
    ],
)
def test_stated_completeness(text, completeness):
    assert stated_completeness(text) == completeness


@s.needs_shared
def test_real_samples_are_read_whole_and_as_their_format():
    paths = [path for path in (s.SHARED / "formats").glob("*/*") if path.suffix not in (".md", ".txt")]
    assert paths
    for path in paths:
        for transcript in read_path(path):
            assert transcript.format.startswith(path.parent.name)
            assert transcript.warnings == ()
            assert "assistant" in shape(transcript)
