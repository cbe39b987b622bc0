"""`auditor gate`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from auditor.cli import options
from auditor.cli.environment import out_folder

if TYPE_CHECKING:
    from auditor.gate.closure import GateResult


def gate(
    run_id: options.RunId,
    day: options.Day = None,
    out: options.Out = None,
    signers: options.Signers = None,
    json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Check a saved run: its seal, its record, and that its evidence gives its scores."""
    from auditor.api import check_run

    result = check_run(run_id, day, out=out_folder(out), signers=signers or ())
    print(result.model_dump_json(ensure_ascii=True) if json else "\n".join(report(result)))
    if not result.passed:
        raise typer.Exit(1)


def report(result: "GateResult", brief: bool = False) -> Iterator[str]:
    """Lines with the markers of OpenModel-Eval-Self's gate. `brief` leaves out what held."""
    from auditor.gate.closure import checks_for
    from auditor.gate.problems import CHECKS
    from auditor.reports.escape import one_line

    yield f"[CHECK] {result.run_id} in {one_line(result.folder)}"
    if result.kind != "audit" and not brief:
        yield f"[NOTE] a {result.kind} is checked for integrity only. Its scores are not worked out again"
    for name, title in CHECKS.items():
        problems = [problem for problem in result.problems if problem.check == name]
        if name in result.checked and not brief and not any(problem.blocks for problem in problems):
            yield f"[OK] {title}"
        yield from (f"[{'FAIL' if each.blocks else 'WARN'}] {one_line(str(each))}" for each in problems)
    if unchecked := [name for name in checks_for(result.kind) if name not in result.checked]:
        yield f"[WARN] could not be checked: {', '.join(unchecked)}"
    failures = sum(problem.blocks for problem in result.problems)
    yield "[GATE] PASS" if result.passed else f"[GATE] BLOCKED: {failures} failure{'' if failures == 1 else 's'}"
