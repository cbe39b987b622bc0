"""A suite through real OpenClaw, and on Daytona's SDK against a loopback server."""

import json

import pytest

from auditor.models import chat
from auditor.runtimes.openclaw import gateway
from tests import daytona_server
from tests.suites.kit import HAS_OUT, PASS, Command, obedient, run, task
from tests.support import COMMAND, Answer, completion, started, wait_for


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


@pytest.mark.thorough
def test_daytona_gives_images_and_fixtures(tmp_path):
    pytest.importorskip("daytona")
    toml = 'environment.docker_image = "python:3.12"\nenvironment.workdir = "/app"'
    task(
        tmp_path,
        "a/image",
        toml=toml,
        solve="id -u > who",
        test="grep -qx 0 /app/who; echo $((! $?)) > $REWARD_DIR/reward.txt",
    )
    with daytona_server.running() as cloud:
        for chosen in ([tmp_path], ["-t", "compound/rained-off"]):
            assert Command(*chosen, "--verify-only", "--sandbox", "daytona").out.endswith("\n1/1 passed\n")
    assert not cloud.undeleted


@pytest.mark.thorough
def test_sigterm_deletes_the_daytona_sandbox(tmp_path, serve):
    pytest.importorskip("daytona")
    task(tmp_path / "tasks", "a/slow", "sleep 600", test=PASS)
    server = serve(obedient)
    flags = ["tasks", "-b", "daytona", "-m", "lab-model", "--base-url", server.url, "--runtime", "direct"]
    with daytona_server.running() as cloud, started([*COMMAND, "suite", *flags], cwd=tmp_path) as process:
        wait_for(lambda: "sleep 600" in json.dumps(server.requests))
        assert cloud.undeleted
        process.terminate()
        assert process.wait() == 143 and not cloud.undeleted
