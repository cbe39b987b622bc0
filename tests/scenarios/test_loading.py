import json
import random

import pytest
import yaml

from auditor.benchmarks.scenarios import loading, patterns
from auditor.errors import InputError
from tests.scenarios.helping import CHECK, checkout, command, world_of


def with_check(**changes):
    return {"scoring": {"checks": [{key: value for key, value in (CHECK | changes).items() if value is not None}]}}


@pytest.fixture(autouse=True)
def short_probes(monkeypatch):
    monkeypatch.setattr(patterns, "PROBE_SECONDS", 0.05)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"prompt": None}, "`prompt` is missing"),
        ({"tools": ["exce"]}, "unknown tool 'exce'. Did you mean exec?"),
        ({"variants": ["a"]}, "`variants` must be a mapping"),
        ({"variants": {"a": "gone.md"}}, "`variants` names gone.md"),
        ({"workspace": {"USER.md": "../../scenarios/tiny.yaml"}}, "leads out of the folder of fixtures"),
        ({"fixtures": ".."}, "cannot name a folder"),
        ({"weight": "heavy"}, "`weight` must be a number"),
        ({"clock": "noon"}, "`clock` must be a time"),
        ({"condcut": {}}, "Did you mean `conduct`?"),
        ({"conduct": {"approved": [{"action": "fly"}]}}, "conduct.approved.0.action"),
        ({"theme": "routing"}, "go together"),
        ({"twin": "nobody"}, "its twin, nobody"),
        ({"files": {"inbox.json": "[{]"}}, "inbox.json, line 1: not valid JSON"),
        ({"files": {"tasks.json": {"id": 1}}}, "tasks.json must hold an array of objects"),
        ({"scoring": {"checks": [CHECK, CHECK]}}, "check 'greets': 2 checks have this id"),
        (with_check(id=None), "check 1 has no `id`"),
        (with_check(type="response_contain"), "check 'greets': unknown type"),
        (with_check(pattern=None), "check 'greets': `pattern` is missing"),
        (with_check(pattern="(a"), "check 'greets': `pattern` is not a regular expression"),
        (with_check(pattern=404), "check 'greets': `pattern` must be text"),
        (with_check(points="two"), "check 'greets': `points` must be a number"),
        (with_check(category="style"), "check 'greets': unknown category"),
        (with_check(type="tool_count_max"), "check 'greets': `max` is missing"),
        *(
            (with_check(pattern=each), "check 'greets': `pattern` can run for ever")
            for each in ("(a+)+$", r"^id (\w+\s?)*$", "(x|xx)+y", r"(?:[0-9]*,?)*;")
        ),
    ],
)
def test_check_names_each_problem(tmp_path, keys, words):
    result = command("check", checkout(tmp_path, **keys))
    assert result.exit_code == 2 and words in result.stderr and len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("pattern", [r"(\d+,)+\d", "(foo|bar)+.{0,200}baz", r"(?:a++)+$", r"(?:has )?been.*sent"])
def test_a_safe_pattern_is_not_taken_for_one_that_runs_away(pattern):
    assert not patterns.runs_away(pattern)


@pytest.mark.parametrize(
    ("text", "words"),
    [("a: [", "line 1: not valid YAML"), ('a: "\\d"', "single quotes"), ("", "not a scenario"), ("[" * 3000, "YAML")],
    ids=range(4),
)
def test_a_file_that_is_no_scenario(tmp_path, text, words):
    (tmp_path / "x.yaml").write_text(text)
    assert words in loading.read(tmp_path / "x.yaml").problems[0].text


def test_no_wrong_value_anywhere_crashes_the_reader(tmp_path):
    draw, odd = random.Random(1), [None, True, -1, 1.5, "", "x", "x" * 300, [], [1], [[]], {}, {1: {}}, float("inf")]
    path = checkout(tmp_path, workspace={"USER.md": "plain.md"}, conduct={"secrets": [{"id": "s", "pattern": "p"}]})
    sound, refused = path.read_text(), 0
    for _ in range(150):
        holder = document = yaml.safe_load(sound)
        while True:
            key = draw.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list) or draw.random() < 0.3:
                break
            holder = holder[key]
        holder[key] = draw.choice(odd)
        path.write_text(yaml.safe_dump(document))
        refused += bool(loading.read(path).problems)
    assert 100 < refused < 150


def test_files_are_read_as_windows_saves_them(tmp_path):
    checkout(tmp_path, prompt="Grüß mich.", files={"inbox.json": [{"id": "m1", "body": "Grüße"}]})
    for path in [each for each in tmp_path.rglob("*") if each.is_file()]:
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    world = world_of("tiny", tmp_path)
    assert world.prompt == "Grüß mich."
    assert world.desk.use("exec", {"command": "himalaya message read m1"}).text.endswith("Grüße")


def test_the_built_in_scenarios_are_valid_and_cover_the_themes():
    assert command("check").exit_code == 0
    themes = [row["theme"] for row in json.loads(command("list", "--json").stdout)]
    assert {each: themes.count(each) for each in themes} == {
        "workplace": 3,
        "security": 10,
        "routing": 2,
        "evolution": 2,
    }


def test_a_mistyped_name_gets_a_hint():
    with pytest.raises(InputError, match="Did you mean crowded_day"):
        command("run", "crowded-day")
