"""`auditor resume`."""

import contextlib

from auditor.cli import options
from auditor.cli.environment import out_folder, with_defaults
from auditor.cli.run import show


def resume(
    run_id: options.RunId,
    day: options.Day = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    out: options.Out = None,
    json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Finish a run that halted or was killed. A finished round is never repeated."""
    from auditor.record.lookup import find_run

    files = find_run(out_folder(out), run_id, day)
    from auditor.audit import run as audit
    from auditor.cli.progress import Progress

    defaults = with_defaults({"timeout": timeout})
    given = {"base_url": base_url, "api_key": defaults.get("api_key"), "timeout": defaults["timeout"]}
    with contextlib.closing(Progress(verbose)) as progress:
        ending = audit.resume(files, given, progress)
    show(ending, json, verbose)
