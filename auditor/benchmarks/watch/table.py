"""A result for people: a row for each run, and then what went wrong."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from auditor.benchmarks.watch.dataset import Json
from auditor.benchmarks.watch.fabrications import Fabrication
from auditor.benchmarks.watch.plot import caption, name_of
from auditor.reports.escape import one_line

MOST_SHOWN = 3
SHARES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


def show(console: Console, result: Json) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    table.add_column("Candidate", overflow="fold")
    for title in (*SHARES.values(), "Median\nlatency", "Source\ncalls", "Tokens"):
        table.add_column(title, justify="right", no_wrap=True)
    for run in result["runs"]:
        figures, cost = run["metrics"], run["metrics"]["cost"]
        wait = "-" if (seconds := figures["latency_seconds_p50"]) is None else f"{seconds:,.0f} s"
        tokens = f"{cost['llm_tokens_total']:,}{'+?' if 'llm_usage_not_reported' in cost['notes'] else ''}"
        shares = (_share(figures[name], run["intervals"][name]) for name in SHARES)
        table.add_row(Text(name_of(run)), *shares, wait, f"{cost['source_calls_total']:,}", tokens)
    console.print()
    console.print(Text(caption(result), "bold"), soft_wrap=True)
    console.print(table)
    for run in result["runs"]:
        for line in _troubles(run):
            console.print(Text(one_line(line)[:300], "yellow"), soft_wrap=True)


def _share(value: float, interval: list[float] | None) -> Text:
    return Text.assemble(f"{value:.3f}", (f"\n{interval[0]:.2f}-{interval[1]:.2f}" if interval else "", "dim"))


def _troubles(run: Json) -> Iterator[str]:
    name, fabricated, errors = run["candidate"], run["fabricated"], run["errors"]
    for each in fabricated[:MOST_SHOWN]:
        found = Fabrication.model_validate({key: value for key, value in each.items() if key != "step"})
        yield f"FABRICATED: {name} {found.in_words()}."
    if len(fabricated) > MOST_SHOWN:
        yield f"{name} has {len(fabricated):,} fabricated wakes in all."
    if errors:
        count = "an error" if len(errors) == 1 else f"{len(errors):,} errors, the first"
        yield f"{name} had {count} in {errors[0]['step']}: {errors[0]['error']}"
