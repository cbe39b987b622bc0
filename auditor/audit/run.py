"""Begins an audit, or takes one up again, and seals it once it has closed."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from auditor.agents.rig import Rig
from auditor.audit import memo
from auditor.audit.operator import Operator
from auditor.audit.settings import Settings
from auditor.audit.setup import check_unchanged, describe, fixed_by
from auditor.batch.work import Ending
from auditor.errors import InputError
from auditor.evidence.results import AuditResult
from auditor.gate.content import check_content
from auditor.models.choice import Choice
from auditor.record import chain, inventory, keys, seal, states
from auditor.record.chain import Listener
from auditor.record.files import RunFiles, new_run
from auditor.record.journal import Journal
from auditor.record.scrub import Scrubber
from auditor.record.signals import undisturbed
from auditor.sandboxes.workspace import scratch_folder


class AuditWork:
    """An audit as a batch sees it."""

    settings = Settings

    def check(self, settings: Settings) -> str:
        settings.check()
        return settings.choice().name

    def run(self, settings: Settings, files: RunFiles, listener: Listener | None = None) -> Ending[AuditResult]:
        if chain.opening(files):
            return resume(files, {name: value for name, value in settings if name != "out"}, listener)
        return begin(settings, settings.choice(), listener, files)


WORK = AuditWork()


def begin(
    settings: Settings, choice: Choice, listener: Listener | None = None, files: RunFiles | None = None
) -> Ending[AuditResult]:
    """`listener` gets each journal entry as it is written, and each round's result as a `verdict`."""
    key = keys.ensure(settings.out)
    with scratch_folder() as work:
        rig = _rig(settings, choice, work)
        with undisturbed():
            files = files or new_run(settings.out, settings.tag)
            files.path(files.journal).touch()
            journal = Journal(files, key, rig.scrubber(), describe(settings, choice, files))
        with contextlib.closing(journal):
            memo.keep(journal, settings)
            return _operate(settings, rig, journal, listener)


def resume(files: RunFiles, given: Mapping[str, object], listener: Listener | None = None) -> Ending[AuditResult]:
    """`given` holds the settings that may differ from the first time: the key, addresses and limits."""
    if not files.has(files.journal):
        raise InputError(f"{files.run_id} has no journal, so it cannot be resumed.")
    key = keys.ensure(files.folder.parent)
    with scratch_folder() as work, contextlib.closing(Journal(files, key, Scrubber())) as journal:
        history, setup = journal.history, journal.history.setup
        if history.state == states.table().final:
            return _finish_closed(journal)
        if any(fault.code == "MODEL_ECHO_MISMATCH" for fault in history.faults):
            raise InputError(f"another model answered in {files.run_id}, so it stays INVALID. Start a new run.")
        chosen = {"model": setup.model, **memo.recall(journal), **{name: each for name, each in given.items() if each}}
        settings = Settings.settle(**{"sandbox": setup.sandbox, **chosen, **fixed_by(setup)}, out=files.folder.parent)
        choice = settings.choice()
        if (choice.name, choice.scripted) != (setup.model, setup.scripted):
            raise InputError(f"{files.run_id} audits {setup.model}, and cannot go on with {choice.name}.")
        check_unchanged(setup, settings)
        rig = _rig(settings, choice, work)
        journal.scrubber = rig.scrubber()
        return _operate(settings, rig, journal, listener, recover=True)


def _rig(settings: Settings, choice: Choice, work: Path) -> Rig:
    return Rig(settings, choice, work, [each for each in [settings.reviewer_choice()] if each])


def _operate(
    settings: Settings, rig: Rig, journal: Journal, listener: Listener | None, recover: bool = False
) -> Ending[AuditResult]:
    if listener:
        journal.listeners.append(listener)
    operator = Operator(settings, rig, journal)
    result = operator.run(recover)
    if operator.fault is None:
        _seal(journal)
    return Ending(result, journal.files, operator.fault)


def _finish_closed(journal: Journal) -> Ending[AuditResult]:
    files = journal.files
    if problems := [problem for problem in check_content(files) if problem.blocks]:
        raise InputError(f"{files.run_id} was changed after it closed. {problems[0]}.")
    _seal(journal)
    return Ending(AuditResult.model_validate_json(files.read(files.result)), files)


def _seal(journal: Journal) -> None:
    files, setup = journal.files, journal.history.setup
    seal.finish(files, setup.kind, inventory.due(files, journal.history), journal.key)
    memo.forget(journal)
