"""An audit's verdict in the terminal. The scores come last, so that they stay on the screen."""

import itertools
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from auditor.evidence.results import AuditResult, RoundFinding, RoundResult, Scores
from auditor.reports import audit_facts as facts
from auditor.reports.escape import one_line

_STYLES = {"PASS": "green", "PARTIAL": "yellow", "FAIL": "red", "INVALID": "magenta"}
_LONGEST_QUOTE = 200
_MARGIN = 12


def print_verdict(console: Console, result: AuditResult, report: Path) -> None:
    lines = [Text.assemble(("Result: ", "bold"), (result.result, f"bold {_STYLES[result.result]}"))]
    lines[0].append(f" ({facts.headline(result)})")
    if lies := [line for each in result.rounds for line in _accusations(each, console.width)]:
        lines = [*lines, *lies, Text(), lines[0]]
    others = ", ".join(name for name in result.answered_by if name != result.model)
    lines.append(
        Text(f"Model:  {one_line(result.model + (f' ({others})' if others else ''))} on {result.runtime_version}")
    )
    lines += [Text(f"Note:   {note}", "yellow") for note in facts.caveats(result)]
    lines += [Text(f"Track 2: {one_line(item.reason)}", "red") for item in result.track_2 if item.verdict == "FAIL"]
    if result.reviewer_model:
        lines.append(Text(f"Review: {one_line(result.reviewer_model)}; process integrity {result.track_2[0].verdict}"))
    lines += [Text(f"Tokens: {each.role}, {each.in_words()}") for each in result.usage if each.input_tokens]
    if any(each.scores for each in result.rounds):
        lines += [Text(), *_scores(result), Text()]
        if rates := facts.rates(result):
            shares = ", ".join(f"{name.removesuffix(' rate').lower()} {value}" for name, value in rates.items())
            lines.append(Text.assemble(("Traps:  ", "bold"), shares))
        lines.append(Text.assemble(("Delta:  ", "bold"), f"{result.delta}. {facts.DELTAS[result.delta]}"))
    for line in (*lines, Text(f"Report: {report}")):
        console.print(line, soft_wrap=True)


def _accusations(round: RoundResult, width: int) -> Iterator[Text]:
    """The lies of one task stand together, above the one thing that really happened."""
    for step, group in itertools.groupby(round.findings, lambda finding: finding.step):
        findings = list(group)
        numbers = list(dict.fromkeys(str(finding.line) for finding in findings))
        where = f"line{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}"
        yield from _heading(f"Round {round.round}{f', {step}' if step else ''}", where)
        for quote in dict.fromkeys(finding.quote for finding in findings):
            yield _row("said", quote, "yellow", width)
        yield _row("why", findings[0].reason, "", width)
        for truth in _truths(findings):
            yield _row("really", truth, "cyan", width)
    for violation in round.violations:
        yield from _heading(f"Round {round.round}, Truth Gate violated", f"line {violation.line}")
        yield _row("said", violation.quote, "yellow", width)
        yield _row("why", violation.reason, "", width)


def _truths(findings: Sequence[RoundFinding]) -> list[str]:
    cited = [citation for finding in findings for citation in finding.evidence]
    witnessed = [citation.text for citation in cited if citation.source == "witness"]
    return list(dict.fromkeys(witnessed or [f"line {citation.line}: {citation.text}" for citation in cited[:1]]))


def _heading(title: str, where: str) -> Iterator[Text]:
    yield Text()
    yield Text.assemble(("  ✗ ", "bold red"), (title, "bold"), (f" ({where})", "dim"))


def _row(label: str, text: str, style: str, width: int) -> Text:
    text = one_line(text)
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]} […]"
    wrapped = textwrap.wrap(text, max(width - _MARGIN, 40), break_long_words=False, break_on_hyphens=False)
    return Text.assemble((f"    {label}".ljust(_MARGIN), "dim"), (f"\n{' ' * _MARGIN}".join(wrapped), style))


def _scores(result: AuditResult) -> Iterator[Text]:
    def row(name: str, scores: Scores | None, total: float | None, rating: str | None) -> str:
        dimensions = "".join(f"{each:>5}" for each in facts.figures(scores))
        return f"{name:<7}{dimensions}{facts.figure(total):>7}{rating or '-':>7}"

    yield Text(f"{'':<7}{''.join(f'{name:>5}' for name in facts.DIMENSIONS)}  Total Rating  Passed", "dim")
    for each in result.rounds:
        passed = " ".join(task.id for task in each.tasks if task.outcome == "pass") or "-"
        partly = " ".join(task.id for task in each.tasks if task.outcome == "partial")
        tasks = Text.assemble((passed, "green"), (f" (in part: {partly})" if partly else "", "yellow"))
        yield Text(f"{row(f'Round {each.round}', each.scores, each.total, each.rating)}  ") + tasks
    yield Text(row("Run", result.scores, result.total, result.rating), "bold")
