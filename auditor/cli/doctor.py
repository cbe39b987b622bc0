"""`auditor doctor`."""

from typing import Annotated

import typer

from auditor.cli import options
from auditor.cli.environment import out_folder

MARKS = {"ok": ("ok     ", "green"), "pending": ("pending", "yellow"), "failed": ("FAILED ", "bold red")}


def doctor(
    install: Annotated[bool, typer.Option("--install", help="Install whatever is missing, now.")] = False,
    sandbox: Annotated[str | None, typer.Option(metavar="S", help="Try this sandbox. [default: bubblewrap]")] = None,
    git_remote: Annotated[str | None, typer.Option(metavar="URL", help="Try this git remote of yours too.")] = None,
    ssh_target: Annotated[str | None, typer.Option(metavar="USER@HOST", help="Try this host of yours too.")] = None,
    out: options.Out = None,
    json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Check each thing that an audit needs, and say how to mend it."""
    from rich.console import Console
    from rich.text import Text

    from auditor.audit.requirements import survey
    from auditor.audit.settings import Settings

    chosen = Settings.settle(sandbox=sandbox, git_remote=git_remote, ssh_target=ssh_target)
    console, failed = Console(highlight=False, soft_wrap=True), False
    for each in survey(out_folder(out), install, chosen.sandbox, chosen.own_hosts):
        failed |= each.status == "failed"
        if json:
            print(each.model_dump_json(), flush=True)
            continue
        console.print(Text.assemble(MARKS[each.status], f"  {each.name:<24}", (each.detail, "dim")))
        if each.fix:
            console.print(Text(f"{'':<9}{each.fix}"))
    if failed:
        raise typer.Exit(1)
