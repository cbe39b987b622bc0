"""The closure gate. It judges the record, not the model: a true record of a failing model passes."""

import os
from collections.abc import Collection, Sequence

from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.evidence.benchmarks import BENCHMARK_KINDS
from auditor.gate import integrity, original
from auditor.gate.content import check_content
from auditor.gate.problems import CHECKS, CheckName, Problem
from auditor.gate.sealed import check_seal
from auditor.record import chain
from auditor.record.files import RunFiles


class GateResult(Record):
    run_id: str
    folder: str
    kind: str = "audit"
    """For any other kind, only the record's integrity is checked, and nothing is scored again."""
    passed: bool
    checked: tuple[CheckName, ...]
    """The checks that could be made."""
    problems: tuple[Problem, ...]


def gate(files: RunFiles, trusted: Collection[str]) -> GateResult:
    try:
        kind = kind_of(files)
        if any(map(files.has, (files.journal, files.seal, files.result))):
            keys = [value for name, value in os.environ.items() if name.endswith("_API_KEY")]
            content = check_any(files, keys)
            problems = [*check_seal(files, trusted, kind), *content]
            # All the rest is checked against the journal.
            checked = ("seal", "journal") if any(each.check == "journal" for each in content) else checks_for(kind)
        else:
            problems, checked = list(original.check_original(files)), (*original.CHECKED, "journal")
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}.") from error
    passed = not any(problem.blocks for problem in problems)
    return GateResult(
        run_id=files.run_id,
        folder=files.folder.name,
        kind=kind,
        passed=passed,
        checked=checked,
        problems=tuple(problems),
    )


def kind_of(files: RunFiles) -> str:
    """By the journal, which the seal and the result must agree with. Any unknown kind is checked as an audit."""
    claimed = chain.opening(files).get("kind")
    return claimed if claimed in BENCHMARK_KINDS else "audit"


def checks_for(kind: str) -> tuple[CheckName, ...]:
    return integrity.CHECKED if kind in BENCHMARK_KINDS else tuple(CHECKS)


def check_any(files: RunFiles, keys: Sequence[str] = ()) -> list[Problem]:
    """All that a closed run of any kind holds, apart from its seal."""
    return check_content(files, keys=keys) if kind_of(files) == "audit" else integrity.check_integrity(files, keys)
