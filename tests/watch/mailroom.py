"""Small datasets, a model that reads the polling prompt, and a way to run one candidate in this process."""

import json
from datetime import datetime

from auditor.benchmarks.watch.dataset import Dataset, Email, Watch
from auditor.benchmarks.watch.settings import WatchSettings
from auditor.benchmarks.watch.work import WORK
from auditor.models import chat
from auditor.record.files import new_run
from tests.support import Answer


def at(clock):
    return datetime.fromisoformat(f"2026-03-02T{clock}:00-06:00")


def mail(id, clock, body="Nothing much.", subject="Hello", thread=None):
    return Email(id, at(clock), thread or f"t-{id}", "Dana Reyes", "dana@acme.example", subject, body)


def example():
    """The specification's: one watch, which wants b and c."""
    events = [mail("a", "09:00"), mail("b", "09:20", "Invoice 17 is overdue."), mail("c", "10:00", "Still overdue.")]
    labels = [("w", "a", False, ""), ("w", "b", True, "late"), ("w", "c", True, "later")]
    return Dataset({"name": "tiny"}, {"user": {"name": "Robin"}}, [Watch("w", "Overdue bills")], events, labels)


def data_in(request):
    """The JSON in the last question."""
    lines = chat.text_of(next(each for each in reversed(request["messages"]) if "\n{" in chat.text_of(each))).split(
        "\n"
    )
    return json.loads(next(line for line in lines if line.startswith("{")))


def overdue(data):
    return [{"watch_id": "w", "event_id": e["event_id"]} for e in data["new_emails"] if "overdue" in e["body"]]


def answering(decide):
    """For `serve(trouble=...)`. `decide` gets the question's JSON, and returns a value, a text or an Answer."""

    def trouble(_, request):
        if not any("\n{" in chat.text_of(each) for each in request["messages"]):
            return Answer(body=chat.reply(request["model"], command="true"))
        if isinstance(said := decide(data_in(request)), Answer):
            return said
        body = chat.reply(request["model"], said if isinstance(said, str) else json.dumps(said))
        return Answer(body=body | {"usage": {"prompt_tokens": 100, "completion_tokens": 7}})

    return trouble


class Trial:
    """One run, which `again` resumes."""

    def __init__(self, folder, candidate, server=None, **chosen):
        model = {"model": "lab-model", "base_url": server.url} if server else {}
        usual = {"dataset": folder, "poll_minutes": 30, "out": folder.parent / "Audit-Report", "runtime": "direct"}
        self.settings = WatchSettings.settle(candidate=candidate, **usual | model | chosen)
        self.files = new_run(self.settings.out, "Watch")
        self.again()

    def again(self):
        ending = WORK.run(self.settings, self.files)
        self.result, self.fault = ending.result, ending.fault
        return self

    @property
    def run(self):
        assert self.fault is None
        return self.result.details["runs"][0]

    @property
    def wakes(self):
        return [(wake["watch_id"], wake["event_id"], wake["wake_time"][11:16]) for wake in self.run["wakes"]]

    @property
    def counts(self):
        return tuple(self.run["metrics"][name] for name in ("true_positive", "false_positive", "false_negative"))

    @property
    def cost(self):
        return self.run["metrics"]["cost"]
