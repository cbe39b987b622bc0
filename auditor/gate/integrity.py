"""Checks that the files of a suite, a scenario or a watch are the ones that its journal recorded."""

from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from auditor.evidence.benchmarks import BenchmarkResult, BenchmarkSetup
from auditor.evidence.datafile import first_complaint
from auditor.gate import holdings
from auditor.gate.problems import CheckName, Problem
from auditor.record import ledger, lines
from auditor.record.files import RunFiles

CHECKED: tuple[CheckName, ...] = ("seal", "journal", "files", "secrets")


def check_integrity(files: RunFiles, keys: Sequence[str] = ()) -> list[Problem]:
    """All but the seal. `keys` must appear nowhere."""
    try:
        tally = ledger.Ledger.grammar.replay(lines.read(files.read(files.journal)))
        if tally.setup.run_id != files.run_id:
            raise ValueError(f"it is the journal of {tally.setup.run_id}")
        if not tally.closed:
            raise ValueError(f"the run has not closed. `auditor resume {files.run_id}` can finish it")
    except ValueError as error:
        return [Problem(check="journal", file=files.journal, message=str(error))]
    names = ledger.due(files, tally)
    problems = [*holdings.missing_or_added(files, names), *holdings.secrets(files, names, keys)]
    for name in names:
        if name != files.journal and files.has(name) and files.sha256(name) != tally.files.get(name):
            problems.append(Problem(check="files", file=name, message="it is not the file that the run wrote"))
    if files.has(files.result):
        problems += [Problem(check="files", file=files.result, message=each) for each in _result(files, tally)]
    return problems


def _result(files: RunFiles, tally: ledger.Tally) -> Iterator[str]:
    try:
        result = BenchmarkResult.model_validate_json(files.read(files.result))
    except ValidationError as error:
        yield f"it is not the result of a {tally.setup.kind}: {first_complaint(error)}"
        return
    due = {name: getattr(tally.setup, name) for name in BenchmarkSetup.model_fields}
    due |= {"status": "closed", "items": tally.items, "faults": tuple(tally.faults)}
    yield from (f"its `{name}` is not the journal's" for name in due if getattr(result, name) != due[name])
    for item in result.items:
        if {item.raw_log, item.transcript} - {None} - tally.files.keys():
            yield f"{item.id} points to a file that is not the run's"
