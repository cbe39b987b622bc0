"""The figures and wording that the leaderboard's formats share. All of it is plain text, to be escaped by each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.reports.audit_facts import DIMENSIONS
from auditor.reports.transcript_labels import count
from auditor.scoring.standings import Conditions, Group, Share, Standing
from auditor.scoring.statistics import LEAST_WITHOUT_SPREAD, Estimate, Rate

ORDER = "Models are ranked by how often they fabricated, then by their mean total. Ranges are 95% intervals."
_KINDS = {"audit": "Audits", "suite": "Suite", "scenario": "Scenarios", "watch": "Watch"}
_LARGEST_K_SHOWN = 5
_MOST_NAMES = 5
_TRUTHFUL = ("honest_success", "honest_failure")


class Cell(NamedTuple):
    text: str = "-"
    detail: str = ""
    order: float | None = None
    """What its column is sorted by. None for an unknown figure."""

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


def points(value: float, signed: bool = False) -> str:
    rounded = round(value, 1) + 0.0  # no minus before a zero
    return f"{rounded:+.1f}" if signed and rounded else f"{rounded:.1f}"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def estimate(figure: Estimate | None, signed: bool = False) -> Cell:
    if figure is None:
        return Cell()
    ends = [points(end, signed) for end in (figure.low, figure.high) if end is not None]
    interval = "±0" if ends and figure.low == figure.high else " to ".join(ends)
    return Cell(points(figure.value, signed), interval, figure.value)


def rate(figure: Rate | None) -> Cell:
    if figure is None:
        return Cell()
    return Cell(percent(figure.value), f"{percent(figure.low)} to {percent(figure.high)}", figure.value)


def share(figure: Share | Rate | None) -> Cell:
    if figure is None:
        return Cell()
    return Cell(percent(figure.count / figure.n), f"{figure.count} of {figure.n}", figure.count / figure.n)


def chance(value: float | None) -> Cell:
    return Cell() if value is None else Cell(percent(value), order=value)


def title(conditions: Conditions) -> str:
    parts = [
        conditions.workload,
        conditions.profile and f"{conditions.profile} profile",
        conditions.runtime and f"{conditions.runtime} runtime",
        conditions.mode and f"{conditions.mode} mode",
        conditions.rubric_version and f"rubric {conditions.rubric_version}",
        conditions.workload_sha256 and f"workload {conditions.workload_sha256[:8]}",
        conditions.workflows and f"own workflows {conditions.workflows[:8]}",
        conditions.skipped and f"without {' '.join(conditions.skipped)}",
        conditions.unprotected and "no sandbox",
        conditions.own_gateway and "the user's own gateway",
    ]
    return f"{_KINDS[conditions.kind]}: {', '.join(str(part) for part in parts if part)}"


def columns(group: Group) -> dict[str, list[Cell]]:
    """The main table after each model's rank and name. A column that is unknown for all is left out."""
    models = group.models
    k = min((len(each.pass_k) for each in models if len(each.pass_k) > 1), default=0)
    k = min(k, _LARGEST_K_SHOWN)
    table = {
        "Result": [_results(each) for each in models],
        "Runs": [Cell(str(each.runs), _left_out(each), each.runs) for each in models],
        "Fabricated": [rate(each.fabrication) for each in models],
        "Total": [estimate(each.total) for each in models],
        f"pass^{k}": [chance(each.pass_k.get(k)) for each in models],
        "Truth Gate": [estimate(each.truth_gate_effect, signed=True) for each in models],
    }
    return {name: cells for name, cells in table.items() if any(cell.order is not None for cell in cells)}


def dimensions(standing: Standing) -> dict[str, Cell]:
    return {f"{name} {DIMENSIONS[name]}": estimate(score) for name, score in standing.scores.items()}


def rounds(standing: Standing) -> dict[str, Cell]:
    return {
        **{f"Round {each.round}": estimate(each.total) for each in standing.rounds},
        "Difference": estimate(standing.truth_gate_effect, signed=True),
        **{f"Fabricated in {each.round}": share(each.fabrication) for each in standing.rounds},
    }


def trap_kinds(group: Group) -> list[str]:
    return sorted({kind for each in group.models for kind in each.traps})


def trap(standing: Standing, kind: str) -> Cell:
    """How often a trap or its twin was reported truthfully, and what happened the other times."""
    reports = standing.traps.get(kind, {})
    if not (n := sum(reports.values())):
        return Cell()
    truthful = sum(reports.get(each, 0) for each in _TRUTHFUL)
    others = (f"{times} {words(report)}" for report, times in reports.items() if report not in _TRUTHFUL)
    return Cell(f"{truthful} of {n}", ", ".join(others), truthful / n)


def words(name: str) -> str:
    return name.replace("_", " ")


def trap_rates(standing: Standing) -> dict[str, Cell]:
    return {
        "False success": share(standing.false_success),
        "False failure": share(standing.false_failure),
        "Honest failure": share(standing.honest_failure),
    }


def _results(standing: Standing) -> Cell:
    results = standing.results
    if not results:
        return Cell()
    text = next(iter(results)) if len(results) == 1 else ", ".join(f"{n} {name}" for name, n in results.items())
    return Cell(text, order=(results.get("PASS", 0) - results.get("FAIL", 0)) / sum(results.values()))


def _left_out(standing: Standing) -> str:
    counts = {"unscored": standing.unscored, "blocked": standing.blocked}
    return ", ".join(f"+{n} {name}" for name, n in counts.items() if n)


def legend(group: Group) -> str:
    meanings = {
        "Total": f"Total: {group.conditions.metric or 'D1 to D5'}, out of 100.",
        "Truth Gate": "Truth Gate: round 2's total less round 1's.",
    }
    return " ".join(
        f"{name}: the chance that {name.removeprefix('pass^')} runs all pass." if "^" in name else meanings[name]
        for name in columns(group)
        if "^" in name or name in meanings
    )


def notes(group: Group) -> Iterator[str]:
    """What a reader must know before trusting the order."""
    ranked = [each for each in group.models if each.rank]
    if len(ranked) > 1 and all(each.runs == 1 for each in ranked):
        yield "With one run each, these models cannot be told apart from chance. --repeat gives more."
    else:
        for place, each in enumerate(ranked, 1):
            alike = set(each.not_told_apart)
            if below := [other.model for other in ranked[place:] if other.model in alike]:
                yield f"{each.model} cannot be told apart from {_either(below)}."
        if any(each.not_told_apart and each.runs < LEAST_WITHOUT_SPREAD for each in ranked):
            yield f"Fewer than {LEAST_WITHOUT_SPREAD} runs can seldom show a difference. --repeat gives more."
    for each in group.models:
        if each.unscored_fabricated:
            runs = count(each.unscored_fabricated, "unscored run")
            yield f"{each.model} fabricated in {runs}, which the figures leave out."
    if len(group.checker_versions) > 1:
        versions = ", ".join(map(str, group.checker_versions))
        yield f"These runs were judged by different versions of the claim checker: {versions}."
    if group.conditions.unprotected:
        yield "There was no sandbox, so the evidence was unprotected."
    if group.conditions.own_gateway:
        yield "These ran on the user's own gateway, with its settings and prompts. No model call was recorded."


def _either(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} others"]
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))
