"""The settings that `resume` needs and a run's files must not hold, since they name the user's servers and paths."""

import contextlib
import json
from pathlib import Path

from auditor.audit.settings import Settings
from auditor.batch import portable
from auditor.record.journal import Journal
from auditor.record.keys import config_dir


def _path(journal: Journal) -> Path:
    return config_dir() / "unfinished" / f"{journal.files.run_id}.{journal.first_hash[:12]}.json"


def keep(journal: Journal, settings: Settings) -> None:
    """Never the key, which comes from the environment each time."""
    _path(journal).parent.mkdir(exist_ok=True, mode=0o700)
    _path(journal).write_text(json.dumps(portable.dump(settings)))


def recall(journal: Journal) -> dict[str, object]:
    with contextlib.suppress(OSError, ValueError):
        return {
            name: value for name, value in dict(json.loads(_path(journal).read_text())).items() if value is not None
        }
    return {}


def forget(journal: Journal) -> None:
    _path(journal).unlink(missing_ok=True)
