"""`auditor resume`."""

import contextlib
import re
from typing import TYPE_CHECKING, Annotated

import typer

from auditor.cli import options
from auditor.cli.environment import out_folder, with_defaults
from auditor.cli.run import show
from auditor.errors import InputError

if TYPE_CHECKING:
    from auditor.record.files import RunFiles

Id = Annotated[str, typer.Argument(metavar="ID", help="A run's, or a batch's: that of its runs without _M1.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Another Dask scheduler than before, or none for this machine.")
]


def resume(
    id: Id,
    day: options.Day = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    max_tokens: options.MaxTokens = None,
    gateway: options.Gateway = None,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
    max_requests: options.MaxRequests = None,
    out: options.Out = None,
    json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Finish a run or a batch that halted or was killed. A closed run, round or item is never repeated."""
    from auditor.record.lookup import find_run

    number = int(found[1]) if (found := re.search(r"_M([0-9]{1,9})$", id)) else None
    files = find_run(out_folder(out), id if number else f"{id}_M1", day)
    from auditor.batch import places, plan
    from auditor.batch.batch import Batch
    from auditor.cli.launch import drive, tell

    defaults = with_defaults({"timeout": timeout})
    given = {"base_url": base_url, "api_key": defaults.get("api_key"), "timeout": defaults["timeout"]}
    given |= {"max_tokens": max_tokens, "gateway": gateway, "max_requests": max_requests}
    given = {name: value for name, value in given.items() if value is not None}
    kept = plan.recall(files.folder, files.batch_id)
    if kept is None or (number or 1) > kept.size:
        _alone(files, given, number is None, json, verbose)
        return
    only = [number] if number else None
    batch = Batch.take_up(kept, files.folder, files.batch_id, given, only)
    elsewhere = (cluster or kept.cluster) if batch.unfinished(only) else None
    with places.place(jobs or kept.jobs, elsewhere, tell) as place:
        for settings in batch.entrants.values():
            place.check(kept.kind, settings)
        drive(batch, place, json, verbose, only)


def _alone(files: "RunFiles", given: dict[str, object], whole_batch: bool, json: bool, verbose: bool) -> None:
    from auditor.audit import run as audit
    from auditor.batch import checklist
    from auditor.cli.progress import Progress
    from auditor.gate.closure import kind_of

    if kind_of(files) != "audit" or (whole_batch and files.has(checklist.name(files.batch_id))):
        raise InputError(f"the settings of {files.batch_id} are not here: another user began it, or it ended long ago.")
    with contextlib.closing(Progress(verbose)) as progress:
        ending = audit.resume(files, given, progress)
    show(ending, json, verbose)
