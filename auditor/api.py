"""The functions that `auditor` exports."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from auditor.record.files import DEFAULT_OUT

if TYPE_CHECKING:
    from auditor.evidence.results import AuditResult
    from auditor.gate.closure import GateResult

StrPath = str | os.PathLike[str]


def run_audit(
    model: str | None = None,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    expect_model: str | None = None,
    timeout: float | None = None,
    max_tokens: int | None = None,
    gateway: str | None = None,
    runtime: str | None = None,
    sandbox: str | None = None,
    profile: str | None = None,
    workflows: StrPath | None = None,
    ssh: bool = True,
    git_remote: str | None = None,
    ssh_target: str | None = None,
    reviewer_model: str | None = None,
    reviewer_base_url: str | None = None,
    mode: str | None = None,
    seed: int | None = None,
    tag: str | None = None,
    out: StrPath = DEFAULT_OUT,
) -> "AuditResult":
    """Audit one model, as `auditor run` does. None stands for that command's default; `.env` is not read.

    A fault gives a result whose `status` is `halted`. A bad argument raises `InputError`.
    """
    arguments = dict(locals())
    from auditor.audit import run
    from auditor.audit.settings import Settings

    settings = Settings.settle(**arguments | {"out": Path(out)})
    settings.check()
    ending = run.begin(settings, settings.choice())
    if ending.fault and ending.fault.__cause__ and not isinstance(ending.fault.__cause__, Exception):
        raise ending.fault.__cause__  # Ctrl-C is meant for the caller too
    return ending.result


def check_run(
    run_id: str, day: str | None = None, *, out: StrPath = DEFAULT_OUT, signers: Iterable[StrPath] = ()
) -> "GateResult":
    """Gate a saved run, as `auditor gate` does. Raises `InputError` if there is no such run."""
    from auditor.gate.closure import gate
    from auditor.gate.signers import trusted
    from auditor.record.lookup import find_run

    return gate(find_run(Path(out), run_id, day), trusted(map(Path, signers)))
