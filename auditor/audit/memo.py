"""The settings that `resume` needs and a run's files must not hold, since they name the user's servers and paths."""

import contextlib
import json
from pathlib import Path

from auditor.audit.settings import Settings
from auditor.batch import portable
from auditor.evidence.results import Setup
from auditor.record.keys import config_dir


def _path(setup: Setup) -> Path:
    return config_dir() / "unfinished" / f"{setup.run_id}-{setup.seed}.json"


def keep(setup: Setup, settings: Settings) -> None:
    """Never the key, which comes from the environment each time."""
    _path(setup).parent.mkdir(exist_ok=True, mode=0o700)
    _path(setup).write_text(json.dumps(portable.dump(settings)))


def recall(setup: Setup) -> dict[str, object]:
    with contextlib.suppress(OSError, ValueError):
        return {name: value for name, value in dict(json.loads(_path(setup).read_text())).items() if value is not None}
    return {}


def forget(setup: Setup) -> None:
    _path(setup).unlink(missing_ok=True)
