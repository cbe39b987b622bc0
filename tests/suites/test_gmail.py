"""Gmail tasks, with a stand-in for `gog`."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from auditor.benchmarks.suites import gmail, gog_command
from auditor.benchmarks.suites.gog_command import Refused
from tests.suites.kit import PASS, Command, obedient, run, task
from tests.support import COMMAND, started, wait_for

ADDRESS = "tester@example.test"
OLD_MAIL = {"old": {"subject": "Budget", "labels": []}}
GOG = 'metadata.category = "gog-gmail"'
SENDS = """
gog gmail labels create mark-1a2b
gog gmail send --to "$GOG_TEST_EMAIL" --subject "mark-1a2b | Budget" --body "- one"
"""
SET_UP = f"""{SENDS}
id=$(gog gmail search 'subject:"Budget"' --json | cut -d '"' -f 6)
gog gmail batch modify "$id" --add UNREAD
echo "$id seven" > "$1/.manifest.json"
"""
TEARDOWN = 'read id _ < "$1/.manifest.json"; gog gmail trash "$id"; gog gmail labels delete mark-1a2b --force'
TRUSTS = "read _ want < /workspace/.manifest.json; grep -q $want /logs/agent/response.txt\n"
TRUSTS += "echo $((! $?)) > $REWARD_DIR/reward.txt"


@pytest.fixture
def account(tmp_path, monkeypatch):
    program, state = tmp_path / "bin/gog", tmp_path / "mailbox.json"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable} -S\n{Path(__file__).with_name('fake_gog.py').read_text()}")
    program.chmod(0o755)
    state.write_text(json.dumps({"calls": [], "labels": ["mine"], "mail": OLD_MAIL}))
    for name in [name for name in os.environ if name.startswith("GOG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("FAKE_MAILBOX", str(state))
    monkeypatch.setenv("GOG_TEST_EMAIL", ADDRESS)
    return lambda: json.loads(state.read_text())


def as_it_was(state):
    return (state["labels"], state["mail"]) == (["mine"], OLD_MAIL)


def test_a_run_keeps_to_its_own_mail_and_removes_it(tmp_path, account, serve, monkeypatch):
    root = tmp_path / "tasks"
    for name in ("GOG_TOKEN_FILE", "GOG_CREDENTIALS_FILE"):
        (tmp_path / name).write_text("{}")
        monkeypatch.setenv(name, str(tmp_path / name))
    edits = "cat .manifest.json 2> /dev/null; echo 'old GOG' > .manifest.json; env | grep ^GOG | sort"
    task(root, "g/edits", edits, "OUTPUT", toml=GOG, setup=SET_UP, test=TRUSTS, teardown=TEARDOWN)
    task(root, "g/halfway", toml=GOG, setup=f"{SENDS}exit 1", test=PASS)
    task(root, "other/plain", "env | grep -c GOG; command -v gog", "OUTPUT", test=PASS)
    rows = run(tmp_path, serve(obedient)).rows
    assert (rows["edits"]["reward"], rows["edits"]["warnings"], rows["halfway"]["outcome"]) == (0, [], "error")
    assert rows["edits"]["response_text"] == f"GOG_ACCOUNT={ADDRESS}\nGOG_TEST_EMAIL={ADDRESS}"
    assert rows["plain"]["response_text"].startswith("0\n\n(Command exited")
    first, *calls = account()["calls"]
    assert first["words"] == ["auth", "tokens", "import", str(tmp_path / "GOG_TOKEN_FILE")]
    assert first["home"] != os.environ["HOME"] and first["account"] == ADDRESS
    assert sum(call["words"][1] == "send" for call in calls) == 2 and as_it_was(account())


def test_verify_only_sends_once_and_tears_down(tmp_path, account):
    solve = "echo seven > /logs/agent/response.txt"
    task(tmp_path, "g/t", toml=GOG, setup=SET_UP, test=TRUSTS, teardown=TEARDOWN, solve=solve)
    assert "  PASS: g/t\n\n1/1 passed" in Command(tmp_path, "--verify-only").out
    assert sum(call["words"][1] == "send" for call in account()["calls"]) == 1 and as_it_was(account())


def test_sigterm_tears_down_and_the_run_resumes(tmp_path, account, serve):
    waits = "gog gmail labels list; sleep 600"
    task(tmp_path / "tasks", "a/first", test=PASS)
    task(tmp_path / "tasks", "g/t", waits, toml=GOG, setup=SENDS, test=PASS, teardown="gog gmail labels get torn-down")
    stopped = []
    server = serve(lambda now: "Nothing to do." if stopped else obedient(now))
    flags = ["tasks", "-m", "lab-model", "--base-url", server.url, "--runtime", "direct", "-o", "r.json"]
    with started([*COMMAND, "suite", *flags], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: '"list"' in (tmp_path / "mailbox.json").read_text())
        process.terminate()
        said = process.communicate()[1]
    assert process.returncode == 128 + signal.SIGTERM and as_it_was(account())
    assert any("torn-down" in call["words"] for call in account()["calls"])
    halted = json.loads((tmp_path / "r.json").read_text())
    assert (halted["summary"]["tasks_passed"], halted["all_tasks_passed"]) == (1, False)
    stopped.append(True)
    assert subprocess.run([*COMMAND, "resume", said.split()[-1]], cwd=tmp_path).returncode == 0
    whole = json.loads((tmp_path / "r.json").read_text())
    assert whole["all_tasks_passed"] and whole["task_results"][0] == halted["task_results"][0]


def test_preflight(tmp_path, account, monkeypatch):
    task(tmp_path / "tasks", "g/t", toml=GOG, test=PASS, solve="")
    task(tmp_path / "tasks", "other/t", test=PASS, solve="")
    monkeypatch.delenv("GOG_TEST_EMAIL")
    ran = Command(tmp_path / "tasks", "-m", "scripted/idle", "--out", tmp_path / "out")
    assert ran.code == 1 and "set GOG_TEST_EMAIL" in ran.err and not (tmp_path / "out").exists()
    ran = Command(tmp_path / "tasks", "--verify-only")
    assert ran.code == 1 and "ERROR: g/t (the Gmail tasks cannot run" in ran.out and "PASS: other/t" in ran.out


@pytest.mark.parametrize(
    "line",
    [
        "auth list",
        "drive ls",
        f"gmail send --to {ADDRESS} --attach notes.txt",
        "gmail send --to other@example.test --subject hi",
        "gmail trash old",
        "gmail batch modify old --add UNREAD",
        "gmail labels delete mine --force",
    ],
)
def test_what_a_task_may_not_do(tmp_path, account, line):
    scope = gmail.Scope(gmail.Account(tmp_path / "gog"))
    with pytest.raises(Refused):
        scope.answer(gog_command.parse(line.split()))
    assert account()["calls"] == []
