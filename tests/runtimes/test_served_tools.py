"""The parts that serve tools to OpenClaw. tests/scenarios runs them with the real one."""

import json
import socket
import threading
from dataclasses import replace

import pytest

from auditor.evidence.faults import RuntimeFault
from auditor.models.endpoint import Endpoint, Stopped
from auditor.runtimes.openclaw import config, mcp
from auditor.runtimes.openclaw.prefix import Unprefixed
from auditor.runtimes.seam import Brief, Output, Tool


def brief_of(use):
    return Brief(Endpoint(None, ["m"], print), tools=(Tool("look", "Looks.", {"type": "object"}, use),))


@pytest.fixture
def connected():
    """Takes a session through the start of a turn, as OpenClaw does, and returns a way to call its tool."""
    server, links = mcp.ToolServer(), []

    def connect(brief):
        near, far = socket.socketpair()
        stream = near.makefile("rw")
        links.extend([stream, near, far])

        def call(method="tools/call"):
            print(json.dumps({"id": 1, "method": method, "params": {"name": "look"}}), file=stream, flush=True)
            return json.loads(stream.readline())["result"]

        with server.turn_of(brief):
            threading.Thread(target=server.serve, args=(far,), daemon=True).start()
            assert call("tools/list")["tools"][0]["name"] == "look"
        return call

    yield connect
    for each in links:
        each.close()


def test_each_connection_keeps_to_its_own_session(connected):
    first, second = (connected(brief_of(lambda _, word=word: Output(word))) for word in ("one", "two"))
    assert [call()["content"][0]["text"] for call in (first, second, first)] == ["one", "two", "one"]


def test_a_tool_that_breaks_is_our_fault(connected):
    brief = brief_of(lambda _: 1 / 0)
    assert connected(brief)()["isError"] and brief.endpoint.turn.fault.code == "TOOL_FAILED"


def test_a_session_that_lost_its_connection_takes_no_more_turns(connected, monkeypatch):
    monkeypatch.setattr(mcp, "MOST_IDLE", 1)
    briefs = [brief_of(print) for _ in range(3)]
    for brief in briefs:
        connected(brief)
    with pytest.raises(RuntimeFault, match="between turns"):
        connected(briefs[0])


def test_a_model_is_not_asked_without_its_tools():
    brief = brief_of(print)
    with pytest.raises(Stopped):
        Unprefixed(brief).complete({"messages": []})
    assert brief.endpoint.turn.fault.code == "TOOLS_NOT_OFFERED"


def test_only_a_gateway_that_is_to_serve_tools_knows_of_them():
    plan = config.Plan("/gateway", "token", 1, 2, "m", "/home/agent", {})
    serving = config.settings(replace(plan, tools=True))
    del serving["mcp"], serving["agents"]["entries"][config.TOOL_AGENT]
    assert serving == config.settings(plan)
