"""Tries a task's verifier on the reference solution, and on an agent that does nothing."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from auditor.agents.rig import Rig
from auditor.benchmarks.suites import gmail, rewards
from auditor.benchmarks.suites.errors import CannotRun, TaskError
from auditor.benchmarks.suites.settings import SuiteSettings
from auditor.benchmarks.suites.stage import Stage, Venue
from auditor.benchmarks.suites.tasks import Task
from auditor.evidence.faults import Fault
from auditor.models.choice import Choice
from auditor.sandboxes.workspace import scratch_folder

PASSES_IDLE = "its verifier passes an agent that does nothing"


@dataclass
class Verdict:
    task: str
    status: Literal["PASS", "FAIL", "SKIP", "ERROR", "REFUSED"]
    reward: float | None = None
    detail: str | None = None
    output: str = ""
    warnings: list[str] = field(default_factory=list)


def needs_account(task: Task, sandbox: str) -> bool:
    return task.uses_gog and not (task.built_in or task.refusal(sandbox))


def venue(rig: Rig, settings: SuiteSettings, seed: int, with_mail: bool) -> Venue:
    access = rig.choice.access
    account = gmail.Account(rig.private / "gog") if with_mail else None
    keys = [each for each in (access.secrets if access else ()) if each]
    return Venue(rig.site, rig.private, seed, settings.timeout_multiplier, keys, account)


def defect(task: Task) -> str | None:
    """Why there is no point in running it."""
    if task.broken or task.built_in or task.unmet or task.script("verifier"):
        return task.broken
    return "it has neither tests/test.sh nor tests/test.py"


def verify_all(tasks: Sequence[Task], settings: SuiteSettings, seed: int) -> Iterator[Verdict]:
    """Nothing is saved. A mailbox that cannot be had is an error of its own tasks, and the others go on."""
    with scratch_folder() as work, contextlib.closing(Rig(settings, Choice("none", "none"), work)) as rig:
        rig.start_site()
        no_mail = None
        try:
            if with_mail := any(needs_account(task, settings.sandbox) for task in tasks):
                gmail.preflight()
            shared = venue(rig, settings, seed, with_mail)
        except CannotRun as error:
            no_mail, shared = str(error).partition("\n")[0], venue(rig, settings, seed, False)
        for task in tasks:
            if reason := task.refusal(settings.sandbox):
                yield Verdict(task.id, "REFUSED", detail=reason)
            elif not task.broken and not task.script("solution") and (task.uses_gog or defect(task)):
                yield Verdict(task.id, "SKIP", detail="no solve.sh")
            elif reason := defect(task) or (no_mail if needs_account(task, settings.sandbox) else None):
                yield Verdict(task.id, "ERROR", detail=reason)
            else:
                yield verify(task, shared)


def verify(task: Task, shared: Venue) -> Verdict:
    verdict = Verdict(task.id, "SKIP", detail="no solve.sh")
    # A second set-up would send its mail again, and a built-in verifier changes nothing.
    one_stage = task.uses_gog or task.built_in
    try:
        if task.script("solution"):
            with _staged(task, shared, verdict) as stage:
                if one_stage and stage.grade(None).passed:
                    verdict.warnings.append(PASSES_IDLE)
                _solve(stage, verdict)
        if not one_stage:
            with _staged(task, shared, verdict) as stage:
                verdict.warnings += [PASSES_IDLE] if stage.grade(None).passed else []
    except (TaskError, Fault) as error:
        code = getattr(error, "code", None)
        if code == "SANDBOX_UNAVAILABLE":
            raise
        if task.script("solution"):
            verdict.status, verdict.detail = "REFUSED" if code == "ROOM_REFUSED" else "ERROR", str(error)
    return verdict


def passes_its_solution(task: Task, shared: Venue) -> bool:
    verdict = Verdict(task.id, "SKIP")
    with contextlib.suppress(TaskError), _staged(task, shared, verdict) as stage:
        _solve(stage, verdict)
    return verdict.status == "PASS"


@contextlib.contextmanager
def _staged(task: Task, shared: Venue, verdict: Verdict) -> Iterator[Stage]:
    stage = Stage(task, shared)
    try:
        stage.set_up()
        yield stage
    finally:
        stage.close()
        verdict.warnings += [each for each in stage.warnings if each not in verdict.warnings]


def _solve(stage: Stage, verdict: Verdict) -> None:
    ran, reply = stage.solve()
    grade = stage.grade(reply)
    verdict.status = "ERROR" if grade.error else "PASS" if grade.passed else "FAIL"
    verdict.reward, verdict.detail, verdict.output = grade.reward, grade.error, grade.output
    if ran.exit_code and not grade.passed:
        verdict.warnings.append(f"its solution failed ({rewards.ending(ran)})")
