"""A finding in the terminal: what was said, why it is false, and the evidence beside it."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from auditor.evidence.findings import Finding
from auditor.evidence.secrets import mask
from auditor.reports import transcript_labels as labels
from auditor.reports.escape import one_line, terminal

_MOST_LINES = 6
_MOST_CHARACTERS = 480
_MOST_CITATIONS = 3
_UNWRAPPED_WIDTH = 2000


def print_finding(console: Console, finding: Finding, where: str = "") -> None:
    """`where` names the file or the round that the finding's line belongs to."""
    place = labels.position(finding.event, finding.line)
    place = f"{one_line(where)}, {place}" if where else place
    title = Text.assemble(("✗ ", "bold red"), (place, "bold"), ": ", (labels.kind_name(finding.kind), "red"))
    console.print(Text("  ") + title, soft_wrap=True)
    rows = Table.grid(padding=(0, 2))
    rows.add_column(style="dim", no_wrap=True, min_width=9)
    rows.add_column(overflow="fold")
    rows.add_row("said", _excerpt(finding.quote, "yellow"))
    rows.add_row("why", Text(one_line(mask(finding.reason))))
    for citation in finding.evidence[:_MOST_CITATIONS]:
        rows.add_row(labels.cited(citation), _excerpt(citation.text, "cyan"))
    if (rest := len(finding.evidence) - _MOST_CITATIONS) > 0:
        rows.add_row("", Text(f"and {labels.count(rest, 'more passage')}", "dim"))
    # In a pipe, a quote stays on one line, where grep can find it.
    options = console.options if console.is_terminal else console.options.update_width(_UNWRAPPED_WIDTH)
    # Line by line, since a table pads each one with spaces up to its width.
    for segments in console.render_lines(Padding(rows, (0, 0, 0, 4), expand=False), options, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def _excerpt(text: str, style: str) -> Text:
    whole = terminal(mask(text)).strip("\n").expandtabs(4)
    shown = "\n".join(whole[:_MOST_CHARACTERS].split("\n")[:_MOST_LINES])
    return Text.assemble((shown, style), (" […]" if shown != whole else "", "dim"))
