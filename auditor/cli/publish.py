"""`auditor publish`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from auditor.cli import options
from auditor.cli.environment import out_folder
from auditor.cli.gate import report

if TYPE_CHECKING:
    from auditor.gate.closure import GateResult


def publish(
    run_id: options.RunId,
    day: options.Day = None,
    out: options.Out = None,
    signers: options.Signers = None,
    verbose: options.Verbose = False,
) -> None:
    """Gate a run, commit its files and nothing else, and push."""
    from auditor.gate import publish as git
    from auditor.gate.closure import gate
    from auditor.gate.signers import trusted
    from auditor.record.lookup import find_run

    files, keys = find_run(out_folder(out), run_id, day), trusted(signers or ())
    result = gate(files, keys)
    print("\n".join(report(result, brief=True)), flush=True)
    if not result.passed:
        raise typer.Exit(1)
    with git.repository(files.folder) as repo:
        to = git.destination(repo)
        git.commit_run(repo, files)
        refuse(git.blocked_commits(repo, to, keys))
        git.push(repo, to)
        print(f"Pushed {run_id} to {to.remote}/{to.branch}, at {repo.head.commit.hexsha[:12]}.")


def refuse(blocked: Sequence[tuple[str, "GateResult"]]) -> None:
    for commit, result in blocked:
        print(f"In commit {commit[:12]}:", *report(result, brief=True), sep="\n")
    if blocked:
        print("Nothing was pushed. Every commit gets published, so mend or drop those above; a later one cannot.")
        raise typer.Exit(1)
