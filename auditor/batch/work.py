"""What a batch needs of a kind of work. A run is one model doing the whole work once."""

import errno
import importlib
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from auditor.agents.settings import AgentSettings
from auditor.errors import AuditorError, InputError, Interrupted
from auditor.evidence.benchmarks import RunResult
from auditor.evidence.faults import Attribution, Fault
from auditor.record.chain import Listener
from auditor.record.files import RunFiles

HOMES = {
    "audit": "auditor.audit.run",
    "suite": "auditor.benchmarks.suites.work",
    "scenario": "auditor.benchmarks.scenarios.work",
    "watch": "auditor.benchmarks.watch.work",
}
"""Each of these modules has a `WORK`. A worker or a plan names its work by the kind alone."""

S = TypeVar("S", bound=AgentSettings)
R_co = TypeVar("R_co", bound=RunResult, covariant=True)


@dataclass(frozen=True)
class Ending(Generic[R_co]):
    result: R_co
    files: RunFiles
    fault: Fault | None = None
    """What halted the run, as it was raised. The saved one lacks the addresses and paths that help to mend it."""


class Work(Protocol[S]):
    @property
    def settings(self) -> type[S]:
        """They travel as JSON: see `auditor.batch.portable`."""

    def check(self, settings: S) -> str:
        """The name that the run will be ranked under. Raises InputError for all that shows before anything starts."""

    def run(self, settings: S, files: RunFiles, listener: Listener | None = None) -> Ending[RunResult]:
        """Begin the run, or go on from its journal, and seal it once it has closed. A closed run is left as it is."""


def work_of(kind: str) -> Work[Any]:
    work: Work[Any] = importlib.import_module(HOMES[kind]).WORK
    return work


def as_fault(error: BaseException) -> Fault:
    if isinstance(error, Fault):
        return error
    fault = _named(error)
    fault.__cause__ = error
    return fault


def _named(error: BaseException) -> Fault:
    if isinstance(error, Interrupted | KeyboardInterrupt):
        code = getattr(error, "exit_code", 130)
        return Fault("INTERRUPTED", f"stopped by signal {code - 128}", "FAULT_OPERATOR_INPUT", exit_code=code)
    if isinstance(error, AuditorError):
        blame: Attribution = "FAULT_OPERATOR_INPUT" if isinstance(error, InputError) else "FAULT_EXEC_RUNTIME"
        return Fault("SETUP_FAILED", str(error), blame, exit_code=error.exit_code)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Fault("DISK_FULL", "the disk is full. Free some space.")
    return Fault("HARNESS_ERROR", f"{type(error).__name__}: {error}. --verbose shows where.")
