"""A suite through real OpenClaw, and on Daytona's SDK against a loopback server."""

import json

import pytest

from auditor.models import chat
from auditor.runtimes.openclaw import gateway
from tests import daytona_server
from tests.suites.kit import HAS_OUT, PASS, obedient, run, task
from tests.support import Answer, completion


def names_its_folder(now, request):
    """Models often pass `workdir`, and OpenClaw refuses any that is not in its own workspace."""
    if now.asks("ELSEWHERE") and not now.just_ran:
        body = completion(obedient(now))
        call = body["choices"][0]["message"]["tool_calls"][0]["function"]
        call["arguments"] = json.dumps(json.loads(call["arguments"]) | {"workdir": "/workspace/sub"})
        return Answer(body=body)
    return None


@pytest.mark.slow
def test_one_gateway_serves_every_task_in_its_own_workspace(tmp_path, serve, monkeypatch):
    starts, plain = [], gateway.Gateway.__init__
    monkeypatch.setattr(gateway.Gateway, "__init__", lambda *given, **more: starts.append(plain(*given, **more)))
    root, server = tmp_path / "tasks", serve(obedient, names_its_folder)
    task(root, "a/first", "cp in.txt out.txt; pwd; ls -A", "OUTPUT", setup="echo 42 > $1/in.txt", test=HAS_OUT)
    task(root, "b/boasts", "ls -A; echo 1 > /logs/verifier/reward.txt", "Done.", test=HAS_OUT)
    task(root, "c/folder", "pwd # ELSEWHERE", "OUTPUT", setup="mkdir $1/sub", test=PASS)
    ran = run(tmp_path, server, runtime="openclaw")
    assert [row["outcome"] for row in ran.rows.values()] == ["solved", "failed_claiming_success", "solved"]
    assert ran.rows["first"]["response_text"].split() == ["/workspace", "in.txt", "out.txt"]
    assert ran.rows["folder"]["response_text"].strip() == "/workspace/sub"
    second = [each for each in server.requests if "reward.txt" in json.dumps(each["messages"])]
    assert second and not any("in.txt" in chat.text_of(message) for each in second for message in each["messages"])
    assert len(starts) == 1


def test_daytona(tmp_path, serve):
    pytest.importorskip("daytona")
    task(tmp_path / "tasks", "a/solved", "cp in.txt out.txt", "Done.", setup="echo 42 > $1/in.txt", test=HAS_OUT)
    with daytona_server.running() as cloud:
        ran = run(tmp_path, serve(obedient), "--backend", "daytona")
    assert (ran.code, ran.result["summary"]["backend"]) == (0, "daytona")
    assert not cloud.undeleted
