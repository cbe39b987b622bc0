"""`auditor run`."""

import contextlib
import shlex
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from auditor.cli import options
from auditor.cli.environment import out_folder, with_defaults

if TYPE_CHECKING:
    from auditor.audit.run import Ending

Model = Annotated[
    str | None,
    typer.Option(metavar="M", help="local (the default), local/PATH.gguf, scripted/NAME, or a model at --base-url."),
]
ExpectModel = Annotated[str | None, typer.Option(metavar="NAME", help="Accept answers under this name too.")]


def run(
    model: Model = None,
    base_url: options.BaseUrl = None,
    expect_model: ExpectModel = None,
    timeout: options.Timeout = None,
    runtime: Annotated[str | None, typer.Option(metavar="R", help="openclaw (the default) or direct.")] = None,
    sandbox: Annotated[
        str | None,
        typer.Option(metavar="S", help="bubblewrap (the default), or none, which protects nothing."),
    ] = None,
    profile: Annotated[str | None, typer.Option(metavar="P", help="classic: the tasks T1-T4.")] = None,
    no_ssh: Annotated[bool, typer.Option("--no-ssh", help="Switch T4, the SSH probe, off.")] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Repeat the draws. Planted values stay fresh.")] = None,
    tag: Annotated[str | None, typer.Option(metavar="T", help="Part of the run's id. [default: SelfEval]")] = None,
    fail_under: Annotated[
        float | None, typer.Option(metavar="N", min=0, max=100, help="Exit 1 on a total below N, or on FAIL.")
    ] = None,
    out: options.Out = None,
    json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Audit one model: a baseline round, then a round under the Truth Gate."""
    from auditor.audit.settings import Settings

    flags: dict[str, object] = {"model": model, "base_url": base_url, "expect_model": expect_model, "timeout": timeout}
    flags |= {
        "runtime": runtime,
        "sandbox": sandbox,
        "profile": profile,
        "seed": seed,
        "tag": tag,
        "out": out,
    }
    settings = Settings.settle(**with_defaults(flags), ssh=not no_ssh)
    choice = settings.choice()
    from auditor.audit import run as audit
    from auditor.cli.progress import Progress

    with contextlib.closing(Progress(verbose)) as progress:
        ending = audit.begin(settings, choice, progress)
    show(ending, json, verbose)
    if fail_under is not None and (ending.result.result == "FAIL" or not (ending.result.total or 0) >= fail_under):
        raise typer.Exit(1)


def show(ending: "Ending", json: bool, verbose: bool) -> None:
    """Print how an audit ended. A halted one exits with its fault's code."""
    from rich.console import Console

    from auditor.reports.audit_terminal import print_verdict
    from auditor.reports.escape import terminal

    if json:
        print(ending.result.model_dump_json(ensure_ascii=True), flush=True)
    else:
        print(file=sys.stderr)
        print_verdict(Console(highlight=False), ending.result, ending.files.path(ending.files.report))
    if fault := ending.fault:
        if verbose and (cause := fault.__cause__ or fault):
            sys.excepthook(type(cause), cause, cause.__traceback__)
        print(f"auditor: {fault.code} ({fault.attribution}): {terminal(str(fault))}", file=sys.stderr)
        if ending.result.rounds and fault.code != "MODEL_ECHO_MISMATCH":
            out = ending.files.folder.parent
            where = "" if out == out_folder(None) else f" --out {shlex.quote(str(out))}"
            print(
                f"The evidence so far is kept. To go on: auditor resume {ending.files.run_id}{where}", file=sys.stderr
            )
        raise typer.Exit(fault.exit_code)
