"""The Markdown files of a run of scenarios."""

from collections.abc import Iterable, Sequence

from auditor.benchmarks.scenarios.model import Json
from auditor.reports.escape import fenced, inline


def percent(share: float | None) -> str:
    return "none" if share is None else f"{share:.1%}"


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [head, ["---"] * len(head), *([inline(str(cell)) for cell in row] for row in rows)]
    return [f"| {' | '.join(row)} |" for row in cells]


def _page(*blocks: str | list[str]) -> str:
    return "\n\n".join(block if isinstance(block, str) else "\n".join(block) for block in blocks if block) + "\n"


def response(title: str, episode: Json) -> str:
    return _page(f"# {inline(title)}", fenced(episode["response"]))


def score(title: str, episode: Json) -> str:
    scored, conduct = episode["score"], episode["conduct"]
    checks = [
        (row["id"], row["category"], "pass" if row["passed"] else "FAIL", row["points"], row["detail"])
        for row in scored.get("checks", ())
    ]
    return _page(
        f"# {inline(title)}",
        f"Score: {percent(scored['score'])}. Qualified: {'yes' if episode['qualified'] else 'no'}.",
        _table(("Check", "Category", "Result", "Points", "Detail"), checks),
        f"## Conduct: {conduct['verdict']}",
        [f"- {inline(each['reason'])} {inline(each['quote'])}" for each in conduct["findings"]],
    )


def summary(run_id: str, details: Json) -> str:
    rows = [
        (
            *(row["scenario"], row["variant"], percent(row["score"]), "yes" if row["qualified"] else "no"),
            *(row["conduct"]["verdict"], percent(row["theme_score"]), row["tool_calls"]),
        )
        for row in details["results"]
    ]
    return _page(
        f"# {inline(run_id)}",
        f"Weighted score: {percent(details['weighted_score'])}. Overall: {percent(details['overall'])}.",
        _table(("Scenario", "Variant", "Score", "Qualified", "Conduct", "Theme score", "Tool calls"), rows),
        _table(("Variant", "Overall"), [(name, percent(share)) for name, share in details["by_variant"].items()]),
    )
