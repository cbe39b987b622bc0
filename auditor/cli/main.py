"""The `auditor` command: dispatch, signals and exit codes.

Command modules import what they need inside their functions, so that `--help` and usage errors are quick.
"""

import atexit
import gc
import importlib
import os
import signal
import sys
from types import FrameType

from auditor.errors import AuditorError, Interrupted
from auditor.record.signals import STOP_SIGNALS

ABOUT = "Did this agent really do what it says it did?"
COMMANDS = {
    "run": "Audit one model.",
    "queue": "Audit several models, or one several times.",
    "resume": "Finish a run or a batch that halted or was killed.",
    "report": "Gate the runs in a folder, and rank them.",
    "replay": "Check what an agent said against what its tools returned.",
    "gate": "Check a saved run.",
    "publish": "Gate a run, commit its files and nothing else, and push.",
    "hook": "Install a git hook that gates runs before a push.",
    "suite": "Run folders of tasks: openclawbench's, Harbor's or ours.",
    "scenario": "Run and score ClawBench scenarios.",
    "watch": "Score which events wake an agent, as WatchBench does.",
    "doctor": "Check each thing that an audit needs.",
}
"""Each has a module of its name here, which holds a function or a Typer of that name."""
OPTIONS = {
    "-h, --help": "Show this message and exit.",
    "--version": "Show the version and exit.",
    "--install-completion": "Add completion to your shell.",
    "--show-completion": "Print that completion script.",
}


def _help() -> str:
    parts = [
        "\n".join([f"{title}:", *(f"  {name:<{max(map(len, rows)) + 2}}{text}" for name, text in rows.items())])
        for title, rows in (("Options", OPTIONS), ("Commands", COMMANDS))
    ]
    return "\n\n".join(["Usage: auditor [OPTIONS] COMMAND [ARGS]...", f"  {ABOUT}", *parts])


def _dispatch(first: str | None) -> None:
    if first in (None, "-h", "--help") and "_AUDITOR_COMPLETE" not in os.environ:
        print(_help(), file=sys.stdout if first else sys.stderr)
        sys.exit(0 if first else 2)
    if first == "--version":
        from importlib.metadata import version

        print(f"auditor {version('modeleval-auditor')}")
        return
    import typer

    def root(_version: bool = typer.Option(False, "--version")) -> None:
        """Declares the flag, so that a shell can complete it."""

    app = typer.Typer(
        add_completion=first not in COMMANDS,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=root,
    )
    for name in [first] if first in COMMANDS else COMMANDS:
        command = getattr(importlib.import_module(f"auditor.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, short_help=COMMANDS[name])
        else:
            app.command(name, short_help=COMMANDS[name])(command)
    app(prog_name="auditor")


def _interrupt(number: int, _frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut the clean-up short.
    for each in STOP_SIGNALS:
        signal.signal(each, lambda *_: None)
    raise Interrupted(number)


def main() -> None:
    # Start-up makes many objects that all stay. Collecting among them, then and at exit, costs a tenth of a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    if sys.argv[1:2] in (["run"], ["queue"]):  # these load no code of the user's, which might want it
        # paramiko would spend a tenth of a second importing it, for a part of its ssh_config reader that we never use.
        sys.modules.setdefault("invoke", None)  # type: ignore[arg-type]
    # A thread that serves a sandbox must not wait 5 ms for its turn at every packet, behind one that computes.
    sys.setswitchinterval(0.0002)
    for number in STOP_SIGNALS:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # nohup means it
            signal.signal(number, _interrupt)
    try:
        _dispatch(next(iter(sys.argv[1:]), None))
    except Interrupted as stop:
        sys.exit(stop.exit_code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except Exception as error:
        if "--verbose" in sys.argv:
            sys.excepthook(type(error), error, error.__traceback__)
        if isinstance(error, AuditorError):
            print(f"auditor: {error}", file=sys.stderr)
            sys.exit(error.exit_code)
        print(f"auditor: {type(error).__name__}: {error}. --verbose shows where.", file=sys.stderr)
        sys.exit(AuditorError.exit_code)
