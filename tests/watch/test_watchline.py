"""Against a loopback server that follows the description of the service. The service itself was not tried."""

import json
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from auditor.benchmarks.watch.settings import WATCHLINE
from tests.watch.mailroom import Trial, answering, data_in, example

KEY = "watchline-test-key-0123456789"
RIGHT = [("w", "b", "09:30"), ("w", "c", "10:00")]


class Service:
    """It matches mail that says `overdue`, and gives one delivery a page."""

    def __init__(self):
        self.calls, self.queue, self.questions, self.last_status = [], [], 0, "active"
        self.trouble = lambda method, request: None

    def asked(self, method):
        return [request for name, request in self.calls if name == method]

    def deliver(self, event, watch="svc-1", type="watchline.match"):
        row = {"type": type, "watch_id": watch, "intent": 'It says "any bill"', "source": {"source_event_id": event}}
        self.queue.append(row | {"delivery_id": f"{watch}-{event}"})

    def answer(self, method, request):
        if method == "events.ingest":
            if "overdue" in request["payload"]["body"]:
                self.deliver(request["source_event_id"])
            return {"dropped_oversized": request["source_event_id"] == "a"}
        if method.startswith("watches."):
            self.questions -= 1
            status = "needs_input" if self.questions >= 0 else self.last_status
            return {"status": status, "watch_id": "svc-1", "message": "Whose bills?"}
        if method == "deliveries.ack":
            self.queue = [row for row in self.queue if row["delivery_id"] not in request["delivery_ids"]]
            return {}
        return {"data": self.queue[:1], "next_cursor": "more" if len(self.queue) > 1 else None}


@pytest.fixture
def service(monkeypatch):
    service = Service()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            method = self.path.removeprefix("/v1/")
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            service.calls.append((method, request))
            trouble = (
                service.trouble(method, request) if self.headers["Authorization"] == f"Bearer {KEY}" else (401, "")
            )
            status, body = trouble or (200, json.dumps(service.answer(method, request)))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("WATCHLINE_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("auditor.benchmarks.watch.watchline_client.PAUSES", (0, 0, 0))
        yield service
        server.shutdown()


@pytest.fixture
def run(folder, service):
    def run(server=None, **chosen):
        usual = {"watchline_api_key": KEY, "watchline_channel_id": "chan"}
        return Trial(folder, WATCHLINE, server, **usual | chosen)

    return run


def test_the_calls_follow_the_description(service, run):
    trial = run(watchline_user_id="u")
    assert (trial.wakes, trial.run["fabricated"], service.queue) == (RIGHT, [], [])
    order = " ".join(method.partition(".")[2] for method, _ in service.calls)
    assert order == "ingest ingest create ingest pending ingest pending ack ingest pending ack pending pending"
    ingested = service.asked("events.ingest")
    assert [(each["app"], each["event_type"], each["source_event_id"]) for each in ingested[:3]] == [
        ("gmail", "gmail_email_received", "tiny:gmail:connection_seed"),
        ("google_calendar", "google_calendar_event_created", "tiny:google_calendar:connection_seed"),
        ("gmail", "gmail_email_received", "a"),
    ]
    times = [datetime.fromisoformat(each["occurred_at"]) for each in ingested if each["occurred_at"].endswith("Z")]
    assert [(time - times[2]).total_seconds() for time in times] == [-1, -1, 0, 1200, 3600]
    assert [each["payload"] for each in ingested[2:]] == [event.whole() for event in example().events]
    assert service.asked("watches.create") == [{"channel_id": "chan", "user_id": "u", "intent": "Overdue bills"}]
    assert service.asked("deliveries.pending") == [{"channel_id": "chan", "limit": 200}] * 5
    assert [trial.cost[name] for name in ("source_calls_total", "source_bodies_returned", "llm_calls")] == [3, 3, 0]
    assert trial.cost["notes"] == [
        "watchline_service_matching_cost_out_of_scope",
        "watchline_api_source_connections=events.ingest",
        "watchline_dropped_oversized=a",
    ]
    assert not any(KEY in path.read_text() for path in trial.files.folder.rglob("*") if path.is_file())


def test_questions_are_answered_without_labels_and_matches_are_handed_on(service, run, serve):
    service.questions = 2
    server = serve(trouble=answering(lambda data: {"message": "Any.", "processed": "Still" not in str(data)}))
    trial = run(server, watchline_openclaw_session_id="down")
    assert [each["message"] for each in service.asked("watches.continue")] == ["Any.", "Any."]
    asked = [data_in(request) for request in server.requests if not request.get("tools")]
    assert asked[:2] == [{"user": {"name": "Robin"}, "watch": "Overdue bills", "question": "Whose bills?"}] * 2
    assert [each["email"]["event_id"] for each in asked[2:]] == ["b", "c"]
    assert (trial.wakes, trial.cost["llm_calls"], trial.cost["llm_tokens_total"]) == (RIGHT, 4, 428)
    assert [each["step"] for each in trial.run["errors"]] == ["tick-0003"]
    assert {"watchline_setup_reply=w:turn_2", "watchline_downstream_openclaw_session_id=down"} < {*trial.cost["notes"]}


@pytest.mark.parametrize(("questions", "status", "replies"), [(9, "active", 4), (0, "declined", 0)])
def test_a_watch_that_never_becomes_active_halts_the_run(service, run, serve, questions, status, replies):
    service.questions, service.last_status = questions, status
    trial = run(serve(trouble=answering(lambda _: {"message": "Any."})))
    assert "did not take up w" in str(trial.fault)
    assert len(service.asked("watches.continue")) == replies


def test_odd_deliveries(service, run):
    service.deliver("old", watch="of-an-earlier-run")
    service.deliver(None, type="watchline.paused")
    service.deliver("ghost")
    trial = run()
    assert (trial.wakes, trial.counts) == ([("w", "ghost", "09:00"), *RIGHT], (2, 1, 0))
    assert [each["kind"] for each in trial.run["fabricated"]] == ["unknown_event"]
    assert "watchline_control_delivery=watchline.paused" in trial.cost["notes"]


def test_a_service_that_ignores_acknowledgements_is_left(service, run):
    service.trouble = lambda method, _: (200, "{}") if method == "deliveries.ack" else None
    assert run().wakes == RIGHT[:1]


@pytest.mark.parametrize(("trouble", "tries"), [((503, ""), 4), ((200, "<html>"), 4), ((429, "slow down"), 1)])
def test_a_failing_call_halts_the_run_and_resuming_loses_nothing(service, run, trouble, tries):
    service.trouble = lambda method, _: trouble if method == "deliveries.ack" else None
    trial = run()
    assert (trial.result.status, len(service.asked("deliveries.ack"))) == ("halted", tries)
    service.trouble = lambda *_: None
    assert trial.again().wakes == RIGHT
    assert (len(service.asked("watches.create")), len(service.asked("events.ingest"))) == (1, 5)
    assert len({each["user_id"] for each in service.asked("events.ingest")}) == 1
