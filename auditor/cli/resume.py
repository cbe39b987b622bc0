"""`auditor resume`."""

import contextlib
from typing import Annotated

import typer

from auditor.cli import options
from auditor.cli.environment import out_folder, with_defaults
from auditor.cli.run import show

Id = Annotated[str, typer.Argument(metavar="ID", help="A run's, or a batch's: that of its runs without _M1.")]


def resume(
    id: Id,
    day: options.Day = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    out: options.Out = None,
    json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Finish a run or a batch that halted or was killed. A closed run, round or item is never repeated."""
    from auditor.record.lookup import find_run

    files = find_run(out_folder(out), id, day)
    from auditor.audit import run as audit
    from auditor.batch import plan
    from auditor.batch.batch import Batch
    from auditor.cli.launch import drive
    from auditor.cli.progress import Progress

    defaults = with_defaults({"timeout": timeout})
    given = {"base_url": base_url, "api_key": defaults.get("api_key"), "timeout": defaults["timeout"]}
    if kept := plan.recall(files.folder, files.batch_id):
        batch = Batch.take_up(kept, files.folder, files.batch_id, {name: each for name, each in given.items() if each})
        drive(batch, json, verbose, [int(id.rpartition("_M")[2])])
        return
    with contextlib.closing(Progress(verbose)) as progress:
        ending = audit.resume(files, given, progress)
    show(ending, json, verbose)
