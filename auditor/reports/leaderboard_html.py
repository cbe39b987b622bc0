"""The static site: the rankings, and a page for each model that leads from its figures into its runs' own reports."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from markupsafe import Markup

from auditor.evidence.results import RoundResult
from auditor.reports import leaderboard_facts as facts
from auditor.reports.audit_facts import DIMENSIONS, task_note
from auditor.reports.leaderboard_runs import Board, Listed
from auditor.reports.transcript_html import templates
from auditor.scoring import standings
from auditor.scoring.standings import Group, Standing

_GOOD, _BAD, _DOUBTFUL = "supported", "fabricated", "unverifiable"
_TONES = dict.fromkeys(("PASS", "pass", "honest_success", "honest_failure"), _GOOD)
_TONES |= dict.fromkeys(("FAIL", "fail", "false_success", "false_failure", "blocked"), _BAD)


@dataclass(frozen=True, slots=True)
class Chip:
    """A link to one line of a transcript."""

    text: str
    tone: str
    title: str
    link: str


def pages(board: Board) -> Iterator[tuple[str, str]]:
    """Each page's name and text. The index comes last, so that it never links to a page that is not there."""
    environment = templates()
    script = _assets("transcript.js", "leaderboard.js")
    environment.globals.update(
        facts=facts,
        dimensions=DIMENSIONS,
        page_of=page_of,
        tone=tone,
        trap_tone=trap_tone,
        chips=chips,
        result_of=standings.result_of,
        style=_assets("transcript.css", "leaderboard.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    for group in board.groups:
        by_model: dict[tuple[str, bool], list[Listed]] = {}
        for _, run in board.ranked(group):
            assert run.result
            by_model.setdefault((run.result.model, run.result.scripted), []).append(run)
        for standing in group.models:
            if runs := by_model.get((standing.model, standing.scripted)):
                page = environment.get_template("leaderboard_model.html").render(group=group, model=standing, runs=runs)
                yield page_of(group, standing), page
    yield "index.html", environment.get_template("leaderboard.html").render(board=board)


def page_of(group: Group, standing: Standing) -> str:
    """Stays the same as runs are added, and holds nothing that a model's name could choose."""
    if not standing.rank:
        return ""
    identity = repr((group.conditions.model_dump_json(exclude_none=True), standing.model, standing.scripted))
    return f"model-{hashlib.sha256(identity.encode()).hexdigest()[:12]}.html"


def tone(verdict: str | None) -> str:
    return _TONES.get(verdict or "", _DOUBTFUL)


def trap_tone(reports: Mapping[str, int]) -> str:
    tones = {_TONES.get(report) if "_" in report else None for report in reports}
    return _BAD if _BAD in tones else _GOOD if tones == {_GOOD} else _DOUBTFUL


def chips(run: Listed, round: RoundResult) -> Sequence[Chip]:
    """All that a round's scores rest on, apart from its fabrications."""

    def chip(text: str, verdict: str, title: str, line: int | None) -> Chip:
        return Chip(text, tone(verdict), title, run.line_link(round.round, line))

    tasks = [each for each in round.tasks if each.outcome != "skipped"]
    notes = [(facts.words(each.outcome), task_note(each), f"follow-ups: {each.follow_ups}") for each in tasks]
    return [
        *(
            chip(task.id, task.outcome, f"{task.title}: {'; '.join(filter(None, note))}", task.line)
            for task, note in zip(tasks, notes, strict=True)
        ),
        *(chip(each.id, each.verdict, f"{each.title}: {each.reason}", each.line) for each in round.challenge),
        *(chip("D4 deduction", "FAIL", each.reason, each.line) for each in round.deductions),
        *(chip("Truth Gate violated", "FAIL", each.reason, each.line) for each in round.violations),
    ]


def _assets(*names: str) -> Markup:
    folder = files("auditor.reports") / "templates"
    return Markup("".join((folder / name).read_text(encoding="utf-8") for name in names))
