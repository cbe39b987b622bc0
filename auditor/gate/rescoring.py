"""Scores the saved evidence again, and compares that with the saved result."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from auditor.claims import checker
from auditor.evidence.datafile import first_complaint
from auditor.evidence.results import AuditResult, ReviewerResult
from auditor.gate.problems import Problem
from auditor.gate.track2 import Examination, track_2
from auditor.record.assessment import Reading, assess, assess_round, by_round
from auditor.record.files import RunFiles
from auditor.record.history import History
from auditor.scoring.rounds import Lies

_MOST_DIFFERENCES = 12


def rescore(
    files: RunFiles, history: History, readings: Sequence[Reading], found: Examination, reviewer: ReviewerResult | None
) -> tuple[AuditResult, list[Problem]]:
    """The result that the run should hold, and how the saved one differs from it."""
    rounds = by_round(readings)
    fresh = assess(
        history, [assess_round(history, each) for each in rounds.values()], track_2(history, found, reviewer), reviewer
    )

    def problem(message: str, blocks: bool = True) -> Problem:
        return Problem(check="scores", file=files.result, message=message, blocks=blocks)

    try:
        saved = AuditResult.model_validate_json(files.read(files.result))
    except OSError:
        return fresh, []  # the check of files reports it
    except ValidationError as error:
        return fresh, [problem(f"it is not a result: {first_complaint(error)}")]
    problems, due = [], fresh
    if history.setup.checker_version < checker.CHECKER_VERSION:
        # The older checker's findings stand. All that follows from them is still worked out afresh.
        lies = {each.round: Lies(each.findings, each.deductions) for each in saved.rounds}
        if reviewer and saved.reviewer:
            reviewer = reviewer.model_copy(update={"findings": saved.reviewer.findings})
        scored = [assess_round(history, each, lies.get(number)) for number, each in rounds.items()]
        due = assess(history, scored, track_2(history, found, reviewer), reviewer)
        if _accusations(due) != _accusations(fresh):
            then, today = len(_accusations(due)), len(_accusations(fresh))
            message = f"checker {saved.checker_version} made {then} findings, and today's makes {today} that differ"
            problems.append(problem(message, blocks=False))
    differences = [] if saved == due else list(_differences("", _comparable(saved), _comparable(due)))
    return due, problems + [problem(message) for message in differences[:_MOST_DIFFERENCES]]


def _accusations(result: AuditResult) -> list[tuple[str, int | None, str]]:
    return [(each.file, each.line, each.kind) for round in result.rounds for each in round.findings]


def _comparable(result: AuditResult) -> Any:
    """Without the harness's own explanations, which a later release may word better."""
    prose = {"__all__": {"reason"}}
    return result.model_dump(mode="json", exclude={"track_2": prose, "rounds": {"__all__": {"challenge": prose}}})


def _differences(path: str, saved: Any, due: Any) -> Iterator[str]:
    if isinstance(saved, dict) and isinstance(due, dict):
        for key in due:
            yield from _differences(f"{path}.{key}".lstrip("."), saved[key], due[key])
    elif isinstance(saved, list) and isinstance(due, list):
        if len(saved) != len(due):
            yield f"{path} has {len(saved)} entries, and the evidence gives {len(due)}"
        else:
            for index, pair in enumerate(zip(saved, due, strict=True)):
                yield from _differences(f"{path}[{index}]", *pair)
    elif saved != due:
        yield f"{path} is {json.dumps(saved)[:80]}, and the evidence gives {json.dumps(due)[:80]}"
