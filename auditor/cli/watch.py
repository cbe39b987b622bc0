"""`auditor watch`. It stands in for WatchBench's commands, so it exits 2 for bad usage and 1 for any other error."""

import contextlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from auditor.cli import options
from auditor.cli.environment import variables
from auditor.errors import AuditorError, InputError

if TYPE_CHECKING:
    from auditor.benchmarks.watch.settings import WatchSettings
    from auditor.cli.launch import Finished

watch = typer.Typer(help="Score which events wake an agent, as WatchBench does.", no_args_is_help=True)
THEIR_PREFIX = "watchbench-email-v0-"
MOST_PAIRS = 20_000_000
Text = str | None


def _flag(metavar: str, help: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=help, **more)


@dataclass(frozen=True)
class Replay:
    """The flags that are settings of the same name."""

    dataset: Annotated[Path | None, _flag("DIR", "A WatchBench dataset. [default: a built-in, synthetic one]")] = None
    poll_minutes: Annotated[int, _flag("N", "Simulated minutes between ticks.")] = 15
    max_events: Annotated[int | None, _flag("N", "Keep the first N events.")] = None
    watch_id: Annotated[list[str] | None, _flag("ID", "Keep only this watch. May be repeated.")] = None
    max_watches: Annotated[int | None, _flag("N", "Keep the first N watches.")] = None
    metadata_limit: Annotated[int | None, _flag("N", "A polling agent lists at most N mails a tick.")] = None
    openclaw_session_id: Annotated[Text, _flag("ID", "Names the sessions in the result.")] = None
    openclaw_timeout_seconds: Annotated[float | None, _flag("N", "For one turn of OpenClaw. [default: 600]")] = None
    openclaw_parallelism: Annotated[int, _flag("N", "The parallel agent's sessions at a time.")] = 8
    watchline_api_key: Annotated[Text, _flag("KEY", "[default: WATCHLINE_API_KEY]")] = None
    watchline_channel_id: Annotated[Text, _flag("ID", "[default: WATCHLINE_CHANNEL_ID]")] = None
    watchline_user_id: Annotated[Text, _flag("ID", "[default: watchbench_<STAMP>]")] = None
    watchline_openclaw_session_id: Annotated[Text, _flag("ID", "Also hand each match to OpenClaw.")] = None


@dataclass(frozen=True)
class Models:
    """WatchBench's ways of choosing a model, beside `--model`."""

    llm_provider: Annotated[Text, _flag("P", "anthropic or openai, with a bare name in --model.")] = None
    openclaw_model: Annotated[Text, _flag("M", "OpenClaw's model. [default: the same as --model]")] = None
    openclaw_thinking: Annotated[Text, _flag("LEVEL", "Accepted, and has no effect.")] = None
    openclaw_local: Annotated[bool, typer.Option("--openclaw-local", help="Accepted: OpenClaw runs here anyway.")] = (
        False
    )


Candidates = Annotated[
    list[str],
    _flag(
        "NAME",
        "gold-oracle, lexical-push, generic-llm-polling-agent, openclaw-polling-agent, "
        "openclaw-parallel-polling-agent, watchline-api, or your own as FILE.py:CLASS. May be repeated.",
    ),
]
Output = Annotated[Path | None, _flag("FILE", "The result. [default: results/watchbench_eval_<STAMP>.json]")]


@watch.command()
@options.grouped
def evaluate(
    candidate: Candidates, output: Output = None, *, replay: Replay, models: Models, flags: options.Shared
) -> None:
    """Replay an inbox against its watches, and score each candidate's wakes."""
    stamp = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    entrants = [_settings(each, replay, models, flags, stamp) for each in candidate]
    from auditor.benchmarks.watch import source
    from auditor.cli.launch import launch

    with _failing_with_1():
        path = output or Path(f"results/watchbench_eval_{stamp}.json")
        _check_output(path, replay.dataset)
        _warn(source.load(entrants[0]).warnings)
        if replay.dataset is None and (theirs := _their_folder("mini")).is_dir():
            _warn([f"this is the synthetic dataset. For WatchBench's, pass --dataset {theirs}"])
        if models.openclaw_thinking:
            _warn(["--openclaw-thinking has no effect: the model thinks as much as it does by default."])
        launch("watch", entrants, flags, {"output": str(path.absolute())})


def _settings(given: str, replay: Replay, models: Models, flags: options.Shared, stamp: str) -> "WatchSettings":
    from auditor.benchmarks.watch import settings

    candidate, plugin = settings.understand(given)
    usual, own = flags.chosen(), asdict(replay)
    named = usual["model"] if isinstance(usual["model"], str) else None
    if models.llm_provider and not usual["base_url"]:
        named = flags.model  # a flag comes before AUDITOR_MODEL
    model = settings.model_name(named, models.llm_provider, bool(usual["base_url"]))
    downstream = candidate == settings.WATCHLINE and replay.watchline_openclaw_session_id
    if candidate in (settings.OPENCLAW, settings.PARALLEL) or downstream:
        if downstream and models.openclaw_model and not flags.gateway:
            own["setup_model"] = model or "local"
        model = models.openclaw_model or (named if flags.gateway else model)
        own["timeout"] = flags.timeout or replay.openclaw_timeout_seconds or usual["timeout"]
    else:
        own["gateway"] = None
    if replay.watchline_api_key:
        os.environ["WATCHLINE_API_KEY"] = replay.watchline_api_key  # where jobs find it
    for name in ("watchline_api_key", "watchline_channel_id"):
        own[name] = (own[name] or variables().get(name.upper(), "")).strip() or None
    own["openclaw_session_id"] = replay.openclaw_session_id or f"watchbench-{stamp}"
    return settings.WatchSettings.settle(**flags.chosen(model=model) | own, candidate=candidate, plugin=plugin)


