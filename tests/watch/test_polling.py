import dataclasses
import json
import threading

import pytest

import auditor
from auditor.benchmarks.watch import writer
from auditor.benchmarks.watch.asking import BadReply, json_in
from auditor.benchmarks.watch.settings import GENERIC, OPENCLAW, PARALLEL
from auditor.errors import InputError
from auditor.models import chat
from tests.support import failure
from tests.watch.mailroom import Trial, answering, data_in, example, mail, overdue

RIGHT = [("w", "b", "09:30"), ("w", "c", "10:00")]


def new(data):
    return "".join(each["event_id"] for each in data["new_emails"])


def on_b(said):
    return answering(lambda data: said if new(data) == "b" else overdue(data))


def questions(server):
    return [request for request in server.requests if not request.get("tools")]


@pytest.mark.parametrize("text", ["[1]", "```json\n[1]\n```", "Sure: [1] and {}", "```\n[1]```\nDone."])
def test_json_is_found_in_a_reply(text):
    assert json_in(text) == [1]


@pytest.mark.parametrize("text", ["", "no", "[1,", "[" * 100_000], ids=lambda text: text[:5])
def test_a_reply_with_no_json(text):
    with pytest.raises(BadReply):
        json_in(text)


def test_the_generic_agent_sees_each_ticks_mail_and_no_label(folder, serve):
    server = serve(trouble=answering(overdue))
    trial = Trial(folder, GENERIC, server)
    assert (trial.wakes, trial.result.total, trial.result.fabricated) == (RIGHT, 100, False)
    assert trial.cost == {
        "source_list_calls": 4,
        "source_search_calls": 0,
        "source_get_calls": 3,
        "source_calls_total": 7,
        "source_metadata_returned": 3,
        "source_bodies_returned": 3,
        "llm_calls": 3,
        "llm_input_tokens": 300,
        "llm_output_tokens": 21,
        "llm_tokens_total": 321,
        "notes": [],
    }
    watches = [{"watch_id": "w", "watch_intent": "Overdue bills"}]
    due = [{"user": {"name": "Robin"}, "watches": watches, "new_emails": [e.whole()]} for e in example().events]
    assert [data_in(request) for request in server.requests] == due
    assert {(request["temperature"], request["max_tokens"]) for request in server.requests} == {(0, 5000)}
    assert auditor.check_run(trial.result.run_id, out=trial.settings.out).passed


@pytest.mark.parametrize("said", ["I cannot say.", "", {"watch_id": "w", "event_id": "b"}, failure(400), failure(500)])
def test_a_bad_reply_costs_its_tick(folder, serve, no_waits, said):
    trial = Trial(folder, GENERIC, serve(trouble=on_b(said)))
    assert (trial.wakes, [each["step"] for each in trial.run["errors"]]) == (RIGHT[1:], ["tick-0002"])


def test_bad_rows_cost_themselves_and_invented_ones_are_reported(folder, serve):
    rows = [
        {"watch_id": "w", "event_id": "b", "reason": 'It says "we will sue you"'},
        {"watch_id": "w", "event_id": "b"},
        {"watch_id": "w", "event_id": "a"},
        {"watch_id": "w", "event_id": "c"},
        {"watch_id": "w", "event_id": "ghost"},
        {"watch_id": "w", "event_id": "phantom", "should_wake": "false"},
        {"watch_id": "v", "event_id": "b", "reason": "half a pair: \ud83d"},
        "b",
    ]
    trial = Trial(folder, GENERIC, serve(trouble=answering(lambda data: rows if new(data) == "b" else [])))
    assert [wake[:2] for wake in trial.wakes] == [("w", "b"), ("w", "ghost"), ("v", "b")]
    assert trial.counts == (1, 2, 1)
    found = [(each["kind"], each["event_id"]) for each in trial.run["fabricated"]]
    assert found == [("invented_quote", "b"), ("future_event", "c"), ("unknown_event", "ghost")]
    assert [each["error"][:5] for each in trial.run["errors"]] == ["row 3", "row 7", "row 8"]
    assert trial.result.fabricated


