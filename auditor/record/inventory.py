"""Which files a run should have, and which it has."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from auditor.record import manifest
from auditor.record.files import RunFiles
from auditor.record.history import History
from auditor.scoring.run import ROUNDS

# Not one pattern with the id in it, which would have to be compiled for each run.
_LETTER_OR_DIGIT, _DIGIT = re.compile("[A-Za-z0-9]"), re.compile("[0-9]")


def due(files: RunFiles, history: History) -> list[str]:
    """The files of a closed run, apart from its seal."""
    names = [files.journal, files.result, files.report]
    for round in ROUNDS:
        names += [files.manifest(round), *manifest.round_files(files, history, round)]
    return sorted(names)


def bears_id(name: str, run_id: str) -> bool:
    """The whole id: `_M1` begins `_M10`, which is another run."""
    at = name.find(run_id)
    while at >= 0:
        if not _LETTER_OR_DIGIT.match(name[:at][-1:]) and not _DIGIT.match(name, at + len(run_id)):
            return True
        at = name.find(run_id, at + 1)
    return False


@dataclass(frozen=True)
class Indexed(RunFiles):
    """A run whose files were found in one walk for many runs, since a walk for each takes quadratic time."""

    names: tuple[str, ...]


def present(files: RunFiles) -> list[str]:
    """Every file that bears the run's id."""
    if isinstance(files, Indexed):
        return list(files.names)
    return sorted(name for name in _names_under(files.folder) if bears_id(name, files.run_id))


def index(folder: Path, run_ids: Sequence[str]) -> list[Indexed]:
    from ahocorasick_rs import BytesAhoCorasick

    search = BytesAhoCorasick([os.fsencode(run_id) for run_id in run_ids])
    bearing: list[list[str]] = [[] for _ in run_ids]
    for name in _names_under(folder):
        for number in {found[0] for found in search.find_matches_as_indexes(os.fsencode(name), overlapping=True)}:
            if bears_id(name, run_ids[number]):
                bearing[number].append(name)
    return [Indexed(folder, run_id, tuple(sorted(names))) for run_id, names in zip(run_ids, bearing, strict=True)]


def _names_under(top: Path) -> Iterator[str]:
    for folder, _, found in os.walk(top):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(top).parts)
        yield from (prefix + name for name in found)
