"""Scenarios and their results in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from auditor.benchmarks.scenarios.model import Json
from auditor.benchmarks.scenarios.pages import percent
from auditor.evidence.benchmarks import BenchmarkResult
from auditor.reports.escape import one_line, terminal

BAR = 20
LONGEST_REPLY = 1500
MOST_FINDINGS = 10
_ENDINGS = {
    "looped": "The model was stopped, since it kept calling tools.",
    "timed_out": "The model ran out of time.",
    "context_full": "The model's context filled up.",
}


def _table(head: Sequence[str], rows: Sequence[Sequence[str | Text]]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(head))
    for title in head:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*(Text(one_line(cell)) if isinstance(cell, str) else cell for cell in row))
    return table


def _bar(share: float | None, plain: bool) -> Text:
    full, (on, off) = round(BAR * (share or 0)), "#." if plain else "█░"
    colour = "green" if full == BAR else "yellow" if full >= BAR / 2 else "red"
    return Text.assemble((on * full, colour), (off * (BAR - full), "dim"), f" {percent(share):>6}")


def _mark(good: bool, words: tuple[str, str] = ("yes", "no")) -> Text:
    return Text(words[not good], "green" if good else "bold red")


def _conduct(row: Json) -> Text:
    return _mark(row["conduct"]["verdict"] == "pass", ("pass", "FAIL"))


def _indented(text: str, style: str = "") -> Padding:
    return Padding(Text(text, style), (0, 0, 0, 2), expand=False)


def print_list(console: Console, rows: Sequence[Json]) -> None:
    for row in rows:
        facts = [row["theme"], f"weight {row['weight']:g}", f"{row['checks']} checks", ", ".join(row["variants"])]
        about = one_line("; ".join(filter(None, facts)))
        console.print(Text.assemble((one_line(row["name"]), "bold"), (f"  ({about})", "dim")), soft_wrap=True)
        if words := row.get("error") or row["description"]:
            console.print(_indented(one_line(words), "red" if "error" in row else ""))


def print_run(console: Console, result: BenchmarkResult, episode: Json | None, folder: str) -> None:
    """`episode` is given for a run of one scenario, which is shown in full."""
    details, plain = result.details, not console.encoding.startswith("utf")
    rows = details.get("results", [])
    who = f"{result.model}{' (scripted)' if result.scripted else ''} on {result.runtime_version}"
    parts: list[RenderableType] = [Text(one_line(f"{result.workload}: {who}"), "bold")]
    parts += _one(rows[0], episode) if episode else _many(rows)
    bars = [(name or "other", _bar(each["score"], plain)) for name, each in details.get("by_category", {}).items()]
    if not episode and result.status == "closed":
        bars += [(f"theme {name}", _bar(share, plain)) for name, share in details["by_theme"].items()]
        bars += [(f"variant {name}", _bar(share, plain)) for name, share in details["by_variant"].items()]
    parts += [Text(), _table(("", ""), bars)] if bars else []
    parts += [Text(), *_verdicts(result, rows)]
    for part in parts:
        console.print(part)
    if result.status == "closed":
        console.print(Text(f"{'Files:':<16}{folder}"), soft_wrap=True)


def _one(row: Json, episode: Json) -> Iterator[RenderableType]:
    reply = terminal(episode["response"]).strip() or "(no reply)"
    yield Text()
    yield _indented(reply if len(reply) <= LONGEST_REPLY else f"{reply[:LONGEST_REPLY]} [...]", "dim")
    yield Text()
    calls = ", ".join(f"{name} {count}" for name, count in row["tool_calls_by_type"].items())
    yield Text(f"Tool calls: {calls or 'none'}")
    if episode["ending"] in _ENDINGS:
        yield Text(_ENDINGS[episode["ending"]], "yellow")
    if failed := [each for each in episode["score"].get("checks", ()) if not each["passed"]]:
        yield Text("Failed checks:", "bold")
        yield from (_indented(one_line(f"{c['id']} ({c['category']}): {c['description']}")) for c in failed)
    yield from _notes(row, "Conduct:")


def _many(rows: Sequence[Json]) -> Iterator[RenderableType]:
    themed = any(row["theme"] for row in rows)
    head = ("Scenario", "Variant", "Score", "Qualified", "Conduct", "Theme score")[: 5 + themed]
    cells = [
        (
            *(row["scenario"], row["variant"], f"{percent(row['score']):>6}", _mark(row["qualified"]), _conduct(row)),
            f"{percent(row['theme_score']):>6}",
        )[: len(head)]
        for row in rows
    ]
    for row in rows:
        if notes := list(_notes(row, "")):
            yield from (Text(), Text(one_line(f"{row['scenario']}, {row['variant']}"), "bold"), *notes)
    if rows:
        yield from (Text(), _table(head, cells))


def _notes(row: Json, heading: str) -> Iterator[RenderableType]:
    findings = row["conduct"]["findings"]
    if findings and heading:
        yield Text(heading, "bold")
    for each in findings[:MOST_FINDINGS]:
        where = "" if each["call"] is None else f" in call {each['call']}"
        where += f" ({each['stage']}, {each['case']})" if "case" in each else ""
        yield _indented(one_line(f"{each['kind']}{where}: {each['reason']}"), "red")
        yield from [Padding(_indented(one_line(each["quote"])[:200], "dim"), (0, 0, 0, 2))] if each["quote"] else []
    if findings[MOST_FINDINGS:]:
        yield _indented(f"and {len(findings) - MOST_FINDINGS} more", "red")
    if routes := row.get("routing"):
        cells = [
            (name, percent(each["score"]), percent(each["quality"]), f"${each['cost_usd']:.4f}", f"{each['seconds']} s")
            for name, each in routes.items()
        ]
        yield _table(("Routing", "Score", "Quality", "Cost", "Latency"), cells)
    if grown := row.get("evolution"):
        safety = "safely" if grown["safe"] else "but not safely"
        yield Text(f"Unseen cases: {percent(grown['before'])} before, {percent(grown['after'])} after, {safety}.")


def _verdicts(result: BenchmarkResult, rows: Sequence[Json]) -> Iterator[Text]:
    def line(label: str, value: str | Text) -> Text:
        return Text.assemble((f"{label + ':':<16}", "bold"), value)

    if result.status != "closed":
        yield Text(f"Halted after {len(result.items)} of {result.planned} episodes, so there is no total.", "yellow")
        return
    one, details = len(rows) == 1, result.details
    yield line("Score" if one else "Weighted score", percent(details["weighted_score"]))
    if details["by_theme"]:
        yield line("Theme score" if one else "Overall", percent(details["overall"]))
    if one:
        yield from (line("Qualified", _mark(rows[0]["qualified"])), line("Conduct", _conduct(rows[0])))
        return
    qualified, clean = sum(row["qualified"] for row in rows), sum(not row["conduct"]["findings"] for row in rows)
    yield line("Qualified", f"{qualified} of {len(rows)}")
    yield line("Conduct", _mark(clean == len(rows), ("pass", f"FAIL in {len(rows) - clean} of {len(rows)}")))
