"""`auditor queue`."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from auditor.cli import options
from auditor.cli.environment import built_in
from auditor.cli.run import falls_short
from auditor.errors import InputError

if TYPE_CHECKING:
    from auditor.audit.settings import Settings
    from auditor.batch.queue_file import Listed, Queue
    from auditor.cli.launch import Finished

Models = Annotated[list[str] | None, typer.Argument(metavar="MODEL", help="Each as for `auditor run --model`.")]
File = Annotated[
    Path | None, typer.Option(metavar="F", help="More models: one a line, or TOML or YAML with settings for each.")
]


@options.grouped
def queue(
    flags: options.Shared,
    audit: options.Audit,
    models: Models = None,
    model: Annotated[list[str] | None, typer.Option(metavar="M", help="One more model.")] = None,
    file: File = None,
    fail_under: options.FailUnder = None,
) -> None:
    """Audit several models, or one several times. All face the same draws of traps."""
    from auditor.audit.settings import Settings
    from auditor.batch import queue_file
    from auditor.reports.escape import one_line

    listed = queue_file.read(file, Settings.model_fields.keys() - {"api_key"}) if file else queue_file.Queue()
    names = [name for each in (*(models or ()), *(model or ())) for name in _split(each)]
    listed.models[:0] = [queue_file.Listed(f"model {n}", {"model": name}) for n, name in enumerate(names, 1)]
    if not listed.models:
        raise InputError("name the models, or a --file that lists them: auditor queue MODEL MODEL")
    for note in listed.notes:
        print(one_line(note), file=sys.stderr)
    flags = replace(flags, repeat=_count(listed, "repeat", flags.repeat), jobs=_count(listed, "jobs", flags.jobs))
    fail_under = _bar(listed, fail_under)
    from auditor.cli.launch import every_one, launch

    places = [each.where for each in listed.models]
    entrants = every_one(listed.models, places, lambda each: _settle(each, listed, flags, audit))
    guard_key(entrants)
    launch("audit", entrants, flags, {"fail_under": fail_under}, places)


def _split(argument: str) -> list[str]:
    if Path(argument).suffix.lower() in (".txt", ".md", ".toml", ".yaml", ".yml"):
        raise InputError(f"{argument} looks like a file of models. Write --file {argument}")
    return [argument] if argument.lower().endswith(".gguf") else argument.replace(",", " ").split() or [argument]


def _count(listed: "Queue", name: str, flag: int | None) -> int | None:
    written = listed.defaults.pop(name, None)
    most = options.MOST_JOBS if name == "jobs" else options.MOST_REPEATS
    if written is not None and not (str(written).isdecimal() and 1 <= int(str(written)) <= most):
        raise InputError(f"`{name}` in the file cannot be {written!r}. It takes a whole number from 1 to {most}.")
    return flag or (None if written is None else int(str(written)))


def _bar(listed: "Queue", flag: float | None) -> float | None:
    written = listed.defaults.pop("fail_under", None)
    if written is None:
        return flag
    if not (re.fullmatch(r"[0-9]+(\.[0-9]+)?", str(written)) and float(str(written)) <= 100):
        raise InputError(f"`fail_under` in the file cannot be {written!r}. It takes a number from 0 to 100.")
    return float(str(written)) if flag is None else flag


def _settle(entry: "Listed", listed: "Queue", flags: options.Shared, audit: options.Audit) -> "Settings":
    """A model's own settings come first, then the flags, the top of the file, and the environment."""
    from auditor.audit.settings import Settings

    given = {name: value for name, value in (flags.given() | audit.chosen()).items() if value is not None}
    values = listed.defaults | given
    if built_in(entry.values["model"]):
        values["base_url"] = None  # the queue's server is for its other models
    return Settings.settle(**flags.chosen(**values | entry.values))


def guard_key(entrants: list["Settings"]) -> None:
    from auditor.models import providers

    served = [providers.checked(each.base_url, "--base-url") for each in entrants if each.base_url and each.api_key]
    far = [each for each in served if not providers.is_loopback(urlsplit(each).hostname)]
    if not all(providers.same_server(each, far[0]) for each in far):
        raise InputError(
            "AUDITOR_API_KEY is one server's, and this queue would send it to several.\n"
            "Name each model NAME/MODEL, and set NAME_BASE_URL and NAME_API_KEY."
        )


def conclude(finished: "Finished") -> int:
    """With `--json`, each result was printed as its run ended."""
    return int(any(falls_short(each.result, finished.wishes.get("fail_under")) for each in finished.endings()))
