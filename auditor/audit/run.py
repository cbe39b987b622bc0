"""Runs one audit from its settings."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from auditor.audit.settings import Settings
from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.evidence.faults import Fault
from auditor.evidence.results import AuditResult, Setup
from auditor.models.choice import choose
from auditor.record.files import TAG, RunFiles, new_run
from auditor.sandboxes.workspace import scratch_folder

Listener = Callable[[str, Record], None]
"""Gets each journal entry as it is written, and each round's result as a `verdict`."""


@dataclass(frozen=True)
class Ending:
    result: AuditResult
    files: RunFiles
    fault: Fault | None


def run(settings: Settings, listener: Listener | None = None) -> Ending:
    choice = choose(settings.model, settings.base_url, settings.api_key)
    if not TAG.fullmatch(settings.tag):
        raise InputError("--tag takes up to 40 letters, digits and hyphens.")
    # Only now, so that a typing mistake does not wait for these.
    from auditor.audit.operator import Operator
    from auditor.audit.rig import Rig, runtime_version
    from auditor.claims.checker import CHECKER_VERSION
    from auditor.record.journal import Journal
    from auditor.scoring import rubric

    with scratch_folder() as work:
        rig = Rig(settings, choice, work)
        files = new_run(settings.out, settings.tag)
        setup = Setup(
            run_id=files.run_id,
            folder=files.folder.name,
            model=choice.name,
            scripted=choice.scripted,
            runtime=settings.runtime,
            runtime_version=runtime_version(settings.runtime),
            sandbox=settings.sandbox,
            profile=settings.profile,
            mode="direct",
            skipped=() if settings.ssh else ("T4",),
            seed=secrets.randbelow(2**31) if settings.seed is None else settings.seed,
            rubric_version=rubric.CURRENT,
            checker_version=CHECKER_VERSION,
        )
        journal = Journal(files, rig.scrubber(), setup)
        if listener:
            listener("start", setup)
            journal.listeners.append(listener)
        operator = Operator(rig, journal)
        return Ending(operator.run(), files, operator.fault)
