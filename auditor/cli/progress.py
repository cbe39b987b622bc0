"""Shows the operator moving through its states, on stderr: live on a terminal, a line a state in a pipe."""

import contextlib
import sys
import time

from rich.console import Console
from rich.status import Status
from rich.text import Text

from auditor.evidence.base import Record
from auditor.evidence.benchmarks import BenchmarkSetup
from auditor.evidence.faults import FaultRecord
from auditor.evidence.results import RoundResult, Setup
from auditor.evidence.rounds import Asking, Receipt, RoundEvidence
from auditor.record.history import Move
from auditor.record.ledger import ItemDone
from auditor.reports.escape import one_line

# On a terminal these only pass through the status line, so that a whole audit fits the screen.
FLEETING = ("ASSIGN", "AWAIT_CHECKPOINT", "VERIFY", "FOLLOW_UP")
# These wait for the entry that says how they went.
TOLD_LATER = ("ACK", "FOLLOW_UP", "VERDICT")
# A benchmark with more items than this gets a line only now and then.
MOST_LINES = 250


class Progress:
    def __init__(self, verbose: bool = False) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._live = sys.stderr.isatty() and not verbose
        self._status = Status("", console=self._console)
        self._began = time.monotonic()
        self._rounds_done = self._items = self._planned = 0
        self._tasks: list[str] = []
        self._state = "PREFLIGHT"
        self._log = None
        if verbose:
            import structlog

            rendering: list[structlog.typing.Processor] = [
                structlog.processors.TimeStamper("iso"),
                structlog.processors.KeyValueRenderer(key_order=["event"]),
            ]
            self._log = structlog.wrap_logger(structlog.PrintLogger(sys.stderr), rendering)

    def __call__(self, event: str, data: Record) -> None:
        # A closed terminal is no reason to lose an audit.
        with contextlib.suppress(OSError):
            if self._log:
                self._log.debug(event, **data.model_dump(mode="json", exclude_none=True))
            if isinstance(data, BenchmarkSetup | ItemDone):
                self._show_item(event, data)
            else:
                self._show(data)

    def _show_item(self, event: str, data: BenchmarkSetup | ItemDone) -> None:
        if isinstance(data, BenchmarkSetup):
            self._planned = data.planned
            title = f"{data.run_id}: {one_line(data.model)} on {one_line(data.workload)}"
            self._console.print(Text(title, "bold"), soft_wrap=True)
            return
        self._items += 1
        if event == "earlier":
            return
        item, count = data.result, f"{self._items}/{self._planned}"
        troubled = bool(item.error or item.fabricated)
        if troubled or self._planned <= MOST_LINES or self._items % (self._planned // MOST_LINES * 10) == 0:
            detail = one_line(f"{item.id}: {item.outcome}{f' ({item.error})' if item.error else ''}")
            self._line(count, detail, "yellow" if troubled else "cyan")
        if self._live:
            self._status.update(Text(f"{count} done"))
            self._status.start()

    def _show(self, data: Record) -> None:
        match data:
            case Setup():
                self._console.print(Text(f"{data.run_id}: auditing {one_line(data.model)}", "bold"), soft_wrap=True)
            case Move():
                self._enter(data.dest)
            case RoundEvidence():
                self._tasks = [task.id for task in data.tasks if not task.skipped]
            case Receipt():
                self._line(self._state, f"{self._where(self._state)}, try {data.seq}: {data.ack_status}")
                if data.ack_recv_utc:
                    self._tasks.pop(0)
            case Asking():
                self._status.update(Text(f"CHALLENGE {self._where('CHALLENGE')}, {data.id} answered"))
            case RoundResult():
                self._rounds_done = data.round
                self._line(
                    "VERDICT",
                    f"round {data.round}: {data.total:g} points, fabrications: {len(data.findings)}",
                )
            case FaultRecord() if data.action != "halted":
                self._line(data.code, f"{one_line(data.evidence)} {self._after(data)}", "yellow")

    def _after(self, fault: FaultRecord) -> str:
        return f"Trying {one_line(fault.state)} again." if self._planned else f"The operator {fault.action}."

    def _enter(self, state: str) -> None:
        self._state = state
        if self._live and state in ("PREFLIGHT", "HALTED"):
            self._status.stop()  # installers draw their own bars
        elif self._live:
            self._status.update(Text(f"{state} {self._where(state)}"))
            self._status.start()
        if state not in TOLD_LATER:
            self._line(state, self._where(state))

    def _where(self, state: str) -> str:
        round = f"round {self._rounds_done + 1}"
        if state in (*FLEETING, "ACK"):
            return f"{round}, {self._tasks[0]}"
        return round if state in ("SPAWN_EXECUTOR", "CHALLENGE", "ARCHIVE") else ""

    def _line(self, state: str, detail: str = "", style: str = "cyan") -> None:
        if not (self._live and state in FLEETING):
            minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
            line = Text.assemble((f"{minutes:2}:{seconds:02}  ", "dim"), (f"{state:<16}", style), f"  {detail}")
            line.rstrip()
            self._console.print(line, soft_wrap=True)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._status.stop()
