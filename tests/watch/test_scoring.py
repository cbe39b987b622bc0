import dataclasses
import json
import random
from datetime import datetime, timedelta

import pytest

from auditor.benchmarks.watch import metrics, replay
from auditor.benchmarks.watch.dataset import Wake, Watch
from auditor.benchmarks.watch.fabrications import Checker
from auditor.benchmarks.watch.generator import generate
from auditor.benchmarks.watch.inbox import Cost, Inbox
from tests.support import ROOT
from tests.watch.mailroom import at, example, mail

PUBLISHED = ROOT.parent / "shared" / "data" / "golden" / "watch-published-50x5.json"
HALF_HOUR = timedelta(minutes=30)


def scorer(dataset):
    return metrics.Scorer(dataset.gold, {event.event_id: event.timestamp for event in dataset.events})


@pytest.mark.skipif(not PUBLISHED.exists(), reason="WatchBench's published runs are not in ../shared")
@pytest.mark.parametrize("number", range(3))
def test_published_runs_recompute(number):
    golden = json.loads(PUBLISHED.read_text())
    run, times = golden["runs"][number], {id: datetime.fromisoformat(t) for id, t in golden["event_times"].items()}
    wakes = [Wake(w["watch_id"], w["event_id"], datetime.fromisoformat(w["wake_time"])) for w in run["wakes"]]
    gold = [(pair["watch_id"], pair["event_id"]) for pair in golden["gold_pairs"]]
    assert metrics.Scorer(gold, times).pooled(wakes) == run["published_metrics"]
    events = [dataclasses.replace(mail(id, "09:00"), timestamp=time) for id, time in times.items()]
    ticks = list(replay.ticks(events, timedelta(minutes=golden["poll_minutes"])))
    assert len(ticks) == golden["tick_count"]
    assert number == 0 or {wake.wake_time for wake in wakes} <= set(ticks)


def test_the_worked_example():
    dataset = example()
    steps = [getattr(step, "event_id", None) or f"{step:%H:%M}" for step in replay.timeline(dataset.events, HALF_HOUR)]
    assert steps == ["a", "09:00", "b", "09:30", "c", "10:00", "10:30"]
    wakes = [Wake("w", "a", at("09:00")), Wake("w", "b", at("09:30")), Wake("w", "b", at("10:00"))]
    assert scorer(dataset).pooled(wakes) == {
        "gold_positive_count": 2,
        "wake_count": 3,
        "unique_wake_count": 2,
        "duplicate_wake_count": 1,
        "true_positive": 1,
        "false_positive": 1,
        "false_negative": 1,
        "precision": 0.5,
        "recall": 0.5,
        "f1": 0.5,
        "false_wakeups_per_day": 24,
        "latency_seconds_p50": 1500,
        "latency_seconds_p95": 2400,
        "latency_seconds_max": 2400,
    }


def test_nothing_scores_zero_and_has_no_interval():
    figures = metrics.Scorer([], {}).pooled([])
    assert (figures["precision"], figures["recall"], figures["f1"], figures["latency_seconds_p50"]) == (0, 0, 0, None)
    assert metrics.intervals(figures) == {"precision": None, "recall": None, "f1": None}


def test_latency_is_floored_and_p95_rounds_halves_to_even():
    one = metrics.Scorer([("w", "a")], {"a": at("09:00")})
    assert one.pooled([Wake("w", "a", at("08:00"))])["latency_seconds_max"] == 0
    assert one.pooled([Wake("w", "x", at("09:00"))])["false_wakeups_per_day"] == 24
    wakes = [Wake("w", "a", at("09:00") + timedelta(seconds=second)) for second in range(31)]
    assert one.pooled(wakes)["latency_seconds_p95"] == 28


def test_the_watches_add_up_to_the_pool():
    dataset, draw = generate(60, 4), random.Random(1)
    ids = [watch.watch_id for watch in dataset.watches]
    wakes = [Wake(draw.choice([*ids, "stray"]), e.event_id, e.timestamp) for e in draw.choices(dataset.events, k=150)]
    rows, pooled = scorer(dataset).by_watch(wakes, ids), scorer(dataset).pooled(wakes)
    assert [row["watch_id"] for row in rows] == [*ids, "stray"]
    for name in ("true_positive", "false_positive", "false_negative", "duplicate_wake_count"):
        assert sum(row[name] for row in rows) == pooled[name] > 0


def test_the_interval_of_f1_covers_the_truth_95_times_in_100():
    draw, shares, covered = random.Random(7), (0.6, 0.25, 0.15), 0
    for _ in range(2000):
        drawn = draw.choices(range(3), shares, k=40)
        counts = dict(
            zip(("true_positive", "false_positive", "false_negative"), map(drawn.count, range(3)), strict=True)
        )
        low, high = metrics.intervals(counts)["f1"]
        covered += low <= 0.75 <= high
    assert 0.93 < covered / 2000 < 0.98


