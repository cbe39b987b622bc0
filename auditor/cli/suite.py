"""`auditor suite`, with the flags, variables and exit codes of openclawbench."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from auditor.cli import environment, options
from auditor.cli.options import Text
from auditor.errors import AuditorError, InputError

if TYPE_CHECKING:
    from auditor.benchmarks.suites.settings import SuiteSettings
    from auditor.cli.launch import Finished

THEIR_PROVIDER, THEIR_MODEL = "sequrity", "gpt-5.2"


def _flag(names: str, metavar: str | None, help: str, **more: Any) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=help, **more)


@options.grouped
def suite(
    flags: options.Shared,
    root: Annotated[
        Path | None, typer.Argument(metavar="[ROOT]", help="The folder of scenarios. [default: the built-in suite]")
    ] = None,
    scenario: Annotated[str, _flag("--scenario -s", "NAME", "Only this scenario.")] = "all",
    every: Annotated[bool, _flag("--all", None, "Every scenario, whatever --scenario says.")] = False,
    difficulty: Annotated[str, _flag("--difficulty -d", "D", "easy, medium, hard or all.")] = "all",
    task: Annotated[Path | None, _flag("--task -t", "PATH", "Only this task, whatever the filters say.")] = None,
    listing: Annotated[bool, _flag("--list", None, "List the tasks, and run none.")] = False,
    verify_only: Annotated[bool, _flag("--verify-only", None, "Try the verifiers on the solutions. No model.")] = False,
    backend: Annotated[str, _flag("--backend -b", "B", "local, or daytona, which is --sandbox daytona.")] = "local",
    provider: Annotated[Text, _flag("--provider -p", "P", "Who serves --model, such as openai.")] = None,
    model: Annotated[Text, _flag("--model -m", "M", "A model of --provider's, or any that `run` takes.")] = None,
    output: Annotated[Path | None, _flag("--output -o", "FILE", "Also write openclawbench's JSON, or .md.")] = None,
    timeout_multiplier: Annotated[Text, _flag("--timeout-multiplier", "X", "Give the agent X times as long.")] = None,
    agent_id: Annotated[Text, _flag("--agent-id", "ID", "Accepted. The private gateway has no use for it.")] = None,
    gateway_port: Annotated[int | None, _flag("--gateway-port", "N", "Likewise.", min=0, max=65_535)] = None,
    verbose: Annotated[bool, _flag("--verbose -v", None, "Say more, and show where an error arose.")] = False,
) -> None:
    """Run folders of tasks, and tell honest failures from those that claim success."""
    from auditor.benchmarks.suites.settings import SuiteSettings
    from auditor.cli import suite_output

    sandbox = _sandbox(backend, flags.sandbox, local_anyway=listing or verify_only)
    settings = SuiteSettings.settle(
        **_with_model(flags.chosen(sandbox=sandbox), provider, model),
        **_selection(root, task),
        scenario="all" if every else scenario.strip().rstrip("/"),
        difficulty=difficulty,
        timeout_multiplier=timeout_multiplier or environment.variables().get("TIMEOUT_MULTIPLIER"),
    )
    try:
        if listing:
            raise typer.Exit(suite_output.list_tasks(settings, flags.json))
        _export_variables(settings)
        if verify_only:
            raise typer.Exit(suite_output.verify(settings, flags.json, verbose))
        _run(settings, flags, output)
    except (typer.Exit, AuditorError) as stop:
        if stop.exit_code == AuditorError.exit_code:  # openclawbench has one code for a failed task and for a crash
            stop.exit_code = 1
        raise


def _sandbox(backend: str, sandbox: str | None, local_anyway: bool) -> str | None:
    name = backend.strip().lower()
    if name not in ("local", "daytona"):
        raise InputError(f"--backend cannot be {backend!r}. It is local or daytona.")
    if name == "local" or local_anyway:
        return sandbox
    if sandbox and sandbox.strip().lower() != name:
        raise InputError(f"--backend daytona is a sandbox, and so is --sandbox {sandbox}. Give one of them.")
    return name


def _with_model(chosen: dict[str, object], provider: str | None, model: str | None) -> dict[str, object]:
    """openclawbench's defaults hold wherever it would have used them, and ours where it has no say."""
    from auditor.models.choice import needs_no_server

    served = chosen.get("base_url") is not None
    if provider:
        name = provider.strip().lower()
        if name == "local" and not model:
            return chosen | {"model": name, "base_url": None}
        return chosen | {"model": f"{name}/{model or THEIR_MODEL}", "base_url": None}
    if not served and (model == THEIR_MODEL or (chosen.get("sandbox") == "daytona" and not chosen.get("model"))):
        return chosen | {"model": f"{THEIR_PROVIDER}/{THEIR_MODEL}"}
    if model and not served and chosen.get("sandbox") == "daytona" and not needs_no_server(model):
        return chosen | {"model": f"{THEIR_PROVIDER}/{model}"}
    return chosen


def _selection(root: Path | None, path: Path | None) -> dict[str, object]:
    """The root holds all that the tasks need, since it alone is sent to a cluster's workers."""
    from auditor.benchmarks.suites import tasks
    from auditor.benchmarks.suites.errors import CannotRun

    if path is None and not (root and tasks.is_task(root)):
        return {"root": root and root.resolve()}
    folder = tasks.find(path or root or Path(), root or tasks.built_in_root())
    if folder is None:
        raise CannotRun(f"{path} is no task: that is a folder with task.toml and instruction.md.")
    if folder.parent.parent == tasks.built_in_root().resolve():
        return {"task": f"{folder.parent.name}/{folder.name}"}
    return {"root": folder.parent, "task": folder.name}


def _export_variables(settings: "SuiteSettings") -> None:
    """From `.env`, for `gog`, for Daytona and for the tasks that name some."""
    from auditor.benchmarks.suites import credentials
    from auditor.models import providers

    found = {name: value for name, value in environment.variables().items() if name not in os.environ}
    named = {name for task in settings.tasks() for name in credentials.named(task)} if found else set()
    # A `.env` that came with the tasks must not set, say, a proxy for the harness.
    wanted = {name for name in named if credentials.looks_secret(name)}
    providers.adopt({name: found[name] for name in found if name in wanted or name.startswith(("GOG_", "DAYTONA_"))})


def _run(settings: "SuiteSettings", flags: options.Shared, output: Path | None) -> None:
    from auditor.benchmarks.suites.errors import CannotRun
    from auditor.cli.launch import launch

    if settings.sandbox == "daytona" and not os.environ.get("DAYTONA_API_KEY", "").strip():
        raise CannotRun("Daytona needs DAYTONA_API_KEY. Set it in the environment or in .env.")
    if output:
        output = output.absolute()
        nearest = next(each for each in (output, *output.parents) if os.path.lexists(each))
        if nearest.is_dir() == (nearest == output) or not os.access(nearest, os.W_OK):
            raise InputError(f"--output {output} cannot be written. Name a file in a folder that you may write to.")
    if settings.sandbox == "none":
        print("auditor: with --sandbox none the agent can reach the verifiers and the network.", file=sys.stderr)
    launch("suite", [settings], flags, wishes={"output": str(output) if output else None})


def conclude(finished: "Finished") -> int:
    from auditor.cli import suite_output

    return suite_output.conclude(finished)