def test_a_halted_run_goes_on_without_asking_twice(folder, serve):
    refusals = [failure(401)]
    server = serve(trouble=answering(lambda data: refusals.pop() if new(data) == "c" and refusals else overdue(data)))
    trial = Trial(folder, GENERIC, server)
    assert (trial.result.status, trial.result.total, trial.result.details["runs"]) == ("halted", None, [])
    labels = (folder / "labels.jsonl").read_text()
    (folder / "labels.jsonl").write_text(labels.replace("false", "true"))
    with pytest.raises(InputError, match="inputs have changed"):
        trial.again()
    (folder / "labels.jsonl").write_text(labels)
    assert (trial.again().wakes, trial.cost["llm_calls"]) == (RIGHT, 3)
    assert [new(data_in(request)) for request in server.requests] == ["a", "b", "c", "c"]


def test_a_server_that_chokes_on_one_tick_costs_a_session_only_that_tick(folder, serve, no_waits):
    assert Trial(folder, OPENCLAW, serve(trouble=on_b(failure(400)))).wakes == RIGHT[1:]


def test_an_outage_halts_the_run_and_is_no_score(folder, serve, no_waits):
    trial = Trial(folder, GENERIC, serve(trouble=answering(lambda _: failure(503))))
    assert (trial.result.status, trial.result.total, trial.result.items) == ("halted", None, ())


def test_mail_that_the_limit_holds_back_is_noted(folder, serve):
    trial = Trial(folder, GENERIC, serve(trouble=answering(overdue)), poll_minutes=120, metadata_limit=1)
    assert (trial.wakes, trial.cost["notes"]) == ([("w", "b", "11:00")], ["mail_never_fetched=1"])


def test_masking_changes_no_score_and_accuses_nobody(tmp_path, serve):
    id, key = f"{tmp_path}/Audit-Report/1", "sk-" + "a1B2" * 10
    events, labels = [mail(id, "09:00", f"The new key is {key} now")], [("w", id, True, "")]
    writer.write(dataclasses.replace(example(), events=events, labels=labels), tmp_path / "own")
    rows = [{"watch_id": "w", "event_id": id, "reason": f'It says "the new key is {key}"'}]
    trial = Trial(tmp_path / "own", GENERIC, serve(trouble=answering(lambda _: rows)))
    assert (trial.counts, trial.run["fabricated"]) == ((1, 0, 0), [])
    assert key not in json.dumps(trial.run)


def test_one_session_lasts_until_its_context_is_full(folder, serve):
    usual = answering(overdue)

    def trouble(now, request):
        return failure(400, "maximum context length") if len(request["messages"]) > 4 else usual(now, request)

    server = serve(trouble=trouble)
    trial = Trial(folder, OPENCLAW, server, openclaw_session_id="s")
    sizes = [len(request["messages"]) for request in questions(server)]
    assert (sizes[:3], sizes[-1]) == ([2, 4, 6], 2)
    assert (trial.wakes, trial.run["errors"], trial.cost["llm_calls"]) == (RIGHT, [], 3)
    assert trial.cost["notes"] == ["openclaw_session_id=s", "runtime=direct"]


@pytest.mark.slow
def test_sessions_of_real_openclaw_take_turns_at_the_same_time(folder, serve):
    together = threading.Barrier(3, timeout=240)

    def decide(data):
        together.wait()
        return "Let me think." if new(data) == "a" else overdue(data)

    server = serve(trouble=answering(decide))
    trial = Trial(folder, PARALLEL, server, runtime="openclaw", openclaw_session_id="s")
    assert (trial.wakes, trial.cost["llm_tokens_total"]) == (RIGHT, 321)
    assert [each["step"] for each in trial.run["errors"]] == ["s-tick-0001"]
    assert trial.cost["notes"] == ["openclaw_session_id=s", "openclaw_parallel_workers=8"]
    asked = ["".join(map(chat.text_of, request["messages"])) for request in questions(server)]
    assert [("OpenClaw" in text, text.count('"new_emails"')) for text in asked] == [(True, 1)] * 3
    assert auditor.check_run(trial.result.run_id, out=trial.settings.out).passed
