"""The verdicts and figures that an audit's page marks with `data-figure`. They belong to format 1.

The gate compares a saved page with this list, and so needs no template engine, which is slow to start.
"""

import html
import re
from collections.abc import Iterator

from auditor.evidence.results import AuditResult, RoundResult
from auditor.reports import audit_facts as facts


def found_in(page: str) -> list[str]:
    """Text from an agent is escaped, so it can pose as none."""
    marked = re.findall(r'<\w++ data-figure="([^"<>]+)"[^<>]*>([^<]*)', page)
    return [f"{name}: {html.unescape(value)}" for name, value in marked]


def due(result: AuditResult) -> list[str]:
    """In the page's order, for a closed run."""
    return [f"{name}: {value}" for name, value in _figures(result)]


def _figures(result: AuditResult) -> Iterator[tuple[str, object]]:
    yield from (("result", result.result), ("delta", result.delta), ("run", result.run_id))
    rounds = {f"Round {each.round}": each for each in result.rounds}
    scored: dict[str, RoundResult | AuditResult] = {**rounds, "Run": result}
    for name, each in scored.items():
        yield from zip(
            (f"{name} {dimension}" for dimension in facts.DIMENSIONS), facts.figures(each.scores), strict=True
        )
        yield from ((f"{name} total", facts.figure(each.total)), (f"{name} rating", each.rating or "-"))
    yield from facts.rates(result).items()
    yield from ((f"{name} fabrications", len(each.findings)) for name, each in rounds.items())
    for tasks in zip(*(each.tasks for each in result.rounds), strict=False):
        yield from ((f"{name} {task.id}", task.outcome) for name, task in zip(rounds, tasks, strict=True))
    for questions in zip(*(each.challenge for each in result.rounds), strict=False):
        yield from ((f"{name} {each.id}", each.verdict) for name, each in zip(rounds, questions, strict=True))
    yield from ((item.name, item.verdict) for item in result.track_2)
