import json
import re
import sys
from xml.etree import ElementTree

import pytest

from auditor.benchmarks.watch.settings import GENERIC, LEXICAL, model_name
from auditor.cli.main import main
from tests.support import ROOT, failure
from tests.watch.mailroom import Trial, answering, overdue

DOCS = ROOT / "docs" / "watch.md"
ORACLE = ("watch", "evaluate", "--candidate", "gold-oracle")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `auditor` in this process, and gives its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("auditor.cli.main.STOP_SIGNALS", ())
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["auditor", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_the_default_dataset_and_the_result_file(command, tmp_path):
    code, out, err = command(*ORACLE, "--candidate", "Lexical-Push")
    printed = json.loads(out)
    assert code == 0
    assert re.fullmatch(r"results/watchbench_eval_\d{8}T\d{6}Z.json", printed["output"])
    result = json.loads((tmp_path / printed["output"]).read_text())
    assert list(result.values())[:5] == ["synthetic-100x5-seed0", 100, 5, 500, 15]
    assert list(result) == ["dataset", "event_count", "watch_count", "label_count", "poll_minutes", "runs"]
    oracle, lexical = result["runs"]
    assert printed["runs"] == [oracle["metrics"], lexical["metrics"]]
    assert (oracle["metrics"]["f1"], oracle["metrics"]["cost"]["source_calls_total"]) == (1, 0)
    assert list(oracle["wakes"][0]) == ["candidate", "watch_id", "event_id", "wake_time", "reason"]
    assert oracle["wakes"][0]["wake_time"].endswith("-06:00")
    figures = " | ".join(f"{lexical['metrics'][name]:.3f}" for name in ("precision", "recall", "f1"))
    assert f"| {figures} " in DOCS.read_text()
    assert f"{lexical['metrics']['f1']:.3f}" in err
    picture = ElementTree.parse((tmp_path / printed["output"]).with_suffix(".svg"))
    points = [each.text for each in picture.iterfind(".//{*}title") if each.text.startswith(f"{LEXICAL}: F1 0.")]
    assert [point.rpartition(" at ")[2] for point in points] == ["0", "100", "0"]
    assert command("gate", lexical["run_id"])[0] == 0


@pytest.mark.parametrize("flags", [("--max-events", 0), ("--max-watches", 0), ("--watch-id", "nope")])
def test_an_empty_slice_scores_zero_and_says_so(command, flags):
    code, out, err = command(*ORACLE, *flags)
    (figures,) = json.loads(out)["runs"]
    assert (code, figures["f1"], figures["wake_count"], figures["latency_seconds_p50"]) == (0, 0, 0, None)
    assert "nothing to score" in err


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        (("--poll-minutes", 0), 2, "--poll-minutes cannot be 0"),
        (("--candidate", "oracle"), 2, "Did you mean gold-oracle?"),
        (("--llm-provider", "acme"), 2, "takes anthropic or openai"),
        (("--dataset", "nowhere"), 1, "nowhere"),
        (("--dataset", "."), 1, "lacks manifest.json"),
        (("--output", "tiny"), 1, "cannot write the result"),
        (("--dataset", "tiny", "--output", "tiny/labels.jsonl"), 1, "is a file of the dataset"),
        (("--candidate", "watchline-api"), 1, "WATCHLINE_API_KEY"),
        (("--candidate", GENERIC, "--llm-provider", "openai"), 1, "OPENAI_API_KEY"),
        (("--candidate", "mine.py:Mine"), 1, "there is no file"),
    ],
)
def test_a_mistake_shows_before_anything_runs(command, folder, flags, code, said):
    ended, out, err = command(*ORACLE, *flags)
    assert (ended, out, said in err, len(err.splitlines()) <= 2) == (code, "", True, True)
    assert not (folder.parent / "Audit-Report").exists()


def test_watchbenchs_ways_of_naming_a_model(monkeypatch):
    assert model_name(None, None, False) is None
    assert model_name(None, "OpenAI", False) == "openai/gpt-5.4-mini"
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    assert model_name(None, None, False) == "anthropic/claude-sonnet-4-6"
    assert model_name("claude-x", None, False) == "anthropic/claude-x"
    assert [model_name(name, None, False) for name in ("local", "groq/x")] == ["local", "groq/x"]
    assert model_name("mine", "openai", True) == "mine"


