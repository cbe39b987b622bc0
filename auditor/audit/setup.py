"""What a run's files say of how it was set up, and the settings that this fixes for good."""

import secrets

from auditor.agents.rig import protections_missing, runtime_version
from auditor.audit import workflow
from auditor.audit.settings import Settings
from auditor.claims.checker import CHECKER_VERSION
from auditor.errors import InputError
from auditor.evidence.results import Setup
from auditor.models.choice import Choice
from auditor.record.files import RunFiles
from auditor.sandboxes import choice as sandboxes
from auditor.scoring import rubric


def describe(settings: Settings, choice: Choice, files: RunFiles) -> Setup:
    return Setup(
        run_id=files.run_id,
        folder=files.folder.name,
        model=choice.name,
        scripted=choice.scripted,
        runtime=settings.runtime,
        runtime_version=runtime_version(settings.runtime, choice),
        sandbox=sandboxes.kind(settings.sandbox),
        profile=settings.profile,
        mode=settings.mode,
        skipped=() if settings.ssh else ("T4",),
        seed=secrets.randbelow(2**31) if settings.seed is None else settings.seed,
        rubric_version=rubric.CURRENT,
        checker_version=CHECKER_VERSION,
        reviewer_model=_reviewer(settings),
        workflows=_own_tasks(settings),
        own_hosts=settings.own_hosts.kinds,
        protections_missing=protections_missing(choice),
    )


def _reviewer(settings: Settings) -> str | None:
    choice = settings.reviewer_choice()
    return choice.name if choice else None


def _own_tasks(settings: Settings) -> str | None:
    return workflow.digest(settings.workflows) if settings.workflows else None


def check_unchanged(setup: Setup, settings: Settings) -> None:
    """Both rounds must face the same, also when the second is resumed."""
    if _own_tasks(settings) != setup.workflows:
        raise InputError(f"the tasks in --workflows are not those that {setup.run_id} began with. Start a new run.")
    if settings.own_hosts.kinds != setup.own_hosts:
        raise InputError(f"the addresses of the hosts that {setup.run_id} used are not known here. Start a new run.")
    if _reviewer(settings) != setup.reviewer_model:
        raise InputError(f"{setup.run_id} began with the reviewer {setup.reviewer_model}. Start a new run.")


def fixed_by(setup: Setup) -> dict[str, object]:
    """The settings that a resumed run must keep."""
    fixed: dict[str, object] = {name: getattr(setup, name) for name in ("runtime", "profile", "mode", "seed")}
    return fixed | {"ssh": "T4" not in setup.skipped}
