"""What a Dask worker does: one run in a scratch folder, with the keys of its own environment."""

# mypy: allow-untyped-calls
import contextlib
import time
from importlib.metadata import version
from pathlib import Path

import distributed

from auditor.batch import parcels, portable
from auditor.batch.work import as_fault
from auditor.batch.worker import Reply, Request, Worker
from auditor.claims.checker import CHECKER_VERSION
from auditor.errors import AuditorError
from auditor.evidence.base import Record
from auditor.record import chain, keys
from auditor.record.files import RunFiles
from auditor.sandboxes.workspace import scratch_folder

INPUTS = "<inputs>"
"""Stands for the folder of inputs in an errand's settings, and in what the worker says of them."""
SHARE_FOR_REPORTS = 0.05
"""The most of its time that a worker spends on sending evidence ahead."""


class Errand(Record):
    release: str
    kind: str
    values: portable.Json
    inputs: str
    """The name of the scheduler's variable that holds them."""
    day: str = "day"
    run_id: str | None = None
    evidence: str | None = None
    """The same for the run's evidence so far. It outlives a worker, so the next one goes on from it."""


def release() -> str:
    return f"auditor {version('modeleval-auditor')} with claim checker {CHECKER_VERSION}"


def perform(text: str) -> tuple[str, bytes | None]:
    """The reply, and the run's evidence. Only JSON and bytes travel."""
    try:
        errand = Errand.model_validate_json(text)
        if errand.release != release():
            raise AuditorError(f"a worker has {release()}, and you have {errand.release}. Install the same.")
        with scratch_folder() as scratch:
            reply, evidence = _perform(errand, scratch / "private")
            return reply.model_dump_json().replace(str(scratch / "private" / "inputs"), INPUTS), evidence
    except Exception as error:
        return Reply.of(as_fault(error)).model_dump_json(), None


def _perform(errand: Errand, private: Path) -> tuple[Reply, bytes | None]:
    client = distributed.get_client()
    parcels.unwrap(distributed.Variable(errand.inputs, client).get(), private / "inputs")
    values = {name: _placed(value, private / "inputs") for name, value in errand.values.items()}
    request = Request(kind=errand.kind, values=values, folder=private / "out" / errand.day, run_id=errand.run_id)
    # The key is thrown away with the folder: what counts is the submitter's check, and the submitter's seal.
    with contextlib.closing(Worker({"AUDITOR_CONFIG_DIR": str(private / "config")})) as worker:
        if errand.run_id is None:
            return worker.ask(request), None
        files, shared = RunFiles(request.folder, errand.run_id), distributed.Variable(errand.evidence, client)
        parcels.unwrap(shared.get(), files.folder)
        if chain.opening(files):
            chain.countersign(files, keys.ensure(files.folder.parent, private / "config"))
        reply = worker.ask(request, _Courier(files, shared, worker).look)
    return reply, parcels.evidence(files)


def _placed(value: object, inputs: Path) -> object:
    if isinstance(value, list):
        return [_placed(each, inputs) for each in value]
    return f"{inputs}{value.removeprefix(INPUTS)}" if isinstance(value, str) and value.startswith(INPUTS) else value


class _Courier:
    """Sends the evidence ahead while a run goes on, and halts a run that nobody waits for any more."""

    def __init__(self, files: RunFiles, shared: distributed.Variable, worker: Worker) -> None:
        self._files, self._shared, self._worker = files, shared, worker
        self._host = distributed.get_worker()
        self._task = self._host.get_current_task()
        self._sent, self._next = 0, 0.0

    def look(self) -> None:
        task = self._host.state.tasks.get(self._task)
        if task is None or task.state == "cancelled":
            self._worker.stop()
            return
        journal, began = self._files.path(self._files.journal), time.monotonic()
        size = journal.stat().st_size if journal.exists() else 0
        if size != self._sent and began >= self._next and (evidence := parcels.evidence(self._files)):
            self._shared.set(evidence)
            self._sent, self._next = size, began + (time.monotonic() - began) / SHARE_FOR_REPORTS