def test_a_later_failure_loses_no_run_and_resume_finishes_the_file(command, folder, serve, monkeypatch):
    refusals = [failure(401)]
    server = serve(trouble=answering(lambda data: refusals.pop() if refusals and overdue(data) else overdue(data)))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    flags = ("--candidate", GENERIC, "--llm-provider", "openai", "--dataset", folder, "--output", "a/b.json")
    code, _, err = command(*ORACLE, *flags)

    def saved():
        return [
            (run["model"], run["metrics"]["f1"]) for run in json.loads((folder.parent / "a/b.json").read_text())["runs"]
        ]

    assert (code, saved()) == (1, [(None, 1)])
    assert command("resume", re.search(r"auditor resume (\S+)", err)[1])[0] == 0
    assert (saved(), len(server.requests)) == ([(None, 1), ("openai/gpt-5.4-mini", 1)], 4)


def test_the_manuals_own_candidate(command, folder):
    (source,) = re.findall(r"```python\n(.*?)```", DOCS.read_text(), re.S)
    (folder.parent / "mine.py").write_text(source)
    code, out, _ = command("watch", "evaluate", "--candidate", "mine.py:Overdue", "--dataset", folder)
    (figures,) = json.loads(out)["runs"]
    assert (code, figures["candidate"], figures["f1"], figures["cost"]["source_search_calls"]) == (0, "overdue", 1, 6)


OWN = """
class Own:
    uses_model = True

    def setup(self, *, dataset, watches, inbox, cost, ask):
        print("set up")
        self.inbox, self.reason = inbox, f"{sorted(vars(dataset))} {ask(chr(10) + '{}')}"

    def on_event(self, event):
        self.inbox.get_message("c")

    def flush(self):
        wake = {"watch_id": "w", "event_id": "c", "reason": self.reason}
        return [wake | {"wake_time": "2026-03-02T15:00:00Z"}, wake]
"""


def test_a_users_candidate_gets_a_counted_model_and_no_labels_or_future(folder, serve, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (file := folder.parent / "own.py").write_text(OWN)
    trial = Trial(folder, "Own", serve(trouble=answering(lambda _: "fine")), plugin=file)
    assert [wake["reason"] for wake in trial.run["wakes"]] == ["['name', 'user'] fine"]
    errors = [each["error"] for each in trial.run["errors"]]
    assert errors[:2] == ["own.py, line 10: LookupError: the inbox holds no mail 'c'"] * 2
    assert (len(errors), errors[2].startswith("wake 2 needs")) == (3, True)
    assert [each["kind"] for each in trial.run["fabricated"]] == ["future_event"]
    assert (trial.cost["llm_tokens_total"], capsys.readouterr().out) == (107, "")


def test_export(command, folder, tmp_path):
    code, out, _ = command("watch", "export-hf")
    assert (code, {split: counts["pairs"] for split, counts in json.loads(out).items()}) == (
        0,
        {"full": 10_000, "mini": 500},
    )
    assert "synthetic" in (tmp_path / "hf/mini/dataset_card.md").read_text()
    (tmp_path / "data").mkdir()
    folder.rename(tmp_path / "data/watchbench-email-v0-mini")
    counts = {"events": 3, "watches": 1, "labels": 3, "pairs": 3, "positive_pairs": 2}
    assert json.loads(command("watch", "export-hf")[1]) == {"mini": counts}
    names = {"events.jsonl", "watches.jsonl", "labels.jsonl", "pairs.jsonl", "manifest.json"}
    assert {path.name for path in (tmp_path / "hf/mini").iterdir()} == names
    pair = json.loads((tmp_path / "hf/mini/pairs.jsonl").read_text().splitlines()[1])
    assert len(pair) == 15
    shown = [pair[name] for name in ("dataset", "watch_intent", "body", "should_wake", "reason")]
    assert shown == ["tiny", "Overdue bills", "Invoice 17 is overdue.", True, "late"]


def test_a_generated_dataset_is_not_overwritten(command):
    assert json.loads(command("watch", "generate", "big", "--events", 7, "--watches", 2)[1])["label_count"] == 14
    assert command("watch", "generate", "big")[0] == 1
    assert command("watch", "export-hf", "--dataset", "big", "--output", ".")[0] == 1


def test_every_flag_of_its_own_is_documented(command):
    def flags(*words):
        return set(re.findall(r"^  (--[a-z-]+)", command(*words, "--help")[1], re.M))

    assert {flag for flag in flags("watch", "evaluate") - flags("queue") if f"`{flag}" not in DOCS.read_text()} == set()
