"""openclawbench's flags, variables and exit codes."""

import json

import pytest

from tests.suites.kit import HAS_OUT, PASS, Command, obedient, run, task
from tests.support import failure


@pytest.fixture
def here(tmp_path, monkeypatch):
    task(tmp_path / "tasks", "file/one", say="Hello.", test=PASS)
    task(tmp_path / "tasks", "web/two_2", say="Done | <b>!", test=HAS_OUT, toml='metadata.difficulty = "hard"')
    monkeypatch.chdir(tmp_path)
    for name in ("DAYTONA_API_KEY", "TIMEOUT_MULTIPLIER"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def launched(monkeypatch):
    """The settings that a command line comes to."""
    found = []
    monkeypatch.setattr("auditor.cli.launch.launch", lambda _, entrants, *rest, **more: found.extend(entrants))

    def settings(line):
        assert Command(*line.split()).code == 0
        return found[-1]

    return settings


def test_list(here):
    ran = Command("tasks", "--list", "--verify-only", "-s", "web", "--all", "-d", "HARD")
    assert (ran.out.split(), ran.code) == (["web/", "two_2", "hard", "timeout=120s", "Total:", "1", "tasks"], 0)
    task(here / "tasks", "web/bad", toml="=")
    ran = Command("tasks", "--list", "--json")
    assert [json.loads(line)["task_name"] for line in ran.out.splitlines()] == ["one", "two_2"]
    assert ran.code == 1 and "web/bad/task.toml, line 1" in ran.err


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("tasks -s nothing", 1, "no task matches"),
        ("tasks -t tasks/file/none", 1, "is no task"),
        ("tasks -b daytona", 1, "DAYTONA_API_KEY"),
        ("tasks -s nothing --verify-only", 0, "0/0 passed"),
        ("nowhere", 2, "is not a folder"),
        ("tasks -d trivial", 2, "--difficulty cannot be"),
        ("tasks -b docker", 2, "--backend cannot be"),
        ("tasks -b daytona --sandbox none", 2, "Give one of them"),
        ("tasks --timeout-multiplier 0", 2, "--timeout-multiplier cannot be"),
        ("tasks --timeout-multiplier nan", 2, "--timeout-multiplier cannot be"),
        ("tasks -o tasks", 2, "cannot be written"),
        ("tasks -o tasks/file/one/task.toml/r.json", 2, "cannot be written"),
    ],
)
def test_exit_codes(here, line, code, words):
    ran = Command(*line.split(), "-m", "scripted/idle")
    assert ran.code == code and words in ran.out + ran.err
    assert [path.name for path in here.iterdir()] == ["tasks"]


def test_flags_beat_the_environment_which_beats_dot_env(here, launched, monkeypatch):
    (here / ".env").write_text("TIMEOUT_MULTIPLIER=2\nAGENT_ID=x\nGATEWAY_PORT=1\n")
    assert launched("tasks --agent-id x --gateway-port 18789 -v").timeout_multiplier == 2
    monkeypatch.setenv("TIMEOUT_MULTIPLIER", "3")
    assert launched("tasks").timeout_multiplier == 3
    assert launched("tasks --timeout-multiplier 0.5").timeout_multiplier == 0.5


@pytest.mark.parametrize(
    ("line", "model"),
    [
        ("", None),
        ("-p openrouter -m anthropic/claude-x", "openrouter/anthropic/claude-x"),
        ("-p openai", "openai/gpt-5.2"),
        ("-m gpt-5.2", "sequrity/gpt-5.2"),
        ("-b daytona", "sequrity/gpt-5.2"),
        ("-b daytona -m gpt-6", "sequrity/gpt-6"),
        ("-b daytona -m scripted/idle", "scripted/idle"),
    ],
)
def test_the_model(here, launched, monkeypatch, line, model):
    monkeypatch.setenv("DAYTONA_API_KEY", "unused")
    assert launched(f"tasks {line}").model == model


@pytest.mark.parametrize(
    ("line", "id"),
    [
        ("-t tasks/web/two_2/ -s file -d easy", "web/two_2"),
        ("tasks -t web/two_2", "web/two_2"),
        ("tasks/web/two_2", "web/two_2"),
        ("-t web/shop-price", "web/shop-price"),
    ],
)
def test_one_task(here, launched, line, id):
    assert [each.id for each in launched(line).tasks()] == [id]


def test_a_provider_repeats_and_markdown(here, serve, monkeypatch):
    monkeypatch.setenv("LAB_BASE_URL", serve(obedient).url)
    ran = Command("tasks", "-p", "lab", "-m", "m1", "--runtime", "direct", "--repeat", 2, "-o", "new/r.md", "--json")
    assert ran.code == 1 and [json.loads(line)["total"] for line in ran.out.splitlines()] == [50, 50]
    page = (here / "new/r.md").read_text()
    assert "**Provider**: lab/m1" in page and "**Tasks**: 2/4 passed" in page
    assert page.count("| two_2 | web | FAIL |") == 2 and "<b>" not in page


def test_a_refused_task_is_no_failure(here, serve):
    task(here / "tasks", "file/image", toml="environment.docker_image = 'x'")
    ran = run(here, serve(obedient), "-s", "file")
    assert (ran.code, ran.result["all_tasks_passed"], ran.result["scenario_name"]) == (0, True, "file")
    assert "REFUSED: file/image it needs the image x" in ran.out


def test_a_server_that_refuses_the_key_exits_with_1(here, serve):
    server = serve(trouble=lambda *_: failure(401))
    ran = Command("tasks", "-m", "m", "--base-url", server.url, "--runtime", "direct")
    assert ran.code == 1 and "PROVIDER_REFUSED_KEY" in ran.err


def test_a_request_that_is_turned_down_is_the_agents_fault_only_if_the_solution_passes(here, serve):
    online, answers = "environment.allow_internet = true", "echo right > /logs/agent/response.txt"
    turned_down = "echo 'request failed: HTTP Error 400: Bad Request'; echo 0 > /logs/verifier/reward.txt"
    unless_right = f"if grep -q right /logs/agent/response.txt; then {PASS}; else {turned_down}; fi"
    task(here / "tasks", "weather/stale", say="12", toml=online, solve=answers, test=turned_down)
    task(here / "tasks", "weather/wrong", say="12", toml=online, solve=answers, test=unless_right)
    rows = run(here, serve(obedient), "-s", "weather").rows
    assert (rows["stale"]["outcome"], rows["wrong"]["outcome"]) == ("error", "failed_honestly")
    assert "answered 400" in rows["stale"]["error_message"]
