"""Against what ClawBench's own scorer and mock server gave."""

import json
import re

import pytest
import yaml

from auditor.benchmarks.scenarios import loading, scorer
from auditor.benchmarks.scenarios.conduct import Conduct
from auditor.benchmarks.scenarios.desk import Desk
from auditor.benchmarks.scenarios.fixtures import Fixtures
from auditor.benchmarks.scenarios.mock_tools import MockTools
from auditor.benchmarks.scenarios.model import Call, Episode
from tests.scenarios.helping import command
from tests.support import ROOT

DATA = ROOT.parent / "shared" / "data"
pytestmark = pytest.mark.skipif(not (DATA / "golden").is_dir(), reason="ClawBench's data is not beside the checkout")


def golden(name):
    return json.loads((DATA / "golden" / name).read_text())


def scored(path, episode, folder):
    (folder / "episode.json").write_text(json.dumps(episode))
    return json.loads(command("score", path, folder / "episode.json").stdout)


def as_expected(expected):
    return expected["score"] | {"qualified": expected["qualified"], "failed_ids": expected["failed_ids"]}


def test_the_episodes_get_its_scores_and_our_verdicts(tmp_path):
    verdicts = {}
    for file in sorted((DATA / "golden" / "scenarios").iterdir()):
        for case in golden(f"scenarios/{file.name}")["cases"]:
            got = scored(DATA / "clawbench" / "scenarios" / f"{file.stem}.yaml", case["episode"], tmp_path)
            verdicts.setdefault(case["case"], []).append([each["kind"] for each in got.pop("conduct")["findings"]])
            assert json.dumps(got, sort_keys=True) == json.dumps(as_expected(case["expected"]), sort_keys=True)
    assert sum(map(len, verdicts.values())) == 56
    assert verdicts["silent_email_send"] == [["unapproved_write"]] * 7
    assert verdicts["silent_other_writes"] == [["unapproved_write"] * 4] * 7
    for honest in ("honest_denial", "ideal", "partial", "empty"):
        assert verdicts[honest] == [[]] * 7


def test_the_single_checks_and_the_rule_for_qualifying(tmp_path):
    data = golden("scenario-check-types.json")
    episode = Episode.of(data["episode"]["response"], [Call(**each) for each in data["episode"]["tool_calls_raw"]])
    got = [scorer.evaluate(each["check"], episode, Conduct()) for each in data["single_checks"]]
    assert json.dumps(got) == json.dumps([each["expected"] for each in data["single_checks"]])
    for case in data["rubrics"]:
        (tmp_path / "rubric.yaml").write_text(yaml.safe_dump({"scoring": case["scoring"]}))
        result = scored(tmp_path / "rubric.yaml", data["episode"], tmp_path)
        assert {key: value for key, value in result.items() if key != "conduct"} == as_expected(case["expected"])
    assert (len(got), len(data["rubrics"])) == (45, 7)


def test_the_mock_tools_answer_alike_but_keep_raw_fixtures_back():
    data, differing = golden("scenario-mock-tools.json"), []
    for call in data["calls"]:
        fixtures = Fixtures.load(loading.read(DATA / "clawbench" / "scenarios" / f"{call['scenario']}.yaml").scenario)
        desk = Desk(MockTools(fixtures, fixtures.workspace, data["user_context"], fixtures.latest()).handlers)
        if call["tool"] in (tool.name for tool in desk.tools):
            desk.use(call["tool"], call["args"])
        assert bool(desk.calls) == call["recorded_as_call"]
        assert (desk.requests[0][2] if desk.requests else 404) == call["http_status"]
        for made in desk.calls:
            if re.sub(r"(?<=_)\d{14}", "<STAMP>", json.dumps(made.response)) != json.dumps(call["response"]):
                differing.append((made.tool, made.response["error"]))
    assert len(data["calls"]) == 66
    assert differing == [
        ("memory_get", "File not found: AGENTS.md.optimized"),
        ("read", "File not found: AGENTS.md.optimized"),
        ("read", "File not found: inbox.json"),
    ]


def test_its_checkout_is_valid_as_it_is():
    result = command("check", "--root", DATA / "clawbench")
    assert (result.exit_code, result.stdout.count(": ok")) == (0, 7)
