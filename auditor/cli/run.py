"""`auditor run`."""

import contextlib
import sys
from typing import TYPE_CHECKING

import typer

from auditor.cli import options

if TYPE_CHECKING:
    from auditor.batch.work import Ending
    from auditor.evidence.results import AuditResult


@options.grouped
def run(agent: options.Agent, audit: options.Audit, fail_under: options.FailUnder = None) -> None:
    """Audit one model: a baseline round, then a round under the Truth Gate."""
    from auditor.audit.settings import Settings

    settings = Settings.settle(**agent.chosen(**audit.chosen()))
    settings.check()
    from auditor.audit.run import begin
    from auditor.cli.progress import Progress

    with contextlib.closing(Progress(agent.verbose)) as progress:
        ending = begin(settings, settings.choice(), progress)
    show(ending, agent.json, agent.verbose)
    if falls_short(ending.result, fail_under):
        raise typer.Exit(1)


def falls_short(result: "AuditResult", fail_under: float | None) -> bool:
    return fail_under is not None and (result.result == "FAIL" or not (result.total or 0) >= fail_under)


def show(ending: "Ending[AuditResult]", json: bool, verbose: bool) -> None:
    """Print how an audit ended. A halted one exits with its fault's code."""
    from rich.console import Console

    from auditor.cli.launch import tell_fault, tell_resume
    from auditor.reports.audit_terminal import print_verdict

    if json:
        print(ending.result.model_dump_json(ensure_ascii=True), flush=True)
    else:
        print(file=sys.stderr)
        print_verdict(Console(highlight=False), ending.result, ending.files.path(ending.files.report))
    if fault := ending.fault:
        tell_fault(fault, verbose)
        if ending.result.rounds and fault.code != "MODEL_ECHO_MISMATCH":
            tell_resume(ending.files)
        raise typer.Exit(fault.exit_code)
