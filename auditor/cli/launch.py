"""Runs a batch for any command, and prints how it ended."""

import contextlib
import functools
import importlib
import shlex
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import typer

from auditor.agents.settings import AgentSettings
from auditor.batch import orders
from auditor.batch.batch import Batch
from auditor.batch.work import Ending, work_of
from auditor.cli import options
from auditor.cli.environment import out_folder
from auditor.cli.progress import BatchProgress
from auditor.evidence.faults import Fault
from auditor.record.files import RunFiles
from auditor.reports.escape import terminal


@dataclass(frozen=True)
class Finished:
    """What `conclude`, in the module of the work's command, gets. It prints, and returns an exit code."""

    batch: Batch
    json: bool
    verbose: bool

    @property
    def wishes(self) -> dict[str, Any]:
        return self.batch.plan.wishes

    def endings(self) -> Iterator[Ending[Any]]:
        """Each run that has a result, closed or halted, in order."""
        return self.batch.endings()


def launch(
    kind: str,
    entrants: Sequence[AgentSettings],
    flags: options.Shared,
    wishes: Mapping[str, object] | None = None,
) -> None:
    """Check every entrant, run each `--repeat` times, and conclude. `wishes` is JSON, kept for `resume`."""
    names = [work_of(kind).check(each) for each in entrants]
    listed = kind == "audit" or len(entrants) * flags.repeat > 1
    more = {"repeat": flags.repeat, "jobs": flags.jobs or 1, "cluster": flags.cluster, "wishes": dict(wishes or {})}
    drive(Batch.begin(kind, entrants, names, listed=listed, **more), flags.json, flags.verbose)


def drive(batch: Batch, json: bool, verbose: bool, only: Collection[int] | None = None) -> None:
    with contextlib.closing(BatchProgress(batch, verbose)) as progress:
        batch.run(functools.partial(orders.here, listener=progress.listen), only)
    command = importlib.import_module(f"auditor.cli.{'queue' if batch.plan.kind == 'audit' else batch.plan.kind}")
    code = command.conclude(Finished(batch, json, verbose))
    for number, outcome in sorted(batch.outcomes.items()):
        if outcome.fault:
            tell_fault(outcome.fault, verbose, f"M{number}: " if batch.plan.listed else "")
    if any(row.state != "closed" for row in batch.rows):
        tell_resume(RunFiles(batch.folder, batch.id) if batch.plan.listed else batch.files(1))
    if code := max(code, batch.exit_code):
        raise typer.Exit(code)


def tell_fault(fault: Fault, verbose: bool, whose: str = "") -> None:
    if verbose and (cause := fault.__cause__ or fault):
        sys.excepthook(type(cause), cause, cause.__traceback__)
    print(f"auditor: {whose}{fault.code} ({fault.attribution}): {terminal(str(fault))}", file=sys.stderr)


def tell_resume(files: RunFiles) -> None:
    out = files.folder.parent
    where = "" if out == out_folder(None) else f" --out {shlex.quote(str(out))}"
    print(f"The evidence so far is kept. To go on: auditor resume {files.run_id}{where}", file=sys.stderr)
