"""A process that does runs, one at a time, for `--jobs` and for a cluster's worker.

It reads a request a line and answers each with a line. When its input ends, because its parent wants that or has died,
it halts the run in hand as Ctrl-C would.
"""

import contextlib
import os
import queue
import select
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FrameType
from typing import IO, Self

from auditor.batch import portable
from auditor.batch.orders import Outcome
from auditor.batch.work import as_fault, work_of
from auditor.errors import Interrupted
from auditor.evidence.base import Record
from auditor.evidence.faults import Attribution, Fault
from auditor.record.files import RunFiles
from auditor.record.signals import STOP_SIGNALS

TRIES = 3
LOOK_UP_SECONDS = 0.5
PATIENCE_SECONDS = 60


class Request(Record):
    kind: str
    values: portable.Json
    folder: Path
    run_id: str | None = None
    """None to have the settings checked, and nothing run."""


class Trouble(Record):
    code: str
    message: str
    attribution: Attribution
    exit_code: int
    trace: str


class Reply(Record):
    name: str | None = None
    """What a check came to."""
    saved: bool = False
    trouble: Trouble | None = None

    @classmethod
    def of(cls, fault: Fault | None, saved: bool = False) -> Self:
        if fault is None:
            return cls(saved=saved)
        trace = "".join(traceback.format_exception(fault.__cause__ or fault))
        told = {"code": fault.code, "attribution": fault.attribution, "exit_code": fault.exit_code}
        texts = {"message": str(fault), "trace": trace}
        told |= {name: text.encode(errors="replace").decode() for name, text in texts.items()}
        return cls(saved=saved, trouble=Trouble.model_validate(told))

    def outcome(self) -> Outcome:
        if (told := self.trouble) is None:
            return Outcome(None, self.saved)
        fault = Fault(told.code, told.message, told.attribution, exit_code=told.exit_code)
        fault.add_note(told.trace)
        return Outcome(fault, self.saved)


class Worker:
    """The parent's end. `ask` is for one thread at a time, and `stop` for any."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self._environment = {**os.environ, **(environment or {})}
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._stopped = False

    def ask(self, request: Request, meanwhile: Callable[[], None] = lambda: None) -> Reply:
        """If the process is killed, a new one goes on from the run's journal."""
        for _ in range(TRIES):
            if (answers := self._send(request)) is None:
                return Reply.of(as_fault(Interrupted(signal.SIGTERM)))
            while not select.select([answers], [], [], LOOK_UP_SECONDS)[0]:
                meanwhile()
            line = answers.readline()
            reply = Reply.model_validate_json(line) if line.endswith(b"\n") else None
            if reply is None or reply.outcome().interrupted:
                self._reap()
            if reply:
                return reply
        return Reply.of(Fault("WORKER_DIED", f"the run's process died {TRIES} times. Is there memory for it?"))

    def _send(self, request: Request) -> IO[bytes] | None:
        with self._lock:
            if self._stopped:
                return None
            # In a session of its own, so that a terminal's Ctrl-C reaches it only through us.
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-Pm", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                start_new_session=True,
            )
            assert self._process.stdin
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.write(request.model_dump_json().encode() + b"\n")
                self._process.stdin.flush()
            return self._process.stdout

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._hang_up()

    def _hang_up(self) -> None:
        if self._process and self._process.stdin:
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.close()

    def _reap(self) -> None:
        with self._lock:
            self._hang_up()
            process, self._process = self._process, None
        if process:
            with process:
                try:
                    process.wait(PATIENCE_SECONDS)
                except subprocess.TimeoutExpired:
                    process.kill()

    def close(self) -> None:
        self.stop()
        self._reap()


def _answer(request: Request) -> Reply:
    try:
        work = work_of(request.kind)
        settings = portable.load(work.settings, request.values, request.folder.parent)
        if request.run_id is None:
            return Reply(name=work.check(settings))
        return Reply.of(work.run(settings, RunFiles(request.folder, request.run_id)).fault, saved=True)
    except (Exception, Interrupted) as error:
        return Reply.of(as_fault(error))


def _interrupt(number: int, _frame: FrameType | None) -> None:
    for each in STOP_SIGNALS:
        signal.signal(each, lambda *_: None)
    raise Interrupted(number)


def _listen(source: int, requests: "queue.SimpleQueue[bytes]", main: int) -> None:
    with os.fdopen(source, "rb") as lines:
        for line in lines:
            requests.put(line)
    signal.pthread_kill(main, signal.SIGTERM)


def _serve() -> None:
    # Nothing that a run starts or prints may get at the two pipes.
    source, answers = os.dup(0), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    with contextlib.suppress(Interrupted, BrokenPipeError):
        for each in STOP_SIGNALS:
            signal.signal(each, _interrupt)
        threading.Thread(target=_listen, args=(source, requests, threading.get_ident()), daemon=True).start()
        while signal.getsignal(signal.SIGTERM) is _interrupt:
            reply = _answer(Request.model_validate_json(requests.get()))
            answers.write(reply.model_dump_json().encode() + b"\n")


if __name__ == "__main__":
    _serve()
