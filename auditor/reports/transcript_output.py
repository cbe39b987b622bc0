"""Writes a view of transcripts to a file without putting anything else at risk."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from auditor.errors import InputError
from auditor.reports.escape import one_line


def check_destination(output: Path, inputs: Iterable[str | Path]) -> None:
    """Called before the work starts, so that a wrong path costs no time."""
    name = one_line(str(output))
    try:
        if output.is_dir():
            raise InputError(f"{name} is a folder. Give the name of a file to write.")
        if not output.is_file():
            return
    except OSError as error:
        raise _unwritable(output, error) from error
    if any(_same_file(output, path) for path in inputs):
        raise InputError(f"{name} is an input and would be overwritten. Give another name to write to.")
    # `--html *.jsonl` makes the first log the output.
    if {".json", ".jsonl", ".eval", ".sqlite"} & {suffix.lower() for suffix in _last_suffixes(output)}:
        raise InputError(f"{name} looks like a transcript and would be overwritten. Give another name.")


def _last_suffixes(path: Path) -> list[str]:
    return [] if path.suffix.lower() in (".md", ".html", ".htm", ".txt") else path.suffixes


def _same_file(output: Path, other: str | Path) -> bool:
    try:
        return output.samefile(other)
    except OSError:
        return False


def write(output: Path, pieces: Iterable[str]) -> None:
    """The file appears whole or not at all, and a failure leaves an earlier one as it was."""
    try:
        if output.exists() and not output.is_file():  # /dev/stdout, or a pipe
            _write(output, pieces)
            return
        target = output.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".auditor-{os.getpid()}.tmp")
        try:
            _write(draft, pieces)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(output, error) from error


def _write(path: Path, pieces: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n", buffering=1 << 20) as file:
        file.writelines(pieces)


def _unwritable(output: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {one_line(str(output))}: {(error.strerror or str(error)).lower()}.")
