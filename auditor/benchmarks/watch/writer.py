"""Writes a dataset as a WatchBench folder, or in its Hugging Face layout."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from auditor.benchmarks.watch import generator, reader
from auditor.benchmarks.watch.dataset import LABEL_FIELDS, Dataset, Json
from auditor.errors import InputError

CARD = "dataset_card.md"


def write(dataset: Dataset, folder: Path) -> None:
    if taken := [name for name in (*reader.FILES, CARD) if os.path.lexists(folder / name)]:
        raise InputError(f"{folder} already holds {taken[0]}. Choose another folder, or empty this one.")
    save(folder / "stream.json", [as_document(dataset.stream)])
    _write_tables(dataset, folder)


def export(dataset: Dataset, folder: Path) -> dict[str, int]:
    _write_tables(dataset, folder)
    save(folder / "pairs.jsonl", _lines(_pairs(dataset)))
    labels, positive = len(dataset.labels), sum(should_wake for _, _, should_wake, _ in dataset.labels)
    counts = {"events": len(dataset.events), "watches": len(dataset.watches), "labels": labels}
    return counts | {"pairs": labels, "positive_pairs": positive}


def _write_tables(dataset: Dataset, folder: Path) -> None:
    save(folder / "watches.jsonl", _lines(watch._asdict() for watch in dataset.watches))
    save(folder / "events.jsonl", _lines(event.whole() for event in dataset.events))
    save(folder / "labels.jsonl", _lines(dict(zip(LABEL_FIELDS, label, strict=True)) for label in dataset.labels))
    save(folder / "manifest.json", [as_document(dataset.manifest)])
    if card := generator.card(dataset):
        save(folder / CARD, [card.encode()])
    elif (folder / CARD).is_file() and generator.SYNTHETIC.encode() in (folder / CARD).read_bytes():
        (folder / CARD).unlink()  # left by an export of ours, and untrue of this one


def _pairs(dataset: Dataset) -> Iterator[Json]:
    intents, events = dict(dataset.watches), {event.event_id: event.whole() for event in dataset.events}
    for watch_id, event_id, should_wake, reason in dataset.labels:
        head = {"dataset": dataset.name, "watch_id": watch_id, "watch_intent": intents[watch_id]}
        yield {**head, **events[event_id], "should_wake": should_wake, "reason": reason}


def _lines(rows: Iterable[Json]) -> Iterator[bytes]:
    return (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def as_document(value: object) -> bytes:
    return f"{json.dumps(value, indent=2)}\n".encode()


def save(path: Path, chunks: Iterable[bytes]) -> None:
    """Whole or not at all. A device or a pipe, such as /dev/null, is written to and not replaced."""
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                file.writelines(chunks)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(chunks)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from error
