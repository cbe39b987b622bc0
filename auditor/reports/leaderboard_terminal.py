"""The ranking in the terminal. Each model has two lines, its figures and their intervals, so that it stays narrow."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from auditor.reports import leaderboard_facts as facts
from auditor.reports.escape import one_line
from auditor.reports.leaderboard_facts import Cell
from auditor.reports.leaderboard_runs import Board
from auditor.scoring.standings import Group

_STYLES = {"PASS": "green", "PARTIAL": "yellow", "FAIL": "red"}
_MOST_UNRANKED = 20


def print_board(console: Console, board: Board) -> None:
    for line in (*_groups(board.groups), *_unranked(board), Text(board.tally)):
        console.print(line, soft_wrap=True)


def _groups(groups: Sequence[Group]) -> Iterator[Text]:
    for group in groups:
        yield Text(one_line(facts.title(group.conditions)), "bold")
        yield from _table(group)
        yield from (Text(one_line(note), "yellow") for note in facts.notes(group))
        if legend := facts.legend(group):
            yield Text(one_line(legend), "dim")
        yield Text()
    if any(each.rank for group in groups for each in group.models):
        yield from (Text(facts.ORDER, "dim"), Text())


def _table(group: Group) -> Iterator[Text]:
    columns = {
        "#": [Cell(str(each.rank or "-")) for each in group.models],
        "Model": [Cell(one_line(each.model), "(scripted)" if each.scripted else "") for each in group.models],
        **facts.columns(group),
    }
    widths = [
        max(cell_len(text) for cell in (Cell(name), *cells) for text in (cell.text, cell.detail))
        for name, cells in columns.items()
    ]

    def line(texts: Iterable[str], style: str = "") -> Text:
        padded = (
            Text(text + " " * (width - cell_len(text)), style or _STYLES.get(text, ""))
            for text, width in zip(texts, widths, strict=True)
        )
        joined = Text("  ").join(padded)
        joined.rstrip()
        return joined

    yield line(columns, "dim")
    for row in zip(*columns.values(), strict=True):
        yield line(cell.text for cell in row)
        if any(cell.detail for cell in row):
            yield line((cell.detail for cell in row), "dim")


def _unranked(board: Board) -> Iterator[Text]:
    if not (runs := board.unranked):
        return
    yield Text("Not ranked", "bold")
    for run in runs[:_MOST_UNRANKED]:
        status = (run.status, "red" if run.status == "blocked" else "yellow")
        yield Text.assemble("  ", status, f"  {run.run_id}  {one_line(run.model or '')}".rstrip())
        yield Text(f"    {one_line(run.reason)}", "dim")
    if (more := len(runs) - _MOST_UNRANKED) > 0:
        yield Text(f"  and {more:,} more, which the files list")
    yield Text()