def _check_output(path: Path, dataset: Path | None) -> None:
    """Before anything is paid for."""
    from auditor.benchmarks.watch import reader

    nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write the result to {path}. Give --output a file in a folder that you may write to.")
    if dataset and path.resolve() in map(Path.resolve, reader.files_of(dataset)):
        raise InputError(f"--output {path} is a file of the dataset. Choose another.")


def conclude(finished: "Finished") -> int:
    """Write the runs that have closed as WatchBench's result file, with the plot beside it."""
    from rich.console import Console

    from auditor.benchmarks.watch import plot, table, writer

    closed = [ending.result for ending in finished.endings() if ending.result.status == "closed"]
    if not closed:
        return 0
    runs = [run | {"run_id": each.run_id} for each in closed for run in each.details["runs"]]
    result, path = closed[0].details | {"runs": runs}, Path(finished.wishes["output"])
    console = Console(stderr=True, highlight=False, quiet=finished.json)
    table.show(console, result)
    writer.save(path, [writer.as_document(result)])
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    if path.is_file() and path.parent not in (Path("/dev"), Path("/dev/fd")):
        picture = shown.with_suffix(".svg") if shown.suffix.lower() == ".json" else Path(f"{shown}.svg")
        writer.save(picture, [plot.render(result).encode()])
        console.print(f"Plot: {picture}", markup=False, soft_wrap=True)
    print(json.dumps({"output": str(shown), "runs": [run["metrics"] for run in runs]}, indent=2))
    return 0


@watch.command()
def generate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the dataset.")],
    events: Annotated[int, _flag("N", "How many mails.", min=1, max=1_000_000)] = 500,
    watches: Annotated[int, _flag("N", "How many watches.", min=1, max=100_000)] = 20,
    seed: Annotated[int, _flag("N", "The same seed gives the same dataset.", min=0, max=2**31 - 1)] = 0,
    verbose: options.Verbose = False,
) -> None:
    """Write a synthetic dataset, with labels that are true by construction."""
    if events * watches > MOST_PAIRS:
        raise InputError(f"that makes {events * watches:,} labels, and the limit is {MOST_PAIRS:,}.")
    from auditor.benchmarks.watch import generator, writer

    with _failing_with_1():
        writer.write(dataset := generator.generate(events, watches, seed), folder)
    print(json.dumps(dataset.manifest, indent=2))


@watch.command()
def export_hf(
    dataset: Annotated[list[Path] | None, _flag("DIR", "A dataset, named by its folder. May be repeated.")] = None,
    output: Annotated[Path, _flag("DIR", "Gets a folder for each dataset.")] = Path("hf"),
    verbose: options.Verbose = False,
) -> None:
    """Write datasets in the Hugging Face layout.

    By default those are WatchBench's full and mini, if they are in data/, and otherwise synthetic ones of their sizes.
    """
    from auditor.benchmarks.watch import generator, reader, writer

    folders = dataset or [folder for split in generator.SIZES if (folder := _their_folder(split)).is_dir()]
    splits = {Path(os.path.abspath(each)).name.removeprefix(THEIR_PREFIX): each for each in folders}  # noqa: PTH100
    if len(splits) < len(folders):
        raise InputError("two of those datasets' folders have the same name. Export them one at a time.")
    with _failing_with_1():
        for split in splits:
            if (output / split).resolve() in map(Path.resolve, folders):
                raise InputError(
                    f"the export would overwrite the dataset in {output / split}. Choose another --output."
                )
        datasets = {split: reader.read(folder) for split, folder in splits.items()}
        if not datasets:
            _warn([f"there is no {_their_folder('full')} or -mini here, so these are the synthetic datasets."])
            datasets = {split: generator.generate(*size) for split, size in generator.SIZES.items()}
        _warn(warning for each in datasets.values() for warning in each.warnings)
        print(json.dumps({split: writer.export(each, output / split) for split, each in datasets.items()}, indent=2))


def _their_folder(split: str) -> Path:
    return Path("data", f"{THEIR_PREFIX}{split}")


def _warn(warnings: Iterable[str]) -> None:
    from auditor.reports.escape import one_line

    for warning in warnings:
        print(f"auditor: warning: {one_line(warning)}", file=sys.stderr)


@contextlib.contextmanager
def _failing_with_1() -> Iterator[None]:
    try:
        yield
    except (AuditorError, typer.Exit) as error:
        if error.exit_code in (InputError.exit_code, AuditorError.exit_code):
            error.exit_code = 1
        raise
