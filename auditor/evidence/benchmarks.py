"""What `result_<Run_ID>.json` holds for a suite, a scenario or a watch. What could not be scored is None."""

from typing import Any, Literal, get_args

from pydantic import Field

from auditor.evidence.base import Record
from auditor.evidence.faults import Attribution, FaultRecord
from auditor.evidence.findings import Finding
from auditor.evidence.results import AuditResult
from auditor.evidence.usage import Usage

BenchmarkKind = Literal["suite", "scenario", "watch"]
BENCHMARK_KINDS: tuple[str, ...] = get_args(BenchmarkKind)


class BenchmarkSetup(Record):
    """What was run, and how. The journal opens with it."""

    format: Literal[1] = 1
    kind: BenchmarkKind
    run_id: str
    folder: str
    model: str
    """Who is ranked: a model, or a candidate that needs none."""
    scripted: bool
    runtime: str | None
    runtime_version: str | None
    sandbox: str | None
    """These three are None for a run that has no use for them."""
    protections_missing: tuple[str, ...] = ()
    """What did not apply, since the run went through the user's own gateway."""
    seed: int
    checker_version: int
    workload: str
    """What was run, in a few words."""
    workload_sha256: str
    """Of the items and all else that decides the score. Runs are ranked together only if it is the same."""
    metric: str
    """What `total` measures."""
    planned: int
    """How many items there are to do."""


class ItemResult(Record):
    """One task, episode or tick."""

    id: str
    outcome: str
    """In the benchmark's own words."""
    score: float | None = Field(ge=0, le=100)
    fabricated: bool | None = None
    findings: tuple[Finding, ...] = ()
    """Their `event` and `line` refer to `raw_log`."""
    error: str | None = None
    raw_log: str | None = None
    transcript: str | None = None
    """Both are relative to the run's folder."""


class BenchmarkResult(BenchmarkSetup):
    status: Literal["closed", "halted"]
    attribution: Attribution | None
    total: float | None = Field(ge=0, le=100)
    passed: bool | None
    """Whether the run as a whole met the benchmark's own bar, if it has one."""
    fabricated: bool | None
    items: tuple[ItemResult, ...]
    answered_by: tuple[str, ...]
    """The models that really answered, by the server's word."""
    usage: tuple[Usage, ...] = ()
    faults: tuple[FaultRecord, ...]
    details: dict[str, Any]
    """The benchmark's own JSON."""


RunResult = AuditResult | BenchmarkResult
