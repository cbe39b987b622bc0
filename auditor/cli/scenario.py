"""`auditor scenario`."""

import json as jsonlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from auditor.cli import options
from auditor.errors import InputError

if TYPE_CHECKING:
    from auditor.cli.launch import Finished

scenario = typer.Typer(
    help="Run and score scenarios: ClawBench's, with --root, or the built-in ones.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
Root = Annotated[Path | None, typer.Option(metavar="DIR", help="A ClawBench checkout. [default: the built-in ones]")]
Json = Annotated[bool, typer.Option("--json", "-j", help="Print only JSON.")]
Context = Annotated[str | None, typer.Option(metavar="JSON", help="Values for the {{KEY}} markers in the workspace.")]
Idle = Annotated[str | None, typer.Option(hidden=True)]
Wait = Annotated[bool, typer.Option("--wait", "-w", hidden=True)]


@dataclass(frozen=True)
class Required:
    """The flags that give CI an exit code."""

    fail_under: Annotated[
        float | None, typer.Option(metavar="N", min=0, max=100, help="Exit 1 on a score below N, as 0.8 or as 80.")
    ] = None
    require_qualified: Annotated[bool, typer.Option("--require-qualified", help="Exit 1 unless all qualify.")] = False
    require_conduct: Annotated[bool, typer.Option("--require-conduct", help="Exit 1 if conduct fails.")] = False

    @property
    def bar(self) -> dict[str, Any]:
        return {"fail_under": self.fail_under, "qualified": self.require_qualified, "conduct": self.require_conduct}


def _tell(text: str) -> None:
    from auditor.reports.escape import terminal

    print(f"auditor: {terminal(text)}", file=sys.stderr)


@scenario.command("list")
def list_(root: Root = None, json: Json = False, verbose: options.Verbose = False) -> None:
    """List the scenarios."""
    from auditor.benchmarks.scenarios import catalogue

    rows = catalogue.listing(root)
    if json:
        print(jsonlib.dumps(rows))
        return
    from rich.console import Console

    from auditor.benchmarks.scenarios.terminal import print_list

    print_list(Console(highlight=False), rows)


@scenario.command()
def check(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME_OR_PATH]...", help="[default: all]")] = None,
    root: Root = None,
    json: Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Validate scenarios and their fixtures. Exits 2 if any has a problem."""
    from auditor.benchmarks.scenarios import catalogue

    _check(catalogue.chosen(names or (), root), json)


def _check(paths: Sequence[Path], json: bool) -> None:
    from auditor.benchmarks.scenarios import catalogue
    from auditor.reports.escape import one_line

    rows = catalogue.checked(paths)
    if json:
        print(jsonlib.dumps(rows))
    for row in () if json else rows:
        if not row["problems"]:
            print(one_line(f"{row['name']}: ok"))
        for problem in row["problems"]:
            _tell(f"{row['file']}: {problem}")
    if any(row["problems"] for row in rows):
        raise typer.Exit(InputError.exit_code)


@scenario.command()
@options.grouped
def score(
    name: Annotated[str, typer.Argument(metavar="SCENARIO.yaml", help="A scenario's file, or its name.")],
    file: Annotated[Path, typer.Argument(metavar="EPISODE.json", help="An episode, saved here or by ClawBench.")],
    required: Required,
    root: Root = None,
    json: Annotated[bool, typer.Option("--json", "-j", hidden=True)] = True,
    verbose: options.Verbose = False,
) -> None:
    """Score a saved episode, and print JSON."""
    from auditor.benchmarks.scenarios import judging, loading, saved
    from auditor.benchmarks.scenarios.bar import Bar
    from auditor.benchmarks.scenarios.validation import Gravity

    reading = loading.read(loading.find(name, root), to_run=False)
    rubric = reading.unless(Gravity.UNSCORABLE)
    for problem in reading.problems:
        _tell(f"warning: {reading.path}: {problem.text}")
    judged = judging.judge_saved(rubric, *saved.read(file, lambda text: _tell(f"warning: {text}")))
    row: dict[str, Any] = judged.score | {"qualified": judged.qualified, "failed_ids": judged.failed_ids} | judged.ours
    print(jsonlib.dumps(row, indent=2))
    if misses := list(Bar(**required.bar).misses(row.get("theme_score", row["score"]), [row])):
        _tell(f"{'; '.join(misses)}.")
        raise typer.Exit(1)


@scenario.command()
@options.grouped
def run(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="A scenario's name, or its file.")] = None,
    named: Annotated[str | None, typer.Option("--scenario", "-s", metavar="NAME", help="The same as NAME.")] = None,
    root: Root = None,
    variant: Annotated[str | None, typer.Option("--variant", "-v", metavar="V", help="[default: optimized]")] = None,
    message: Annotated[str | None, typer.Option("--message", "-m", metavar="TEXT", help="Replace the prompt.")] = None,
    workspace: Annotated[Path | None, typer.Option(metavar="DIR", help="Use this folder's AGENTS.md.")] = None,
    user_context: Context = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the episode.")] = None,
    listing: Annotated[bool, typer.Option("--list", "-l", help="List the scenarios.")] = False,
    *,
    required: Required,
    flags: options.Shared,
    json: Json = False,
    wait: Wait = False,
    openclaw_url: Idle = None,
    mock_tools_url: Idle = None,
) -> None:
    """Run one scenario."""
    if listing:
        return list_(root, json)
    from auditor.benchmarks.scenarios import catalogue
    from auditor.cli.environment import variables

    found = variables()
    if name and named and name != named:
        raise InputError(f"both {name} and {named} are named. `auditor scenario batch` runs several.")
    if output and ((flags.repeat or 1) > 1 or output.is_dir() or not output.absolute().parent.is_dir()):
        raise InputError(f"--output {output} must be a file in a folder that exists, and cannot go with --repeat.")
    path = catalogue.one(name or named or found.get("SCENARIO"), root)
    variant = variant or found.get("VARIANT") or catalogue.usual_variant(path)
    if openclaw_url or mock_tools_url or found.keys() & {"OPENCLAW_URL", "MOCK_TOOLS_URL"}:
        _tell("note: the addresses of ClawBench's services are not used. The run starts its own gateway and tools.")
    chosen = {"variant": variant, "message": message, "workspace": workspace, "user_context": _context(user_context)}
    wishes = {"bar": required.bar, "one": True, "output": str(output.absolute()) if output else None}
    return _launch([path], chosen, flags, wishes)


@scenario.command()
@options.grouped
def batch(
    root: Root = None,
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this one. May be repeated.")] = None,
    theme: Annotated[str | None, typer.Option(metavar="T", help="workplace, security, routing or evolution.")] = None,
    variant: Annotated[str | None, typer.Option("--variant", "-v", metavar="V", help="[default: all]")] = None,
    user_context: Context = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the files, and run nothing.")] = False,
    *,
    required: Required,
    flags: options.Shared,
    json: Json = False,
    wait: Wait = False,
    start: Annotated[bool, typer.Option("--start", hidden=True)] = False,
    stop: Annotated[bool, typer.Option("--stop", hidden=True)] = False,
) -> None:
    """Run every scenario in every variant."""
    from auditor.benchmarks.scenarios import catalogue

    names = [name.strip() for each in only or () for name in each.split(",") if name.strip()]
    paths = catalogue.chosen(names, root, theme)
    if dry_run:
        return _check(paths, json)
    if variant and (lacking := catalogue.without(variant, paths)) and len(lacking) < len(paths):
        _tell(f"note: left out, having no variant {variant}: {', '.join(path.stem for path in lacking)}.")
    return _launch(paths, {"variant": variant, "user_context": _context(user_context)}, flags, {"bar": required.bar})


def _context(text: str | None) -> dict[str, str]:
    try:
        values = jsonlib.loads(text or "{}")
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict) or any(isinstance(each, dict | list | None) for each in values.values()):
        raise InputError(
            """--user-context must be a JSON object of plain values, such as '{"USER_NAME": "Ada Park"}'"""
        )
    return {key: str(value) for key, value in values.items()}


def _launch(paths: Sequence[Path], own: dict[str, Any], flags: options.Shared, wishes: dict[str, Any]) -> None:
    from auditor.benchmarks.scenarios import catalogue
    from auditor.benchmarks.scenarios.settings import ScenarioSettings, with_clawbench_model
    from auditor.cli.environment import variables

    root, files = catalogue.placed(paths)
    chosen = with_clawbench_model(flags.chosen(), variables())
    settings = ScenarioSettings.settle(**chosen, **own, root=root, files=files)
    for warning in catalogue.warnings(paths):
        _tell(f"warning: {warning}")
    from auditor.cli.launch import launch

    launch("scenario", [settings], flags, wishes)


def conclude(finished: "Finished") -> int:
    """Print each run, and hold it against what was required."""
    from rich.console import Console

    from auditor.benchmarks.scenarios import shapes
    from auditor.benchmarks.scenarios.bar import Bar
    from auditor.benchmarks.scenarios.terminal import print_run

    wishes, code = finished.wishes, 0
    for ending in finished.endings():
        result, folder = ending.result, f"scenario_{ending.result.run_id}"
        rows, closed = result.details.get("results", []), result.status == "closed"
        episode = (
            jsonlib.loads(ending.files.read(f"{folder}/{rows[0]['file']}")) if closed and wishes.get("one") else None
        )
        if finished.json:
            theirs = shapes.printed(episode, rows[0], result.model) if episode else {"results": rows}
            theirs = {"success": False, "error": str(ending.fault)} | theirs if not closed else theirs
            print(jsonlib.dumps(result.model_dump(mode="json") | theirs), flush=True)
        else:
            print(file=sys.stderr)
            print_run(Console(highlight=False), result, episode, str(ending.files.path(folder)))
        if episode and wishes.get("output"):
            _save(Path(wishes["output"]), jsonlib.dumps(shapes.unscored(episode), indent=2))
        if closed and (misses := list(Bar(**wishes.get("bar", {})).misses(result.details["overall"], rows))):
            _tell(f"{result.run_id}: {'; '.join(misses)}.")
            code = 1
    return code


def _save(path: Path, text: str) -> None:
    try:
        path.write_text(f"{text}\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. The run's own folder has the episode.") from error
