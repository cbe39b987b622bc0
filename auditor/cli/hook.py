"""`auditor hook`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from auditor.cli import options
from auditor.cli.publish import refuse


def hook(
    signers: options.Signers = None,
    pre_push: Annotated[
        str | None, typer.Option(metavar="REMOTE", help="Be the hook: read git's lines from standard input.")
    ] = None,
    verbose: options.Verbose = False,
) -> None:
    """Install a git pre-push hook that gates the runs in the commits being pushed."""
    from auditor.gate import commits, publish
    from auditor.gate.signers import trusted

    keys = trusted(signers or ())
    with publish.repository(Path.cwd()) as repo:
        if pre_push is None:
            print(f"Installed {publish.install_hook(repo, signers or ())}")
            return
        sent: list[str] = []
        for line in sys.stdin:
            *_, ours, _, theirs = line.split()
            if ours.strip("0"):  # all zeros deletes a ref
                sent += commits.outgoing(repo, ours, pre_push, theirs)
        refuse(commits.blocked(repo, list(dict.fromkeys(sent)), keys))
