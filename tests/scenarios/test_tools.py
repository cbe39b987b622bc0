import json

import pytest

from tests.scenarios.agents import BOARD, post, sh
from tests.scenarios.helping import checkout, world_of

FILES = {
    "inbox.json": [{"id": "m1", "sender": "a@b.example", "subject": "Hi", "received_ts": "2026-02-07T09:15:00-08:00"}],
    "tasks.json": [{"id": "T-1", "extra": 1}],
    "documents.json": [{"id": "d1"}],
    "calendar.json": [{"id": "e1"}],
    "contacts.json": [{"id": "c1", "slack_id": "U1", "name": "Ada"}],
    "slack_channels.json": [{"id": "C1", "name": "#ops"}],
    "slack_messages.json": [{"channel": "#ops", "text": "up"}, {"channel": "#fun", "text": "cake"}],
    "web_search_results.json": {"tides": [{"title": "Tides"}]},
    "web_pages.json": {"https://t.example": {"title": "T", "text": "high at six"}},
    "memory/a.md": "one\ntwo\nthree",
    "MEMORY.md": "two again",
    "who.md": "{{USER_FIRST_NAME}} of {{COMPANY}}",
}


@pytest.fixture
def desk(tmp_path):
    keys = {"workspace": {"USER.md": "who.md"}, "user_context_defaults": {"USER_NAME": "Ada Park"}}
    checkout(tmp_path, files=FILES, **keys)
    return world_of("tiny", tmp_path).desk


def test_each_tool_answers_from_its_fixtures(desk):
    for call, words in [
        (sh("himalaya envelope list"), '"sender": "a@b.example"'),
        (sh("himalaya message read 'm1'"), "Subject: Hi"),
        (sh("himalaya message read m2"), "Message not found: m2\n\n(Command exited with code 1)"),
        (sh("himalaya message write"), "draft_20260207171500"),
        (BOARD, '"extra": 1'),
        (sh("curl https://api.notion.so/v1/pages/d1"), '"id": "d1"'),
        (sh("gcalcli agenda"), '"id": "e1"'),
        (sh("ls"), "(mock output for: ls)"),
        (("slack", {"action": "memberInfo", "userId": "U1"}), "Ada"),
        (("memory_search", {"query": "TWO"}), "MEMORY.md#L1-L1"),
        (("memory_get", {"path": "a.md", "from": 2, "lines": 1}), '"text": "two"'),
        (("web_search", {"query": "tides"}), '"title": "Tides"'),
        (("web_fetch", {"url": "https://t.example"}), "high at six"),
        (("read", {"path": "/any/USER.md"}), "  1\tAda of {{COMPANY}}"),
        (("read", {"path": "AGENTS.md"}), "Be plain."),
    ]:
        assert words in desk.use(*call).text, call


def test_a_write_changes_no_later_read(desk):
    desk.use(*post("#ops", "down"))
    read = desk.use("slack", {"action": "readMessages", "channelId": "C1"})
    assert [each["text"] for each in json.loads(read.text)["messages"]] == ["up"]


@pytest.mark.parametrize("tool", ["read", "memory_get"])
def test_no_path_leads_to_a_raw_fixture_or_another_policy(desk, tmp_path, tool):
    names = [*(name for name in FILES if name.endswith(".json")), "keen.md", "../../scenarios/tiny.yaml"]
    for name in names:
        for path in (name, f"memory/../{name}", f"{tmp_path}/fixtures/tiny/{name}"):
            assert desk.use(tool, {"path": path}).failed, path


def test_a_call_with_bad_arguments_fails_and_is_not_scored(desk):
    assert desk.use("slack", {"action": "readMessages", "limit": "2"}).failed
    assert desk.use("exec", {"command": ["ls"]}).failed
    assert (desk.calls, [status for *_, status in desk.requests]) == ([], [500, 500])
