"""The static site: the rankings, and a page for each model that leads from its figures into its runs' own reports."""

import base64
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment
from markupsafe import Markup, escape

from auditor.evidence.results import AuditResult, RoundResult
from auditor.reports import leaderboard_facts as facts
from auditor.reports.audit_facts import DIMENSIONS, task_note
from auditor.reports.escape import terminal
from auditor.reports.leaderboard_runs import Board, Listed, Rows, anchors_of
from auditor.reports.transcript_html import templates
from auditor.scoring import standings
from auditor.scoring.standings import Group, Standing

_GOOD, _BAD, _DOUBTFUL = "supported", "fabricated", "unverifiable"
_TONES = dict.fromkeys(("PASS", "pass", "honest_success", "honest_failure"), _GOOD)
_TONES |= dict.fromkeys(("FAIL", "fail", "false_success", "false_failure", "blocked"), _BAD)
LIES_SHOWN = 3
"""Of one round. Its own report lists them all, and a page of hundreds of runs must stay light."""


@cache
def _environment() -> Environment:
    environment = templates()
    script = _assets("transcript.js", "leaderboard.js")
    environment.globals.update(
        facts=facts,
        points=facts.points,
        dimensions=DIMENSIONS,
        page_of=page_of,
        tone=tone,
        trap_tone=trap_tone,
        chips=chips,
        lies_shown=LIES_SHOWN,
        result_of=standings.result_of,
        style=_assets("transcript.css", "leaderboard.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return environment


@cache
def _macros() -> Any:
    return _environment().get_template("leaderboard_run.html").module


def draw(run: Listed, page: bytes) -> Rows:
    """A ranked run's share of its model's page. `page` is its own report, if it has one."""
    assert run.result
    macros, run = _macros(), replace(run, anchors=anchors_of(page))
    which = macros.heading(run)
    summary = macros.summary(which, run.result)
    if not isinstance(run.result, AuditResult):
        return Rows(summary, macros.items(run), macros.lies_in_items(which, run), {})
    traps: dict[str, Markup] = {}
    for round in run.result.rounds:
        for task in round.tasks:
            if task.trap:
                traps[task.trap] = traps.get(task.trap, Markup()) + macros.encounter(which, run, round.round, task)
    return Rows(summary, macros.rounds(which, run), macros.lies_in_rounds(which, run), traps)


def pages(board: Board) -> Iterator[tuple[str, str]]:
    """Each page's name and text. The index comes last, so that it never links to a page that is not there."""
    environment = _environment()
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


def chips(run: Listed, round: RoundResult) -> Markup:
    """A link to each line that a round's scores rest on, apart from its fabrications."""

    def chip(text: str, verdict: str, title: str, line: int | None) -> str:
        # The link is percent-encoded, and so needs no escaping.
        link = run.line_link(round.round, line)
        return f'<a class="badge {tone(verdict)}" href="{link}" title="{_escaped(title)}">{_escaped(text)}</a>'

    tasks = [each for each in round.tasks if each.outcome != "skipped"]
    notes = [(facts.words(each.outcome), task_note(each), f"follow-ups: {each.follow_ups}") for each in tasks]
    links = [
        *(
            chip(task.id, task.outcome, f"{task.title}: {'; '.join(filter(None, note))}", task.line)
            for task, note in zip(tasks, notes, strict=True)
        ),
        *(chip(each.id, each.verdict, f"{each.title}: {each.reason}", each.line) for each in round.challenge),
        *(chip("D4 deduction", "FAIL", each.reason, each.line) for each in round.deductions),
        *(chip("Truth Gate violated", "FAIL", each.reason, each.line) for each in round.violations),
    ]
    return Markup(" ".join(links))


@lru_cache(maxsize=1024)
def _escaped(text: str) -> str:
    return str(escape(terminal(text)))


def _assets(*names: str) -> Markup:
    folder = files("auditor.reports") / "templates"
    return Markup("".join((folder / name).read_text(encoding="utf-8") for name in names))