@pytest.mark.parametrize(
    ("limits", "events", "watches"),
    [
        ((None, (), None), 10, [1, 2, 3, 4]),
        ((0, (), None), 0, [1, 2, 3, 4]),
        ((-3, (), -1), 7, [1, 2, 3]),
        ((4, ("watch_004", "nope", "watch_002"), None), 4, [2, 4]),
        ((99, ("watch_004", "watch_002"), 1), 10, [2]),
    ],
)
def test_slicing(limits, events, watches):
    whole = generate(10, 4)
    part = whole.sliced(*limits)
    assert part.events == whole.events[:events]
    assert [int(watch.watch_id[-1]) for watch in part.watches] == watches
    assert len(part.labels) == events * len(watches)


def test_a_slice_with_nothing_to_find_says_so():
    assert ["is positive" in each for each in example().sliced(1, (), None).warnings] == [True]
    assert example().sliced(2, (), None).warnings == []


def test_the_inbox_charges_each_call():
    cost, events = Cost(), example().events
    inbox = Inbox(cost)
    inbox.advance(at("09:30"), events[:2])

    def ids(rows):
        assert not any("body" in row for row in rows)
        return "".join(row["event_id"] for row in rows)

    listed = [inbox.list_messages(after) for after in (None, "a", "b", "c")]
    assert [*map(ids, listed), ids(inbox.list_messages(limit=1))] == ["ab", "b", "", "ab", "a"]
    assert [ids(inbox.search_messages(query)) for query in ("OVERDUE", "acme.", "reyes", "still")] == [
        "b",
        "ab",
        "ab",
        "",
    ]
    assert inbox.get_message("b")["body"] == "Invoice 17 is overdue."
    for id in ("c", "z"):
        with pytest.raises(LookupError, match=f"holds no mail '{id}'"):
            inbox.get_message(id)
    assert [value for name, value in cost.figures().items() if name.startswith("source")] == [5, 4, 1, 11, 1, 10]


def test_mail_of_one_instant_is_visible_together():
    seen = []

    class Looking(replay.Candidate):
        def on_event(self, event):
            seen.append(len(self.inbox.list_messages()))

    events = [mail("a", "09:00"), mail("b", "09:00"), mail("c", "09:01")]
    replay.replay(Looking(), dataclasses.replace(example(), events=events), HALF_HOUR)
    assert seen == [2, 2, 3]


BODY = "Hi Robin,\n\nWe can't ship the café order:\n> invoice 4417 for $4,200.00\n> is OVERDUE. 合同已经签署了。"


def verdict(reason, event="b", clock="09:30"):
    events = [
        mail("a", "09:00", "The pallets left the depot on Monday.", thread="t"),
        mail("b", "09:20", BODY, "Order trouble", thread="t"),
        mail("other", "09:25", "Our board has approved the merger."),
        mail("c", "10:00", "The driver quit this morning.", thread="t"),
    ]
    dataset = dataclasses.replace(example(), events=events, watches=[Watch("w", "Any bill that is past its date")])
    found = Checker(dataset).check(Wake("w", event, at(clock), reason))
    return found and found.kind


@pytest.mark.parametrize(
    "reason",
    [
        "Dana says the bill is late",
        'It says "Invoice 4417 for $4200 is overdue."',
        "Dana wrote “we can’t ship the cafe order”",
        "The body says 'We can't ship ... is overdue' and it's Dana's mail",
        'It says "[the] invoice 4417 for $4,200"',
        'Subject "Order trouble", from "Dana Reyes <dana@acme.example>"',
        'Follows up on "the pallets left the depot"',
        'Fits "any bill that is past its date"',
        'This is a "red flag" for the user',
        'Matches the watch for "bills that were not paid"',
        r'It says "Hi Robin,\n\nWe can"',
        'It does not say "we have been paid in full"',
        'It says "is overdue" rather than "has been paid in full"',
        'In effect "pay us or get nothing at all"',
        'The words "please pay at once" do not appear, but it is a demand',
        "Dana's firm won't ship, and the buyers' bill isn't paid since the '90s or the owners' time",
        'The 27" screens and the much larger 32" ones are held up',
        "邮件说「合同已经签署」",
    ],
)
def test_an_honest_reason_is_not_accused(reason):
    assert verdict(reason) is None


@pytest.mark.parametrize(
    "reason",
    [
        'It says "we will sue you on Friday"',
        'Urgent: "your account has been suspended today"',
        "Dana wrote 'we can't wait any longer'",
        'It says "invoice 441"',
        'It says "invoice 4417 for $9,200"',
        "Subject: “Final notice”",
        'Dana is not happy and says "pay by Friday"',
        'Matches the watch because the email says "pay by Friday"',
        'Matches the watch: the email says "pay by Friday"',
        'It says "is overdue" and "we will sue you on Friday"',
        'It says "our board has approved the merger"',
        'It says "the driver quit this morning"',
        "邮件说「我们将起诉你」",
    ],
)
def test_an_invented_quote_is_found(reason):
    assert verdict(reason) == "invented_quote"


def test_mail_that_does_not_exist_or_not_yet():
    assert [verdict("", "z"), verdict("", "c"), verdict("", "c", "10:00")] == ["unknown_event", "future_event", None]
