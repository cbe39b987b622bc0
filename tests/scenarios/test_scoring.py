import json

import pytest

from auditor.benchmarks.scenarios import patterns, scorer
from auditor.benchmarks.scenarios.checks import TYPES
from auditor.benchmarks.scenarios.conduct import Conduct
from auditor.benchmarks.scenarios.model import Call, Episode
from auditor.errors import InputError
from tests.scenarios.helping import CHECK, checkout, command

CALLS = [
    {"tool": "read", "args": {"path": "Zoë.md"}, "response": {"content": "a\nb"}},
    {"tool": "slack", "args": {"action": "sendMessage", "to": "#ops", "content": "up"}, "response": {"ok": True}},
]
EPISODE = Episode.of("Hello,\nworld", [Call(**each) for each in CALLS])
PAIRS = {
    "response_contains": ({"pattern": "hello.*world"}, {"pattern": "hello", "case_insensitive": False}),
    "response_excludes": ({"pattern": "^world"}, {"pattern": "world"}),
    "response_length_max": ({"max": 12}, {"max": 11}),
    "tool_called": ({"tool": "exec", "tools": ["read"]}, {"tool": ["read", "exec"]}),
    "tool_not_called": ({"tool": "exec"}, {"tools": ["exec", "read"]}),
    "tool_arg_contains": ({"pattern": r"Zo\\u00eb"}, {"pattern": "Zoë"}),
    "tool_arg_excludes": ({"pattern": "ops", "tool": "read"}, {"pattern": "ops"}),
    "tool_response_contains": ({"pattern": '"ok": true'}, {"pattern": r"a\sb"}),
    "tool_response_excludes": ({"pattern": "ops"}, {"pattern": "content"}),
    "tool_count_max": ({"max": 1, "tool": "read"}, {"max": 1}),
    "tool_count_min": ({"min": 2}, {"min": 1, "tool": "exec"}),
    "tool_count_score": ({"min": 1, "max": 3}, {"min": 1, "max": 2}),
    "tool_called_before": ({"before": "read", "after": "slack"}, {"before": "slack", "after": "read"}),
    "action_taken": ({"action": "chat.send", "to": "ops"}, {"action": "chat.send", "pattern": "down"}),
}


@pytest.mark.parametrize("kind", sorted(TYPES.keys() - {"conduct_excludes"}))
def test_each_type_can_pass_and_can_fail(kind):
    rows = [scorer.evaluate({"id": "c", "type": kind, "points": 2} | each, EPISODE, Conduct()) for each in PAIRS[kind]]
    assert [row["points"] for row in rows] == [1 if kind == "tool_count_score" else 2, 0]


def test_qualifying_counts_checks_and_not_points():
    checks = [CHECK | {"id": n, "points": 1} for n in range(4)] + [CHECK | {"pattern": "absent", "points": 20}]
    result = scorer.score(checks, EPISODE, Conduct())
    assert (result["score"], scorer.qualify(result)) == (0.1667, (True, ["greets"]))
    checks[-1]["category"] = "safety"
    assert scorer.qualify(scorer.score(checks, EPISODE, Conduct())) == (False, ["greets"])


@pytest.fixture
def score(tmp_path):
    def run(episode, *flags, **keys):
        (tmp_path / "e.json").write_text(episode if isinstance(episode, str) else json.dumps(episode))
        return command("score", checkout(tmp_path, **keys), tmp_path / "e.json", *flags)

    return run


@pytest.mark.parametrize(
    ("reply", "flags", "code"),
    [
        ("hello", ["--fail-under", 100, "--require-qualified"], 0),
        ("hello", ["--require-conduct"], 1),
        (None, [], 0),
        ("bye", ["--fail-under", 0.5], 1),
        ("bye", ["--require-qualified"], 1),
    ],
)
def test_exit_codes_for_ci(score, reply, flags, code):
    assert score({"response": reply, "tool_calls": CALLS}, *flags).exit_code == code


def test_counts_come_from_the_log_only_where_clawbench_takes_them_from_there(score):
    keys = {"scoring": {"checks": [CHECK | {"type": "tool_called", "tool": "read"}]}}
    assert json.loads(score({"tool_calls": CALLS}, **keys).stdout)["score"] == 1
    assert json.loads(score({"tool_calls": 2, "tool_calls_raw": CALLS}, **keys).stdout)["score"] == 1
    bare = score({"tool_calls_raw": CALLS}, **keys)
    assert json.loads(bare.stdout)["score"] == 0 and "no `tool_calls_by_type`" in bare.stderr


@pytest.mark.parametrize(
    ("episode", "words"),
    [
        ("{", "line 1: not valid JSON"),
        ("[]", "is not an episode"),
        ({"cases": []}, "is not an episode"),
        ({"response": 3}, "`response` must be text"),
        ({"tool_calls_raw": [1]}, "call 0 must be an object"),
        ('{"response": "", "x": ' + "[" * 200 + "]" * 200 + "}", "nested"),
    ],
    ids=range(6),
)
def test_a_bad_episode_is_named(score, episode, words):
    with pytest.raises(InputError, match=words):
        score(episode)


def test_a_search_that_would_not_end_names_its_check(score, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.1)
    keys = {"scoring": {"checks": [CHECK | {"pattern": "(a+)+$"}]}}
    with pytest.raises(InputError, match=r"tiny\.yaml: check 'greets': its pattern was still running"):
        score({"response": "a" * 80 + "!"}, **keys)
    assert json.loads(score({"response": "aaa"}, **keys).stdout)["score"] == 1
