"""Runs a batch for any command, and prints how it ended."""

import contextlib
import importlib
import shlex
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import typer

from auditor.agents.settings import AgentSettings
from auditor.batch import checklist, places
from auditor.batch.batch import Batch
from auditor.batch.orders import Order, Outcome, Place
from auditor.batch.work import Ending
from auditor.cli import options
from auditor.cli.batch_progress import BatchProgress
from auditor.cli.environment import out_folder
from auditor.errors import InputError
from auditor.evidence.faults import Fault
from auditor.record import chain
from auditor.record.files import RunFiles
from auditor.reports.escape import terminal

T = TypeVar("T")
U = TypeVar("U")
MOST_COMPLAINTS = 10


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
    where: Sequence[str] | None = None,
) -> None:
    """Check every entrant, run each `--repeat` times, and conclude.

    `wishes` is JSON, kept for `resume`. `where` says where each entrant was written, for errors.
    """
    repeat = flags.repeat or 1
    with places.place(flags.jobs, flags.cluster, tell) as place:
        names = every_one(entrants, where, lambda each: place.check(kind, each))
        more = {"repeat": repeat, "jobs": flags.jobs, "cluster": flags.cluster, "wishes": dict(wishes or {})}
        batch = Batch.begin(kind, entrants, names, listed=kind == "audit" or len(entrants) * repeat > 1, **more)
        drive(batch, place, flags.json, flags.verbose)


def every_one(items: Sequence[T], where: Sequence[str] | None, check: Callable[[T], U]) -> list[U]:
    """Complain of all that are wrong together, so that one round of mending is enough."""
    passed: list[U] = []
    failed: dict[str, list[str]] = {}
    for number, item in enumerate(items):
        try:
            passed.append(check(item))
        except InputError as error:
            if where is None:
                raise
            failed.setdefault(str(error), []).append(where[number])
    lines = []
    for message, (first, *others) in list(failed.items())[:MOST_COMPLAINTS]:
        place = f"{first}{f' and {len(others)} more' if others else ''}: "
        of_all = len(others) + 1 == len(items) > 1
        lines.append(f"{'' if of_all else place}{message if len(failed) == 1 else message.splitlines()[0]}")
    if lines:
        raise InputError(terminal("\n".join(lines)))
    return passed


def drive(batch: Batch, place: Place, json: bool, verbose: bool, only: Collection[int] | None = None) -> None:
    if json and batch.plan.kind == "audit":
        _print_each(batch, only)
    try:
        with contextlib.closing(BatchProgress(batch, place, verbose)) as progress:
            batch.run(place, only, progress.listen)
    except InputError:
        raise
    except BaseException:
        _tell_rest(batch)
        raise
    command = importlib.import_module(f"auditor.cli.{'queue' if batch.plan.kind == 'audit' else batch.plan.kind}")
    finished = Finished(batch, json, verbose)
    code = command.conclude(finished)
    if batch.plan.kind != "audit":
        for sentence in dict.fromkeys(each for end in finished.endings() for each in end.result.protections_missing):
            tell(f"Note: {sentence}")
    if batch.plan.listed and not json and not any(each.interrupted for each in batch.outcomes.values()):
        _print_standings(batch)
    for outcome in batch.outcomes.values():
        if outcome.fault and not batch.plan.listed:  # a list's faults were told as they came
            tell_fault(outcome.fault, verbose)
    _tell_rest(batch)
    if code := max(code, batch.exit_code):
        raise typer.Exit(code)


def _print_each(batch: Batch, only: Collection[int] | None) -> None:
    """One result a line: first those that closed earlier, then each as its run ends."""

    def show(number: int) -> None:
        if ending := batch.ending(number):
            print(ending.result.model_dump_json(ensure_ascii=True), flush=True)

    def watch(order: Order, outcome: Outcome | None) -> None:
        if outcome:
            show(order.number)

    for number in only or range(1, batch.plan.size + 1):
        show(number)
    batch.watchers.append(watch)


def _print_standings(batch: Batch) -> None:
    from rich.console import Console

    from auditor.cli.report import print_leaderboard

    aside = batch.plan.kind == "watch"  # its stdout is always JSON, and it compares single runs itself
    if aside and batch.plan.repeat == 1:
        return
    runs = [batch.files(number) for number in range(1, batch.plan.size + 1)]
    print(file=sys.stderr)
    print_leaderboard([each for each in runs if chain.opening(each)], Console(highlight=False, stderr=aside))


def _tell_rest(batch: Batch) -> None:
    with contextlib.suppress(OSError):
        if batch.plan.listed:
            tell(f"{checklist.counts(batch.rows)}. See {batch.folder / checklist.name(batch.id)}")
        if any(row.state != "closed" and "MODEL_ECHO_MISMATCH" not in row.note for row in batch.rows):
            tell_resume(RunFiles(batch.folder, batch.id) if batch.plan.listed else batch.files(1))


def tell(text: str) -> None:
    print(terminal(text), file=sys.stderr)


def tell_fault(fault: Fault, verbose: bool) -> None:
    if verbose and (cause := fault.__cause__ or fault):
        sys.excepthook(type(cause), cause, cause.__traceback__)
    tell(f"auditor: {fault.code} ({fault.attribution}): {fault}")


def tell_resume(files: RunFiles) -> None:
    out = files.folder.parent
    where = "" if out == out_folder(None) else f" --out {shlex.quote(str(out))}"
    tell(f"The evidence so far is kept. To go on: auditor resume {files.run_id}{where}")
