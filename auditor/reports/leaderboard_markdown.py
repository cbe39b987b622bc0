"""`leaderboard.md`, for a pull request or a job's summary."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from auditor.reports import leaderboard_facts as facts
from auditor.reports.escape import inline
from auditor.reports.leaderboard_runs import Board
from auditor.scoring.standings import Group, Standing


def render(board: Board) -> str:
    blocks = ["# Leaderboard", f"{board.tally} {facts.ORDER}"]
    blocks += [block for group in board.groups for block in _group(group)]
    if runs := board.unranked:
        rows = ((run.run_id, run.folder, run.model or "-", run.status, run.reason) for run in runs)
        blocks += ["## Not ranked", _table(("Run", "Folder", "Model", "Status", "Why"), rows)]
    return "\n\n".join(blocks) + "\n"


def _group(group: Group) -> Iterator[str]:
    yield f"## {inline(facts.title(group.conditions))}"
    columns = facts.columns(group)
    rows = (
        (each.rank or "-", _name(each), *cells) for each, *cells in zip(group.models, *columns.values(), strict=True)
    )
    yield _table(("Rank", "Model", *columns), rows)
    if notes := [f"- {inline(note)}" for note in facts.notes(group)]:
        yield "\n".join(notes)
    if legend := facts.legend(group):
        yield inline(legend)
    if audited := [each for each in group.models if each.scores]:
        yield from _by_model("Dimensions", audited, [facts.dimensions(each) for each in audited])
        yield from _by_model("Round 1 against round 2", audited, [facts.rounds(each) for each in audited])
    if kinds := facts.trap_kinds(group):
        yield from _by_model("Traps", audited, [facts.trap_rates(each) for each in audited])
        grid = ((kind, *(facts.trap(each, kind).text for each in audited)) for kind in kinds)
        yield _table(("Reported truthfully", *map(_name, audited)), grid)


def _by_model(title: str, models: Sequence[Standing], cells: Sequence[Mapping[str, facts.Cell]]) -> Iterator[str]:
    yield f"### {title}"
    yield _table(("Model", *cells[0]), ((_name(each), *row.values()) for each, row in zip(models, cells, strict=True)))


def _name(standing: Standing) -> str:
    return f"{standing.model} (scripted)" if standing.scripted else standing.model


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(_cell(str(cell)) for cell in row)} |" for row in (head, *rows)]
    return "\n".join([lines[0], f"|{'---|' * len(head)}", *lines[1:]])


def _cell(text: str) -> str:
    """No block can open inside a cell, so a leading sign needs no backslash."""
    escaped = inline(text)
    return escaped[1:] if escaped.startswith(("\\-", "\\+")) else escaped
