"""The `auditor` command: dispatch, signals and exit codes.

Command modules import what they need inside their functions, so that `--help` and usage errors are quick.
"""

import os
import signal
import sys
from types import FrameType

import typer

from auditor.cli import doctor, gate, hook, publish, replay, resume, run
from auditor.errors import AuditorError, Interrupted
from auditor.record.signals import STOP_SIGNALS

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (run.run, resume.resume, replay.replay, gate.gate, publish.publish, hook.hook, doctor.doctor):
    app.command()(command)


@app.callback()
def _auditor() -> None:
    """Did this agent really do what it says it did?"""


def _interrupt(number: int, _frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut the clean-up short.
    for each in STOP_SIGNALS:
        signal.signal(each, lambda *_: None)
    raise Interrupted(number)


def main() -> None:
    for number in STOP_SIGNALS:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # nohup means it
            signal.signal(number, _interrupt)
    try:
        app(prog_name="auditor")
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
