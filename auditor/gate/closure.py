"""The closure gate. It judges the record, not the model: a true record of a failing model passes."""

import os
from collections.abc import Collection

from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.gate import original
from auditor.gate.content import check_content
from auditor.gate.problems import CHECKS, CheckName, Problem
from auditor.gate.sealed import check_seal
from auditor.record.files import RunFiles


class GateResult(Record):
    run_id: str
    folder: str
    passed: bool
    checked: tuple[CheckName, ...]
    """The checks that could be made."""
    problems: tuple[Problem, ...]


def gate(files: RunFiles, trusted: Collection[str]) -> GateResult:
    try:
        if any(map(files.has, (files.journal, files.seal, files.result))):
            keys = [value for name, value in os.environ.items() if name.endswith("_API_KEY")]
            content = check_content(files, keys=keys)
            problems = [*check_seal(files, trusted), *content]
            # All the rest is checked against the journal.
            checked = ("seal", "journal") if any(each.check == "journal" for each in content) else tuple(CHECKS)
        else:
            problems, checked = list(original.check_original(files)), (*original.CHECKED, "journal")
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}.") from error
    passed = not any(problem.blocks for problem in problems)
    return GateResult(
        run_id=files.run_id, folder=files.folder.name, passed=passed, checked=checked, problems=tuple(problems)
    )
