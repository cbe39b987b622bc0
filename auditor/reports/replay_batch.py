"""Finds the files that `auditor replay` was given, and reviews them: in parallel if it pays, in order."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from auditor.errors import AuditorError, InputError
from auditor.evidence.secrets import mask
from auditor.reports import pool
from auditor.reports.replay import Reviewed, printable, review_each
from auditor.transcripts.decoding import slurp
from auditor.transcripts.read import NoSuchSession, read_bytes, read_path

STANDARD_INPUT = "-"
_SUFFIXES = frozenset({"json", "jsonl", "ndjson", "eval", "sqlite", "sqlite3", "db"})
_NOT_SEARCHED = frozenset({".git", ".venv", "node_modules", "__pycache__"})
_BYTES_WORTH_A_POOL = 4_000_000
_BYTES_OF_WORK_A_FILE = 10_000


@dataclass(frozen=True, slots=True)
class Failure:
    file: str
    error: str
    exit_code: int = InputError.exit_code
    lacks_session: bool = False


Outcome = Reviewed | Failure


@dataclass(frozen=True, slots=True)
class Options:
    session: str | None = None
    keep_transcripts: bool = False
    verbose: bool = False


def find_files(paths: Sequence[str]) -> list[str | Failure]:
    found: list[str | Failure] = []
    for path in paths:
        if path and path != STANDARD_INPUT and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            nothing = Failure(printable(path), "the folder holds no .json, .jsonl, .eval or .sqlite files.")
            found += _walk(path) or [nothing]
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def _walk(folder: str) -> list[str | Failure]:
    found: list[str | Failure] = []

    def unlisted(error: OSError) -> None:
        found.append(Failure(printable(error.filename), f"cannot be listed: {error.strerror}."))

    for parent, folders, names in os.walk(folder, onerror=unlisted):
        folders[:] = sorted(set(folders) - _NOT_SEARCHED)
        # Any of the suffixes, because archives are named like `ID.jsonl.deleted.TIME.gz`.
        files = (Path(parent, name) for name in sorted(names) if _SUFFIXES & set(name.lower().split(".")[1:]))
        found += [str(file) for file in files if _is_candidate(file)]
    return found


def _is_candidate(file: Path) -> bool:
    if file.name.startswith("._") or file.suffix.lower() in (".lock", ".md", ".html"):
        return False
    return not (file.is_fifo() or file.is_socket() or file.is_char_device())


def review_files(files: Sequence[str | Failure], options: Options) -> Iterator[list[Outcome]]:
    """The outcomes of each file in turn."""
    return pool.in_order(partial(_review_file, options=options), files, _workers(files))


def _workers(files: Sequence[str | Failure]) -> int:
    names = [file for file in files if isinstance(file, str)]
    # A pipe can be read only by the process that was handed it.
    if STANDARD_INPUT in names or any(name.startswith(("/dev/", "/proc/")) for name in names):
        return 1
    sizes = sorted(_size(name) + _BYTES_OF_WORK_A_FILE for name in names)
    if sum(sizes[:-1]) < _BYTES_WORTH_A_POOL:
        return 1
    return min(pool.cores(), len(names))


def _size(name: str) -> int:
    try:
        return Path(name).stat().st_size
    except OSError:
        return 0


def _review_file(file: str | Failure, options: Options) -> list[Outcome]:
    if isinstance(file, Failure):
        return [file]
    name = printable(file)
    outcomes: list[Outcome] = []
    try:
        if file == STANDARD_INPUT:
            transcripts = read_bytes(slurp(sys.stdin.buffer), options.session)
        else:
            transcripts = read_path(Path(file), options.session)
        for reviewed in review_each(transcripts, name, options.keep_transcripts):
            outcomes.append(reviewed)
    except InputError as error:
        outcomes.append(Failure(name, mask(str(error)), lacks_session=isinstance(error, NoSuchSession)))
    except Exception as error:
        if options.verbose:
            raise
        # A fault of ours on one file must not cost the user the others.
        reason = f"auditor failed on this file ({type(error).__name__}). --verbose shows where."
        outcomes.append(Failure(name, reason, AuditorError.exit_code))
    return outcomes
