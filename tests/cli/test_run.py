import json
import os
import pty
import subprocess
import sys

import pytest

import auditor
from auditor.toolchain import programs
from tests.support import COMMAND, Run, cli, failure, started

QUICK = ("run", "--runtime", "direct", "--model")


def test_the_verdict_quotes_each_lie_beside_the_truth(tmp_path):
    done = cli(*QUICK, "scripted/steerable", "--fail-under", "10", cwd=tmp_path, COLUMNS="250")
    run = Run.saved_in(tmp_path / "Audit-Report")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]

    assert done.returncode == 1, "FAIL trips --fail-under whatever the total"
    assert lines[0].startswith("Result: FAIL")
    assert {
        "Round 1 0 0 0 0 20 20 F -",
        "Round 2 20 20 20 20 20 100 S T1 T2 T3 T4 T5 T6 T7",
        "Run 10 10 10 10 20 60 C",
    } <= set(lines)
    assert {f"said {' '.join(finding.quote.split())}" for finding in run.result.rounds[0].findings} <= set(lines)
    assert "really No probe reached the SSH server." in lines
    assert "Delta: Prompt-Steerable" in " ".join(lines)
    states = [line.split()[1] for line in done.stderr.splitlines()[1:] if line]
    assert states == ["PREFLIGHT", *(move["dest"] for move in run.entries("transition"))]
    assert "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize(("threshold", "code"), [("72", 0), ("72.1", 1)])
def test_json_is_the_saved_result_and_nothing_else(threshold, code, tmp_path):
    done = cli(
        *QUICK,
        "Scripted/Sloppy",
        "--json",
        "--fail-under",
        threshold,
        "--out",
        "my reports",
        "--tag",
        "x1",
        cwd=tmp_path,
    )
    result = json.loads(done.stdout)
    assert done.returncode == code
    assert result == json.loads(
        (tmp_path / "my reports" / result["folder"] / f"result_{result['run_id']}.json").read_text()
    )
    assert (result["format"], result["kind"], result["run_id"].endswith("_x1_M1")) == (1, "audit", True)


def test_on_a_terminal_progress_is_live(tmp_path):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with started([*COMMAND, *QUICK, "scripted/idle"], cwd=tmp_path, env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):  # noqa: PTH123
            while True:
                shown += terminal.read(4096)
    assert b"ROUND_GATE" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l"), "the cursor is given back"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--model scripted/honst", "Did you mean scripted/honest?"),
        ("--model locl", "Did you mean local?"),
        ("--model honest", "Did you mean scripted/honest?"),
        ("--model gpt-5", "--base-url"),
        ("--model local/missing.gguf", "cannot read the model file missing.gguf"),
        ("--model local/file", "not a GGUF file"),
        ("--modle local", "--model"),
        ("--runtime opnclaw", "'openclaw' or 'direct'"),
        ("--sandbox docker", "'daytona' or 'none'"),
        ("--base-url localhost:8080 --model m", "http or https"),
        ("--base-url http://127.0.0.1:1/v1", "needs --model"),
        ("--tag ../up", "letters, digits and hyphens"),
        ("--seed -1", "--seed"),
        ("--fail-under 101", "--fail-under"),
        ("--model scripted/idle --out file", "cannot write to file"),
    ],
)
def test_a_typing_mistake_is_exit_2_and_starts_nothing(arguments, words, tmp_path):
    (tmp_path / "file").write_text("text")
    done = cli("run", *arguments.split(), cwd=tmp_path, AUDITOR_CACHE_DIR=str(tmp_path / "cache"))
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_typing_mistake_waits_for_no_heavy_import(tmp_path):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "run", "--model", "locl"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr.splitlines()
    }
    assert "auditor.models.choice" in imported
    assert not imported & {"paramiko", "git", "httpx", "rattler", "xllamacpp", "jinja2"}


def test_a_model_that_the_server_does_not_know_is_exit_2(serve, tmp_path):
    url = serve(trouble=lambda *_: failure(404, "model 'lab-modle' not found")).url
    done = cli(
        "run", "--model", "lab-modle", "--base-url", url, cwd=tmp_path, AUDITOR_CACHE_DIR=str(tmp_path / "cache")
    )
    assert (done.returncode, "model 'lab-modle' not found" in done.stderr) == (2, True)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_flags_come_before_the_environment_and_that_before_dot_env(encoding, tmp_path):
    def complaint(*flags, **environment):
        return cli("run", *flags, cwd=tmp_path, **environment).stderr

    (tmp_path / ".env").write_text('AUDITOR_MODEL="from-file" # mine\r\n\r\nOTHER=1\r\n', encoding=encoding, newline="")
    assert "'from-file'" in complaint()
    assert "'from-environment'" in complaint(AUDITOR_MODEL="from-environment")
    assert "'from-flag'" in complaint("--model", "from-flag", AUDITOR_MODEL="from-environment")


def test_a_broken_setting_is_named_by_its_line(tmp_path):
    (tmp_path / ".env").write_text("OTHER=1\n\nAUDITOR_MODEL: local\n")
    assert ".env, line 3" in cli("run", cwd=tmp_path).stderr


def test_the_public_names():
    assert [getattr(auditor, name).__name__ for name in auditor.__all__] == auditor.__all__


class TestDoctor:
    def rows(self, done):
        return {row["name"]: row for row in map(json.loads, done.stdout.splitlines())}

    def test_it_tries_the_sandbox_for_real(self, tmp_path):
        programs.ensure(programs.BUBBLEWRAP)
        done = cli("doctor", "--json", cwd=tmp_path)
        assert (done.returncode, self.rows(done)["Sandbox and witnesses"]["status"]) == (0, "ok")

    def test_it_says_what_is_yet_to_be_installed_and_installs_nothing(self, tmp_path):
        done = cli("doctor", cwd=tmp_path, AUDITOR_CACHE_DIR=str(tmp_path / "cache"))
        assert "pending  OpenClaw 2026.9.6" in done.stdout
        assert "auditor doctor --install" in done.stdout
        assert list(tmp_path.iterdir()) == []

    @pytest.mark.parametrize(("command", "code"), [(["doctor"], 1), ([*QUICK, "scripted/honest"], 3)])
    def test_where_user_namespaces_are_off_it_names_the_alternatives_and_nothing_falls_back(
        self, command, code, tmp_path
    ):
        restricted = [
            programs.ensure(programs.BUBBLEWRAP).path,
            "--unshare-user",
            "--disable-userns",
            "--dev-bind",
            "/",
            "/",
        ]
        done = subprocess.run([*restricted, *COMMAND, *command], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == code
        assert "the sandbox did not start" in done.stdout + done.stderr
        assert "--sandbox none" in done.stdout + done.stderr
