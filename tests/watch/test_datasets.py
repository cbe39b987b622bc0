import gzip
import json
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from auditor.benchmarks.watch import generator, reader, writer
from auditor.errors import InputError
from tests.watch.mailroom import example

GONE = object()


def change(path, line, **fields):
    rows = [json.loads(text) for text in path.read_text().splitlines()]
    rows[line - 1] = {name: value for name, value in (rows[line - 1] | fields).items() if value is not GONE}
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def indented(text):
    return "\n".join(json.dumps(json.loads(line), indent=2) for line in text.splitlines())


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: indented(text).encode(),
        lambda text: f"[{','.join(text.splitlines())}]".encode(),
        lambda text: re.sub(r'"\w+":', lambda key: key[0].upper(), text).encode(),
    ],
)
def test_files_are_read_however_they_were_saved(folder, save):
    for path in folder.glob("*.jsonl"):
        path.write_bytes(save(path.read_text()))
    assert reader.read(folder) == reader.Dataset(**vars(example()) | {"warnings": []})


@pytest.mark.parametrize(
    ("file", "line", "fields", "said"),
    [
        ("events", 3, {"event_id": "a"}, "the id 'a' is already on line 1"),
        ("events", 2, {"timestamp": "2026-03-02T09:20:00"}, "has no time zone"),
        ("events", 2, {"timestamp": "02/03/2026"}, "is not ISO 8601"),
        ("events", 2, {"timestamp": "9999-12-31T23:59:00Z"}, "is not in the years"),
        ("events", 1, {"body": GONE}, "body is missing"),
        ("events", 1, {"to": [{"name": "x"}]}, "to must be a list of texts"),
        ("watches", 1, {"watch_id": None}, "watch_id must be a text"),
        ("labels", 2, {"should_wake": "maybe"}, "should_wake must be true or false"),
        ("labels", 2, {"should_wake": float("nan")}, "should_wake must be true or false"),
        ("labels", 2, {"event_id": ["b"]}, "event_id must be a text"),
    ],
)
def test_a_bad_row_is_named(folder, file, line, fields, said):
    change(folder / f"{file}.jsonl", line, **fields)
    with pytest.raises(InputError, match=f"{file}.jsonl, line {line}: .*{said}"):
        reader.read(folder)


@pytest.mark.parametrize(
    ("added", "said"),
    [
        (b'{"watch_id": "w", "watch_intent": "again"}', "already on line 1"),
        (b'{"watch_id": "v", "watch_in', "not JSON"),
        (b'{"watch_id": "v", "watch_intent": "caf\xe9"}', "not UTF-8"),
        (b"7", "a JSON object is needed"),
    ],
)
def test_a_bad_line_is_named(folder, added, said):
    path = folder / "watches.jsonl"
    path.write_bytes(path.read_bytes() + b"\n" + added)
    with pytest.raises(InputError, match=f"watches.jsonl, line 3: .*{said}"):
        reader.read(folder)


@pytest.mark.parametrize(
    ("given", "meant"), [("false", False), (" FALSE", False), (0, False), ("True", True), (1, True)]
)
def test_should_wake_is_read_as_it_was_meant(folder, given, meant):
    change(folder / "labels.jsonl", 2, should_wake=given)
    assert (("w", "b") in reader.read(folder).gold) is meant


def test_a_dangling_label_is_left_out_aloud_and_a_repeated_one_counts_once(folder):
    rows = [("w", "zz", True), ("v", "a", True), ("w", "b", False), ("w", "b", True)]
    with (folder / "labels.jsonl").open("a") as file:
        file.writelines(json.dumps({"watch_id": w, "event_id": e, "should_wake": s}) + "\n" for w, e, s in rows)
    dataset = reader.read(folder)
    assert (dataset.gold, len(dataset.labels)) == (example().gold, 5)
    assert re.search(r"labels.jsonl, line 4: there is no event 'zz'.* 1 more", *dataset.warnings)


def test_events_are_sorted_stably_by_instant(folder):
    change(folder / "events.jsonl", 1, timestamp="2026-03-02T16:00:00Z")
    assert [event.event_id for event in reader.read(folder).events] == ["b", "a", "c"]


def test_a_seed_gives_the_same_mail_at_any_size(tmp_path):
    small = generator.generate(100, 5)
    assert small.sha256[:16] == "69fe046a71528ca7"
    assert generator.generate(150, 5).events[:100] == small.events != generator.generate(100, 5, 1).events
    writer.write(small, tmp_path)
    assert reader.read(tmp_path).sha256 == small.sha256
    assert "This dataset is synthetic" in (tmp_path / "dataset_card.md").read_text()
    with pytest.raises(InputError, match="already holds"):
        writer.write(small, tmp_path)


@pytest.mark.parametrize(("events", "watches"), [(500, 20), (150, 130)])
def test_the_labels_follow_from_the_words_alone(events, watches):
    """Worked out afresh from each watch's and mail's text, with none of the generator's decisions."""
    dataset = generator.generate(events, watches, seed=3)
    topics = tomllib.loads(Path(generator.__file__).with_name("mail.toml").read_text())["topics"]
    stating = {t["fact"]: "|".join(re.escape(line).replace(r"\{n\}", r"\d+") for line in t["yes"]) for t in topics}
    gold = set()
    for id, intent in dataset.watches:
        who, company, fact = re.search(r"(anyone|[A-Z]\w+ [A-Z]\w+) at (\w+) .*? that (.*)\.", intent).groups()
        for mail in dataset.events:
            sender = mail.from_email.endswith(f"@{company.lower()}.example") and who in ("anyone", mail.from_name)
            if sender and re.search(stating[fact], mail.body.partition("\n>")[0]):
                gold.add((id, mail.event_id))
    assert gold == set(dataset.gold)
    hard = Counter(reason for *_, reason in dataset.labels if reason.startswith("Hard negative"))
    assert len(hard) == 4
    assert min(hard.values()) > events // 25
