"""Shows a batch on stderr: a line as each run starts and ends, and on a terminal what is going on now."""

import contextlib
import sys
import traceback

from rich.console import Console
from rich.status import Status
from rich.text import Text

from auditor.batch import checklist
from auditor.batch.batch import Batch
from auditor.batch.orders import Here, Order, Outcome, Place
from auditor.cli.progress import Progress
from auditor.evidence.base import Record
from auditor.record.history import Move
from auditor.record.ledger import ItemDone
from auditor.reports.escape import one_line, terminal


class BatchProgress:
    def __init__(self, batch: Batch, place: Place, verbose: bool) -> None:
        self._batch, self._place, self._verbose = batch, place, verbose
        self._console = Console(stderr=True, highlight=False)
        self._status = Status(self, console=self._console)
        self._live = sys.stderr.isatty() and not verbose
        self._run: Progress | None = None
        self._doing = ""
        batch.watchers.append(self._tell)
        if batch.plan.listed:
            self._print(f"{batch.id}: {checklist.counts(batch.rows)}", "bold")

    def __rich__(self) -> Text:
        words = [checklist.counts(self._batch.rows), self._time_left(), self._doing]
        return Text("; ".join(filter(None, words)), no_wrap=True, overflow="ellipsis")

    def listen(self, event: str, data: Record) -> None:
        """Hears the run that this process does itself."""
        if self._verbose or not self._batch.plan.listed:
            self._run = self._run or Progress(self._verbose)
            self._run(event, data)
        elif isinstance(data, Move | ItemDone):
            self._doing = data.dest if isinstance(data, Move) else one_line(data.result.id)
            self._show_status(self._doing != "PREFLIGHT")  # installers draw their own bars

    def _tell(self, order: Order, outcome: Outcome | None) -> None:
        self._end_run()
        self._show_status(not isinstance(self._place, Here))
        if not self._batch.plan.listed:
            return
        plan, row = self._batch.plan, self._batch.rows[order.number - 1]
        repeat = f", repeat {row.repeat}" if plan.repeat > 1 else ""
        head = f"M{order.number:<{len(str(plan.size))}}  {row.state:<7}  {one_line(row.model)}{repeat}"
        if outcome is None:
            self._print(head, "dim")
            return
        ended = sum(each.state in ("closed", "halted") for each in self._batch.rows)
        progress = ", ".join(filter(None, [f"{ended} of {plan.size}", self._time_left()]))
        self._print(f"{head}: {row.note} ({progress})", "yellow" if outcome.fault else "")
        if fault := outcome.fault:
            said = "".join(traceback.format_exception(fault.__cause__ or fault)) if self._verbose else str(fault)
            self._print("\n".join(f"    {line}" for line in terminal(said).splitlines()))

    def _time_left(self) -> str:
        seconds = self._batch.seconds_left(self._place.at_once)
        return "" if seconds is None else f"about {duration(seconds)} left"

    def _print(self, text: str, style: str = "") -> None:
        # A closed terminal is no reason to lose a batch.
        with contextlib.suppress(OSError):
            self._console.print(Text(text, style), soft_wrap=True)

    def _show_status(self, shown: bool) -> None:
        with contextlib.suppress(OSError):
            if shown and self._live:
                self._status.start()
            else:
                self._status.stop()

    def _end_run(self) -> None:
        run, self._run, self._doing = self._run, None, ""
        if run:
            run.close()

    def close(self) -> None:
        self._end_run()
        self._show_status(False)


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"
