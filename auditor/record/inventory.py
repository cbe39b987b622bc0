"""Which files a run should have, and which it has."""

import os
import re
from pathlib import Path

from auditor.record import manifest
from auditor.record.files import RunFiles
from auditor.record.history import History
from auditor.scoring.run import ROUNDS


def due(files: RunFiles, history: History) -> list[str]:
    """The files of a closed run, apart from its seal."""
    names = [files.journal, files.result, files.report]
    for round in ROUNDS:
        names += [files.manifest(round), *manifest.round_files(files, history, round)]
    return sorted(names)


def bears_id(name: str, run_id: str) -> bool:
    """The whole id: `_M1` begins `_M10`, which is another run."""
    return run_id in name and bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(run_id)}(?![0-9])", name))


def present(files: RunFiles) -> list[str]:
    """Every file that bears the run's id."""
    names = []
    for folder, _, found in os.walk(files.folder):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(files.folder).parts)
        names += [prefix + name for name in found if bears_id(prefix + name, files.run_id)]
    return sorted(names)


def path_parts(files: RunFiles, name: str) -> list[Path]:
    """The file, and each folder between the run's and it."""
    return [files.folder / part for part in (Path(name), *Path(name).parents[:-1])]
